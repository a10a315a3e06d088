"""`fathom cloud` and `fathom bokeh`: from one picture to one file."""

from __future__ import annotations

import math
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

import pipeline
from blender_gen.errors import Refusal
from pipeline.data.calibration import Calibration
from pipeline.data.cameras import CameraChoice
from pipeline.data.images import (
    IMAGE_SUFFIXES,
    JPEG_SUFFIXES,
    LOSSLESS_SUFFIXES,
    read_image,
    read_keepsakes,
)
from pipeline.geometry.camera import Camera
from pipeline.geometry.resize import resize_image
from pipeline.inference.bokeh import ThinLens, bokeh
from pipeline.inference.cloud import coloured_points, write_ply
from pipeline.inference.focus import distance_at, subject_distance
from pipeline.inference.notes import FOR_METRES, NO_FOCAL, note
from pipeline.runtime.files import atomic

if TYPE_CHECKING:
    from pipeline.inference.predictor import Predictor

NORMAL_LENS_MM = 50
USUAL_DISTANCE = 1.5  # metres to the subject, where the model cannot say
F_NUMBERS = (0.1, 64)
_LONGEST_SIDES = {".webp": 16_383, ".avif": 32_768, **dict.fromkeys(JPEG_SUFFIXES, 65_500)}
_ASSUMED = f"has {NO_FOCAL}, so a normal lens ({NORMAL_LENS_MM} mm) is assumed"


def cloud_file(picture: Path, out: Path, model: Path, choice: CameraChoice, points: int) -> None:
    """A picture of more than `points` pixels is scaled down."""
    _check_output(picture, out, {".ply"})
    image, calibration, predictor = _open(picture, model, choice)
    lens = calibration or _normal_lens(image)
    zoom = min(1, math.sqrt(points / (lens.camera.width * lens.camera.height)))
    width, height = (max(1, int(side * zoom)) for side in image.shape[1::-1])
    image = lens.undistort(resize_image(image, (width, height)))
    prediction = predictor.predict(image, lens.camera.resized(width, height))
    unit = prediction.unit if calibration else "relative"
    write_ply(out, *coloured_points(image, prediction), unit)
    if prediction.unit == "relative":
        note(f"{out}: is marked relative, since the model knows no metres")
    elif not calibration:
        note(f"{picture}: {_ASSUMED} and the cloud is marked relative; {FOR_METRES}")


def bokeh_file(
    picture: Path,
    out: Path,
    model: Path,
    choice: CameraChoice,
    focus: tuple[float, float] | None = None,
    f_number: float | None = None,
) -> ThinLens:
    """`focus` is a point of the upright picture: in pixels, or in shares of its sides up to 1."""
    _check_output(picture, out, IMAGE_SUFFIXES)
    if f_number is not None and not F_NUMBERS[0] <= f_number <= F_NUMBERS[1]:
        raise Refusal(f"--f-number: cannot be {f_number:g}; use {F_NUMBERS[0]} to {F_NUMBERS[1]}")
    image, calibration, predictor = _open(picture, model, choice)
    if max(image.shape) > (longest := _LONGEST_SIDES.get(out.suffix.lower(), math.inf)):
        raise Refusal(f"{out}: its format holds at most {longest} pixels a side; end it in .png")
    camera = (calibration or _normal_lens(image)).lens
    pixel = _focus_pixel(focus, camera) if focus else None
    if not calibration:
        note(f"{picture}: {_ASSUMED}; state its own with --focal-35mm")
    prediction = predictor.predict(image, camera)
    depth = prediction.depth
    if prediction.unit == "relative":
        note(f"The model knows no metres, so the subject is taken to be at {USUAL_DISTANCE} m")
        depth = depth * np.float32(USUAL_DISTANCE / subject_distance(depth))
    distance = distance_at(depth, *pixel) if pixel else subject_distance(depth)
    lens = (
        ThinLens(camera, f_number, distance)
        if f_number
        else ThinLens.for_portrait(camera, distance)
    )
    blurred = Image.fromarray(bokeh(image, depth, lens))
    quality: dict[str, Any] = {} if out.suffix.lower() in LOSSLESS_SUFFIXES else {"quality": 95}
    with atomic(out) as scratch:
        blurred.save(scratch, **(read_keepsakes(picture) | quality))
    return lens


def _check_output(picture: Path, out: Path, suffixes: Collection[str]) -> None:
    if out.suffix.lower() not in suffixes or out.is_dir():
        raise Refusal(f"{out}: is not such a file's name; end it in {', '.join(sorted(suffixes))}")
    if not picture.is_file():
        raise Refusal(f"{picture}: is no picture; check the path")
    if out.exists() and out.samefile(picture):
        raise Refusal(f"{out}: is the picture itself, which would be lost; give another name")


def _open(
    picture: Path, model: Path, choice: CameraChoice
) -> tuple[np.ndarray, Calibration | None, Predictor]:
    """The picture is decoded while torch loads."""
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read_image, picture)
        predictor = pipeline.load(model)
    image = reading.result()
    return image, choice.of_picture(picture, image.shape[1], image.shape[0]), predictor


def _normal_lens(image: np.ndarray) -> Calibration:
    return Calibration(Camera.from_focal_35mm(NORMAL_LENS_MM, image.shape[1], image.shape[0]))


def _focus_pixel(point: tuple[float, float], camera: Camera) -> tuple[int, int]:
    x, y = point
    if 0 <= x <= 1 and 0 <= y <= 1:
        x, y = x * (camera.width - 1), y * (camera.height - 1)
    if not (0 <= x < camera.width and 0 <= y < camera.height):
        size = f"{camera.width}x{camera.height}"
        raise Refusal(f"--focus: {x:g},{y:g} is outside the upright {size} picture; give X,Y in it")
    return int(x), int(y)
