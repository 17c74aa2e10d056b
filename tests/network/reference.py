"""A synthetic picture, and what the reference implementation makes of it.

Run as a script, with ``torch`` and ``transformers`` installed, this writes ``reference.npy``.
"""

from pathlib import Path

import numpy as np

STORED = Path(__file__).with_suffix(".npy")


def picture():
    """Draw 7 x 10 patches: a striped ball and a post, before a sky and chequered ground."""
    y, x = np.mgrid[:98, :140]
    rgb = np.dstack([90 + y, 140 + y // 2, 250 - y])
    rgb[y > 60] = np.where((x // 9 + y // 5)[y > 60, None] % 2, (60, 130, 50), (110, 90, 40))
    rgb[(abs(x - 105) < 5) & (y > 15) & (y < 80)] = 40, 30, 30
    ball = np.hypot(x - 45, y - 52) < 24
    rgb[ball] = np.where((x + y)[ball, None] // 7 % 2, (220, 40, 30), (245, 240, 230))
    return rgb.astype(np.uint8)


if __name__ == "__main__":
    import torch
    from transformers import AutoModel

    pixels = (picture() / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    model = AutoModel.from_pretrained("facebook/dinov2-small", attn_implementation="eager")
    with torch.no_grad():
        found = model(torch.tensor(pixels).float().permute(2, 0, 1)[None], output_attentions=True)
    attention = found.attentions[-1][0, :, 0].mean(dim=0)
    np.save(STORED, torch.column_stack([found.last_hidden_state[0], attention]).half().numpy())
