"""Renders one set: labelled pairs, or clips whose labels stay behind in the work folder."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import model_validator

from blender_gen.calibration import read_camera
from blender_gen.dataset import publish, render_dataset
from blender_gen.errors import Refusal
from blender_gen.options import RenderOptions
from blender_gen.pools import chosen_pool
from pipeline.data.body_kit import ensure_body_kit
from pipeline.runtime.progress import progress
from pipeline.runtime.settings import NO_FILE, Params, Settings, Size, parse, user_file
from pipeline.runtime.turns import turn_at


class RenderSet(Settings):
    scene: Literal["people", "street"] = "people"
    count: int
    size: Size = (512, 512)
    seed: int = 0
    frames: int = 1
    """1 for labelled pairs; 3 or more for clips, which serve as unlabelled video."""
    camera: str = NO_FILE
    """A calibration in JSON. With data/none: phone lenses for people, a car's for streets."""
    camera_height: float | None = None
    props: str = NO_FILE
    """A folder of your own glTF, FBX or .blend models to furnish the scenes with."""

    @model_validator(mode="after")
    def _check(self) -> RenderSet:
        if self.frames == 2:
            raise ValueError("frames cannot be 2: use 1 for pairs, or 3 or more for clips")
        try:
            self.options()
        except Refusal as refusal:
            raise ValueError(str(refusal)) from None
        return self

    def options(self) -> RenderOptions:
        camera, props = (
            None if path == NO_FILE else user_file(path) for path in (self.camera, self.props)
        )
        files = {"camera": read_camera(camera) if camera else None, "props": props}
        return RenderOptions(**{**dict(self), **files})


def arguments(params: Params, name: str) -> tuple[RenderSet, Path]:
    return parse(RenderSet, params["render"][name], "render", name), Path("renders", name)


def run(settings: RenderSet, out_dir: Path) -> None:
    ensure_body_kit()
    workers, scheduler = chosen_pool()
    options = replace(settings.options(), workers=workers, scheduler=scheduler)
    with turn_at("rendering"):
        with progress(f"Rendering {out_dir.name}", total=settings.count, unit="scene") as bar:
            folder = render_dataset(options, lambda done, _: bar.update(done - bar.n))
        publish(folder, options, out_dir, labels=settings.frames == 1)
