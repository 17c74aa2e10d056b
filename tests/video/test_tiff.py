import pickle

import cv2
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

from actionvote import read_examples
from actionvote.errors import InputError
from actionvote.video.reader import read_pictures
from actionvote.video.source import find_videos, open_video
from tests.video.clips import read, scene

SCENE = scene(20)
TWELVE = np.rint(SCENE * (4095 / 255)).astype(np.uint16)
RGB = SCENE[..., None].repeat(3, 3)
PLANES = np.stack([SCENE // 2, SCENE], 1)


def written(pixels, **options):
    return lambda path: tifffile.imwrite(path, pixels, **options)


def in_parts(parts, thumbnails=False):
    def write(path):
        with tifffile.TiffWriter(path) as tiff:
            for part in parts:
                tiff.write(part, photometric="minisblack")
                if thumbnails:
                    tiff.write(part[::4, ::4], subfiletype=1)

    return write


def by_pillow(path):
    first, *rest = (Image.fromarray(picture).convert("P") for picture in SCENE)
    first.save(path, save_all=True, append_images=rest, compression="tiff_lzw")


WRITERS = {
    "plain": written(SCENE, metadata=None),
    "12 bits": written(TWELVE),
    "big-endian ImageJ": written(TWELVE, imagej=True, byteorder=">"),
    "ImageJ with one header": written(TWELVE, imagej=True, byteorder=">", truncate=True),
    "tifffile with one header": written(SCENE, truncate=True),
    "ImageJ in colour": written(RGB, imagej=True),
    "hyperstack": written(PLANES, imagej=True, metadata={"axes": "TCYX"}),
    "hyperstack with no time": written(PLANES, imagej=True),
    "OME": written(TWELVE, ome=True, metadata={"axes": "TYX"}),
    "OME, channel by channel": written(PLANES.swapaxes(0, 1), ome=True, metadata={"axes": "CTYX"}),
    "four axes": written(PLANES, photometric="minisblack"),
    "BigTIFF in tiles": written(SCENE, bigtiff=True, tile=(16, 16), compression="zlib"),
    "colour planes": written(np.moveaxis(RGB, 3, 1), photometric="rgb", planarconfig="separate"),
    "floats": written(np.float32(SCENE / 255)),
    "signed": written(TWELVE.astype(np.int16)),
    "white is zero": written(~SCENE, photometric="miniswhite"),
    "a frame at a time": in_parts(SCENE),
    "appended in parts": in_parts([SCENE[:8], SCENE[8:]]),
    "8 bits, then 16": in_parts([*SCENE[:8], *(SCENE[8:] * np.uint16(257))]),
    "with thumbnails": in_parts(SCENE, thumbnails=True),
    "Pillow's palette": by_pillow,
    "OpenCV": lambda path: cv2.imwritemulti(str(path), list(TWELVE)),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_a_stack_is_a_video(tmp_path, kind):
    WRITERS[kind](tmp_path / "a.tif")
    video = pickle.loads(pickle.dumps(open_video(tmp_path / "a.tif")))
    whole = read(video)
    assert_array_equal(whole.pixels, SCENE)
    assert (video.fps, whole.losses) == (25, [])
    assert_array_equal(read(video, start=7, stop=11).pixels, SCENE[7:11])
    assert_array_equal(next(read_pictures(video, start=0.2))[2], RGB[5])
    assert find_videos(tmp_path) == [tmp_path / "a.tif"]


@pytest.mark.parametrize(
    ("kind", "notes"),
    [
        ("imagej", {"finterval": 0.1}),
        ("imagej", {"finterval": 100, "tunit": "ms", "fps": 7}),
        ("imagej", {"finterval": 0, "fps": 10}),
        ("shaped", {"fps": 10}),
        ("ome", {"TimeIncrement": 100, "TimeIncrementUnit": "ms"}),
        ("ome", {"Plane": {"DeltaT": [3 + n / 10 for n in range(20)]}}),
    ],
)
def test_the_stated_interval(tmp_path, kind, notes):
    tifffile.imwrite(tmp_path / "a.tif", SCENE, metadata={"axes": "TYX"} | notes, **{kind: True})
    assert open_video(tmp_path / "a.tif").duration == pytest.approx(2)
    assert open_video(tmp_path / "a.tif", fps=40).duration == 0.5


@pytest.mark.parametrize(
    "kind", ["12 bits", "big-endian ImageJ", "hyperstack", "a frame at a time", "OpenCV"]
)
def test_a_file_that_is_cut_short_gives_what_it_has(tmp_path, capfd, kind):
    path = tmp_path / "a.tif"
    WRITERS[kind](path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 5 // 8])
    whole = read(path)
    assert_array_equal(whole.pixels[:12], SCENE[:12])
    assert len(whole.pixels) <= 13
    assert "the file is cut short after" in whole.losses[-1]
    assert not capfd.readouterr().err


def test_a_damaged_page_is_reported_and_replaced(tmp_path):
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, SCENE, compression="zlib")
    with tifffile.TiffFile(path) as tiff, path.open("r+b") as file:
        file.seek(tiff.pages[4].dataoffsets[0])
        file.write(bytes(50))
    part = read(path, start=4, stop=6)
    assert_array_equal(part.pixels, SCENE[[3, 5]])
    assert part.losses == ["frame 4 at 0.16 s could not be decoded"]


def test_damaged_headers_give_frames_or_a_refusal(tmp_path):
    path, random, refused = tmp_path / "a.tif", np.random.default_rng(0), 0
    for write in WRITERS.values():
        write(path)
        sound = np.fromfile(path, np.uint8)
        for _ in range(10):
            damaged = sound.copy()
            damaged[random.integers(4, 200, 2)] = random.integers(0, 4, 2)
            damaged.tofile(path)
            try:
                assert read(path).pixels.ndim == 3
            except InputError:
                refused += 1
    assert 0 < refused < 10 * len(WRITERS)


def test_numbered_stacks_are_videos_and_numbered_pictures_are_frames(tmp_path):
    for action, pixels in (("run", SCENE), ("walk", SCENE[::-1])):
        (tmp_path / action).mkdir()
        for name in ("trial1.tif", "trial2.TIFF"):
            tifffile.imwrite(tmp_path / action / name, pixels)
    tifffile.imwrite(tmp_path / "run/background.tif", SCENE[0])
    (tmp_path / "jump/frames").mkdir(parents=True)
    for number, channels in enumerate(PLANES):
        tifffile.imwrite(tmp_path / f"jump/frames/{number}.tif", channels)
    found = [(example.label, example.video.name) for example in read_examples(tmp_path)]
    trials = [(label, name) for label in ("run", "walk") for name in ("trial1.tif", "trial2.TIFF")]
    assert found == [("jump", "frames"), *trials]


def test_refusals(tmp_path):
    tifffile.imwrite(tmp_path / "one.tif", SCENE[0])
    tifffile.imwrite(tmp_path / "huge.tif", shape=(2, 8200, 8200), dtype=np.uint8)
    (tmp_path / "stub.tif").write_bytes(b"II*\0\x08\0\0\0\xff")
    with tifffile.TiffWriter(tmp_path / "wells.tif", ome=True) as tiff:
        tiff.write(SCENE)
        tiff.write(SCENE)
    causes = {"one": "a single picture", "huge": "over the limit", "stub": "damaged TIFF"}
    for name, cause in (causes | {"wells": "holds 2 recordings"}).items():
        with pytest.raises(InputError, match=f"{name}.tif: .*{cause}"):
            open_video(tmp_path / f"{name}.tif")


@pytest.mark.parametrize("channels", [1, 2])
def test_a_stack_cannot_lead_to_other_files(tmp_path, channels):
    def describe(own):
        parts = "".join(
            f'<TiffData FirstT="{first}" PlaneCount="{10 * channels}">'
            f'<UUID FileName="{name}.tif">urn:uuid:{name}</UUID></TiffData>'
            for name, first in (("a", 0), ("b", 10))
        )
        return (
            f'<?xml version="1.0"?><OME UUID="urn:uuid:{own}"><Image><Pixels Type="uint8" '
            f'DimensionOrder="XYCZT" SizeX="64" SizeY="48" SizeZ="1" SizeC="{channels}" '
            f'SizeT="20">{parts}</Pixels></Image></OME>'
        )

    for name, part in (("a", SCENE[:10]), ("b", SCENE[10:])):
        pages = part.repeat(channels, 0)
        tifffile.imwrite(tmp_path / f"{name}.tif", pages, description=describe(name), metadata=None)
    if channels == 1:
        assert_array_equal(read(tmp_path / "a.tif").pixels, SCENE[:10])
    else:
        with pytest.raises(InputError, match="part of a hyperstack"):
            open_video(tmp_path / "a.tif")
