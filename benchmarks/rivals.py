"""Time X-CLIP on the videos named, and DINOv2-small on other runtimes. Prints CPU seconds as JSON.

It runs in an environment of its own, with ``torch``, ``transformers``, ``av``, ``pillow``, ``onnx``
and ``onnxruntime``. Everything has one thread.
"""

import json
import sys
import tempfile
import time
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import av
import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from transformers import AutoModel, XCLIPModel

SIDE, FRAMES = 224, 8
MEAN, SPREAD = torch.tensor([[0.481, 0.458, 0.408], [0.269, 0.261, 0.276]])


def cpu_seconds(work, repeats):
    spent = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        spent.append(time.process_time() - start)
    return min(spent)


def embed(model, path):
    """Give the vector that a linear probe reads, from the middle of eight frames."""
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        frames = list(container.decode(video=0))
    width = round(SIDE * frames[0].width / frames[0].height)
    chosen = np.linspace(0, len(frames) - 1, FRAMES).round().astype(int)
    rgb = np.array([frames[n].to_ndarray(width=width, height=SIDE, format="rgb24") for n in chosen])
    middle = torch.tensor(rgb[:, :, (width - SIDE) // 2 :][:, :, :SIDE]) / 255
    return model.get_video_features(((middle - MEAN) / SPREAD).permute(0, 3, 1, 2)[None])


def runtimes():
    model, picture = AutoModel.from_pretrained("facebook/dinov2-small"), torch.rand(1, 3, 154, 224)
    yield "PyTorch", cpu_seconds(lambda: model(picture), 5)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder:
        floats, rounded = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
        torch.onnx.export(model, (picture,), floats, input_names=["picture"], dynamo=False)
        # Without `reduce_range`, its products overflow on processors that lack VNNI.
        quantize_dynamic(floats, rounded, ["MatMul"], per_channel=True, reduce_range=True)
        for path in floats, rounded:
            run, inputs = (
                onnxruntime.InferenceSession(path, options).run,
                {"picture": picture.numpy()},
            )
            yield f"ONNX Runtime, {path.stem}", cpu_seconds(partial(run, None, inputs), 10)


if __name__ == "__main__":
    torch.set_num_threads(1)
    with torch.no_grad(), redirect_stdout(sys.stderr):
        xclip, videos = XCLIPModel.from_pretrained("microsoft/xclip-base-patch32"), sys.argv[1:]
        embed(xclip, videos[0])
        spent = cpu_seconds(lambda: [embed(xclip, video) for video in videos], 1)
        found = {"A J-HMDB clip: X-CLIP base": spent / len(videos)}
        found |= {f"DINOv2, 176 patches: {name}": seconds for name, seconds in runtimes()}
    print(json.dumps(found))
