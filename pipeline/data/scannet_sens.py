"""ScanNet's .sens streams. Every size in them is checked before anything is allocated."""

from __future__ import annotations

import io
import os
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from blender_gen.calibration import is_lens
from blender_gen.errors import Refusal
from pipeline.geometry.camera import Camera

_VERSION = 4
_START = struct.Struct("<IQ")  # the version, and the length of the sensor's name
# The third of four 4x4 matrices is the depth camera's. Then codecs, sizes, unit and frame count.
_HEADER = struct.Struct("<128x64s64x2i4IfQ")
_FRAME = struct.Struct("<80x2Q")  # after a pose and two times, the lengths of colour and depth
_RAW = 0
_COLOUR_CODECS, _DEPTH_CODECS = {_RAW: "raw", 1: "PNG", 2: "JPEG"}, {_RAW: "raw", 1: "zlib"}
_MAX_SIDE, _MAX_NAME, _MAX_PAYLOAD = 4096, 4096, 64 << 20


@dataclass(frozen=True)
class Header:
    camera: Camera  # of the depth
    colour_size: tuple[int, int]
    colour_codec: int
    depth_codec: int
    units_per_metre: float
    frame_count: int


@dataclass(frozen=True)
class Stored:
    """Where one frame lies in its stream."""

    path: Path
    header: Header
    offset: int
    colour_bytes: int
    depth_bytes: int

    def read(self) -> tuple[np.ndarray, np.ndarray]:
        """(H, W, 3) uint8 colour and (h, w) float32 metres, each at its own size."""
        with _opened(self.path) as file:
            file.seek(self.offset)
            colour, depth = file.read(self.colour_bytes), file.read(self.depth_bytes)
            return _decode_colour(colour, self.header), _decode_depth(depth, self.header)


def index_frames(path: Path) -> list[Stored]:
    """Walks the stream without decoding. The motion readings after the frames are ignored."""
    with _opened(path) as file:
        header, frames, length = _read_header(file), [], path.stat().st_size
        for index in range(header.frame_count):
            sizes = _FRAME.unpack(file.read(_FRAME.size))
            if not all(0 < size <= _MAX_PAYLOAD for size in sizes):
                raise ValueError(f"frame {index} has an impossible length")
            frames.append(Stored(path, header, file.tell(), *sizes))
            if file.seek(sum(sizes), os.SEEK_CUR) > length:
                raise ValueError(f"it ends inside frame {index} of {header.frame_count}")
        return frames


def depth_camera(matrix: np.ndarray, width: int, height: int) -> Camera:
    """From ScanNet's 4x4 intrinsics. Raises ValueError if they are no camera's."""
    (fx, _, cx, _), (_, fy, cy, _), _, _ = matrix.reshape(4, 4).tolist()
    centred = 0 < cx < width and 0 < cy < height
    if not (centred and is_lens(fx, width, height) and is_lens(fy, width, height)):
        raise ValueError("the depth camera is impossible")
    return Camera(fx, fy, cx, cy, width, height)


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    remedy = "download it again"
    try:
        with path.open("rb") as file:
            yield file
    except struct.error:
        raise Refusal(f"{path}: is cut short; {remedy}") from None
    except (OSError, ValueError, SyntaxError, zlib.error, Image.DecompressionBombError) as error:
        raise Refusal(f"{path}: is not a readable .sens stream ({error}); {remedy}") from None


def _read_header(file: BinaryIO) -> Header:
    version, name_length = _START.unpack(file.read(_START.size))
    if version != _VERSION or name_length > _MAX_NAME:
        raise ValueError(f"it does not start like version {_VERSION}")
    file.seek(name_length, os.SEEK_CUR)
    matrix, colour_codec, depth_codec, *sides, units, count = _HEADER.unpack(
        file.read(_HEADER.size)
    )
    if colour_codec not in _COLOUR_CODECS or depth_codec not in _DEPTH_CODECS:
        raise ValueError(f"codecs {colour_codec} and {depth_codec} are not both supported")
    if not (all(0 < side <= _MAX_SIDE for side in sides) and 1 <= units <= 1e5 and count):
        raise ValueError("its header has an impossible size, unit or frame count")
    camera = depth_camera(np.frombuffer(matrix, "<f4"), *sides[2:])
    return Header(camera, (sides[0], sides[1]), colour_codec, depth_codec, units, count)


def _decode_colour(payload: bytes, header: Header) -> np.ndarray:
    width, height = header.colour_size
    if header.colour_codec == _RAW:
        return np.frombuffer(payload, np.uint8).reshape(height, width, 3)
    with Image.open(io.BytesIO(payload), formats=[_COLOUR_CODECS[header.colour_codec]]) as image:
        if image.size != header.colour_size:
            raise ValueError(f"a picture is not {width}x{height}")
        return np.asarray(image.convert("RGB"))


def _decode_depth(payload: bytes, header: Header) -> np.ndarray:
    width, height = header.camera.width, header.camera.height
    if header.depth_codec != _RAW:
        stream = zlib.decompressobj()
        payload = stream.decompress(payload, max_length=2 * width * height + 1)
        if not stream.eof:
            raise ValueError(f"a depth map is not {width}x{height}")
    units = np.frombuffer(payload, "<u2").reshape(height, width)
    return (units / header.units_per_metre).astype(np.float32)
