"""`python -m benchmarks.movers`: do people who keep pace with the camera spoil training?

Run it in a project after `dvc repro`. Stages 1 and 2 are trained on its rendered clips as they
are, and again with a rendered person riding along in every clip, as in a selfie.
"""

from __future__ import annotations

import json
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import OpenEXR

from pipeline.data.packed import PackedSet
from pipeline.data.packing import pack
from pipeline.data.rendered import read_rendered
from pipeline.data.samples import Frame, Source
from pipeline.inference.predictor import Predictor
from pipeline.runtime.settings import read_params
from pipeline.stages import train

COVER = (0.2, 0.5)  # of the picture, by the person who rides along
SWAY = 0.003  # of the picture's width: no one keeps pace exactly


def person_numbers(folder: Path, name: str) -> np.ndarray:
    with OpenEXR.File(str(folder / f"{Path(name).stem}.exr"), separate_channels=True) as file:
        return file.channels()["person"].pixels


def with_riders(clips: Source, pairs: Path) -> Source:
    """Each clip gets one person, who stays in place in the picture but for a little sway."""
    people = (
        (f.image, person_numbers(pairs, f.name) > 0)
        for f in (r() for r in read_rendered(pairs).frames)
    )
    large = (person for person in people if COVER[0] < person[1].mean() < COVER[1])
    rng, frames = np.random.default_rng(0), []
    followers = {index for _, *later in clips.triplets for index in later}
    for index, read in enumerate(clips.frames):
        if index not in followers:
            image, mask = next(large)
        frames.append(partial(_ridden, read(), image, mask, rng.normal(0, SWAY, 2)))
    return replace(clips, frames=frames)


def _ridden(frame: Frame, image: np.ndarray, mask: np.ndarray, sway: np.ndarray) -> Frame:
    size = frame.camera.width, frame.camera.height
    layer = cv2.resize(np.dstack([image, mask]).astype(np.float32), size)
    shift = np.column_stack([np.eye(2), sway * size[0]])
    layer = cv2.warpAffine(layer, shift, size, borderMode=cv2.BORDER_REPLICATE)
    blended = frame.image + layer[..., 3:] * (layer[..., :3] - frame.image)
    return replace(frame, image=blended.round().astype(np.uint8))


def error_on_people(model: Path, test: str) -> float:
    """AbsRel on people's pixels, with the scale taken from the whole picture."""
    predictor, frames, errors = Predictor.open(model), PackedSet(Path("data", test)), []
    for frame in map(frames.frame, frames.labelled):
        assert frame.depth is not None
        depth, surface = predictor.predict(frame.image).depth, np.isfinite(frame.depth)
        ratio = depth / frame.depth * np.median(frame.depth[surface]) / np.median(depth[surface])
        on_people = person_numbers(Path("renders", test), frame.name) > 0
        errors.append(np.abs(ratio[on_people] - 1).mean())
    return round(float(np.mean(errors)), 4)


def trained_on(video: Source, folder: Path) -> dict[str, float]:
    params, errors = read_params(Path("params.yaml")), {}
    pack(video, folder / "video")
    for stage in ("stage1", "stage2"):
        settings, inputs, *_ = train.arguments(params, stage)
        start = inputs.start if stage == "stage1" else folder / "stage1"
        inputs = replace(inputs, start=start, video=folder / "video")
        train.run(settings, inputs, folder / stage, folder / "reports")
        errors[stage] = error_on_people(folder / stage, params["tests"][0])
    return errors


if __name__ == "__main__":
    clips = read_rendered(Path("renders/clips"))
    videos = {"baseline": clips, "ours": with_riders(clips, Path("renders/synthetic"))}
    with tempfile.TemporaryDirectory() as scratch:
        found = {name: trained_on(video, Path(scratch, name)) for name, video in videos.items()}
    ratio = found["ours"]["stage2"] / found["baseline"]["stage2"]
    print(json.dumps({**found, "ratio": round(ratio, 3)}))
