"""`bokeh` with the true depth, against Cycles' own depth of field. Needs the `bpy` wheel.

Each portrait is rendered through a pinhole and through an open lens. The score is the PSNR against
the second, in a band around the people's outline. The baseline is a Gaussian blur behind the true
person mask, with the width and the variant that score best on each picture.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from itertools import count, islice
from typing import Any

import cv2
import numpy as np

from benchmarks.render import in_child
from blender_gen.frame import develop, metered_gain
from blender_gen.scene.draw import SceneSpec, draw_scene
from pipeline.geometry.camera import Camera
from pipeline.inference.bokeh import ThinLens, bokeh

PORTRAITS = 6
SPEC = SceneSpec(seed=8, width=384, height=384)
SAMPLES = 32
HORIZON_RADIUS = 9.0  # pixels; each lens is opened until the horizon blurs this much
BAND = 8  # pixels either side of the outline
LEAST_PERSON = 0.15  # the share of a picture that people fill in a portrait


@dataclass(frozen=True)
class Portrait:
    sharp: np.ndarray  # (H, W, 3) uint8
    blurred: np.ndarray
    depth: np.ndarray  # (H, W) metres
    person: np.ndarray  # (H, W) bool
    lens: ThinLens


def run() -> dict[str, Any]:
    return compare(in_child(render_portraits))


def compare(portraits: list[Portrait]) -> dict[str, Any]:
    ours = np.array([_psnr(bokeh(p.sharp, p.depth, p.lens), p) for p in portraits])
    plain = np.array([max(_psnr(blur, p) for blur in _masked_blurs(p)) for p in portraits])
    gain = float(np.mean(ours - plain))
    return {
        "unit": "dB",
        "ours": round(float(ours.mean()), 2),
        "baseline": round(float(plain.mean()), 2),
        "ratio": round(10 ** (gain / 10), 2),  # of the squared errors
        "gain_db": round(gain, 2),
        "gains_db": (ours - plain).round(1).tolist(),
    }


def render_portraits() -> list[Portrait]:
    from blender_gen.backend.renderer import Renderer

    renderer = Renderer(SAMPLES)
    attempts = (_portrait(renderer, index) for index in count())
    return list(islice(filter(None, attempts), PORTRAITS))


def _portrait(renderer: Any, index: int) -> Portrait | None:
    scene, cycles = draw_scene(SPEC, index), renderer.scene.cycles
    view, blender_lens = scene.views[0], renderer.scene.camera.data
    blender_lens.dof.use_dof, cycles.samples = False, 1
    (labels,) = renderer.render(scene)
    person = labels.person > 0
    if person.mean() < LEAST_PERSON:
        return None
    camera, focus = Camera(*astuple(view.camera)), float(np.median(labels.depth[person]))
    f_number = ThinLens(camera, 1, focus).radius_per_dioptre / focus / HORIZON_RADIUS
    lens, cycles.samples = ThinLens(camera, f_number, focus), SAMPLES
    sharp = renderer.shoot(view)
    blender_lens.dof.use_dof, blender_lens.dof.focus_distance = True, focus
    blender_lens.dof.aperture_fstop = blender_lens.lens / 1000 / lens.aperture
    gain = metered_gain([sharp])
    pictures = (develop(frame.radiance, gain) for frame in (sharp, renderer.shoot(view)))
    return Portrait(next(pictures), next(pictures), labels.depth, person, lens)


def _masked_blurs(portrait: Portrait) -> Iterator[np.ndarray]:
    """The whole picture blurred, or the background alone; behind a hard or a feathered mask."""
    image, mask = portrait.sharp.astype("f4"), np.dstack([portrait.person] * 3).astype("f4")
    for sigma in np.arange(0.5, HORIZON_RADIUS, 0.25).tolist():
        whole, masked, weight = (
            cv2.GaussianBlur(values, (0, 0), sigma)
            for values in (image, image * (1 - mask), 1 - mask)
        )
        for background in (whole, (masked + 1e-4 * image) / (weight + 1e-4)):
            for cover in (mask, cv2.GaussianBlur(mask, (0, 0), 0.7)):
                yield cover * image + (1 - cover) * background


def _psnr(picture: np.ndarray, portrait: Portrait) -> float:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * BAND + 1,) * 2)
    band = cv2.morphologyEx(portrait.person.view(np.uint8), cv2.MORPH_GRADIENT, disc) > 0
    error = picture[band].astype(float) - portrait.blurred[band]
    return float(10 * np.log10(255**2 / np.mean(error**2)))
