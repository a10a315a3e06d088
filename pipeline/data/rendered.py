"""The reader for what the generator writes."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path

from pipeline.data.depth_files import read_depth
from pipeline.data.images import read_image
from pipeline.data.samples import Frame, Source
from pipeline.geometry.camera import Camera

RENDERED = "Scenes rendered by Fathom"


def read_rendered(folder: Path) -> Source:
    """Pairs with their labels, or clips as unlabelled video."""
    manifest = json.loads((folder / "dataset.json").read_bytes())
    stems = sorted(stem for split in manifest["splits"].values() for stem in split)
    licence = f"{RENDERED}: {manifest['licence']}"
    if stems and (folder / stems[0]).is_dir():
        return _read_clips([folder / stem for stem in stems], licence)
    training = set(manifest["splits"]["train"])
    return Source(
        [partial(_read_frame, folder / f"{stem}.png", labelled=True) for stem in stems],
        licence,
        held_out=[index for index, stem in enumerate(stems) if stem not in training],
    )


def _read_clips(clips: list[Path], licence: str) -> Source:
    paths = [path for clip in clips for path in sorted(clip.glob("*.png"))]
    inner = [i for i in range(1, len(paths) - 1) if paths[i - 1].parent == paths[i + 1].parent]
    frames = [partial(_read_frame, path, labelled=False) for path in paths]
    return Source(frames, licence, triplets=[(i - 1, i, i + 1) for i in inner])


def _read_frame(path: Path, labelled: bool) -> Frame:
    camera = Camera(**json.loads(path.with_suffix(".json").read_bytes())["camera"])
    if labelled:
        return Frame(path.stem, read_image(path), camera, read_depth(path.with_suffix(".exr")))
    return Frame(f"{path.parent.name}/{path.stem}", read_image(path), camera)
