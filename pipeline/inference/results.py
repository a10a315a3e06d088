"""The files of a prediction, and names for them that overwrite nothing else."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from pipeline.data.depth_files import write_exr
from pipeline.data.images import MADE_BY, is_photograph, write_marked_png
from pipeline.data.video.clips import is_video
from pipeline.inference.notes import note
from pipeline.inference.prediction import Prediction
from pipeline.runtime.files import atomic, digest_files, write_json

PNG_UNITS = 1000  # to the metre
_MARK = {"made_by": MADE_BY}


def _write_png(path: Path, depth: np.ndarray) -> None:
    """What 16 bits cannot hold becomes 0, for unknown, rather than a wrong distance."""
    units = np.rint(depth * PNG_UNITS)
    write_marked_png(path, Image.fromarray(np.where(units < 2**16, units, 0).astype(np.uint16)))


_FORMATS: dict[str, tuple[str, Callable[[Path, np.ndarray], None]]] = {
    "exr": (".exr", write_exr),
    "png": (".depth.png", _write_png),
    "npy": (".npy", np.save),
}


@dataclass(frozen=True)
class Result:
    """Where the prediction for one picture or video goes."""

    source: Path
    digest: str
    stem: Path  # a picture's files add a suffix to it; for a video it is a folder
    formats: frozenset[str]

    @property
    def record(self) -> Path:
        return self.stem / "depth.json" if is_video(self.source) else Path(f"{self.stem}.json")

    @property
    def preview(self) -> Path:
        return self.stem / "preview.mp4" if is_video(self.source) else Path(f"{self.stem}.png")

    def paths(self) -> set[Path]:
        if is_video(self.source):
            return {self.stem}
        depths = (Path(f"{self.stem}{_FORMATS[name][0]}") for name in self.formats)
        return {self.record, self.preview, *depths}

    def write_depth(self, depth: np.ndarray, frame: int | None = None) -> None:
        stem = self.stem if frame is None else self.stem / f"{frame:06d}"
        for suffix, write in map(_FORMATS.__getitem__, self.formats):
            with atomic(Path(f"{stem}{suffix}")) as scratch:
                write(scratch, depth)

    def write_record(self, prediction: Prediction, **more: Any) -> None:
        camera = asdict(prediction.camera) if prediction.camera else None
        files = {"formats": sorted(self.formats), "png_units_per_metre": PNG_UNITS}
        origin = {"picture": self.source.name, "picture_digest": self.digest, **_MARK}
        write_json(
            self.record, {"unit": prediction.unit, "camera": camera, **files, **origin, **more}
        )


def plan_results(sources: list[Path], out: Path, formats: Collection[str]) -> list[Result]:
    """Each is named as its source, unless that replaces anything but its own earlier result."""
    stems = Counter(path.stem.casefold() for path in sources)
    results, moved, taken = [], [], set[str]()
    for source in sources:
        name = source.stem if stems[source.stem.casefold()] == 1 else source.name
        wanted = Result(source, _digest(source), out / name, frozenset(formats))
        while not (result := _claim(wanted, taken)):
            wanted = replace(wanted, stem=Path(f"{wanted.stem}_depth"))
        if result.stem.name != name:
            moved.append(result)
        results.append(result)
    if moved:
        more = f", and likewise for {len(moved) - 1} more" if moved[1:] else ""
        clash = f"{moved[0].source}: its result is named {moved[0].stem}"
        note(f"{clash}, since other files have the shorter name{more}")
    return results


def _digest(source: Path) -> str:
    try:
        return digest_files([source])
    except OSError:  # it is refused by name when its turn comes
        return ""


def _claim(wanted: Result, taken: set[str]) -> Result | None:
    """An earlier result's formats are all written again, so that none is left stale."""
    earlier, own = _read_record(wanted.record), set[Path]()
    if earlier.get("picture_digest") == wanted.digest:
        before = replace(wanted, formats=frozenset(earlier.get("formats", ["exr"])))
        own = {path for path in before.paths() if not is_photograph(path)}
        wanted = replace(wanted, formats=wanted.formats | before.formats)
    names = {path.name.casefold() for path in wanted.paths()}
    if names & taken or any(path.exists() for path in wanted.paths() - own):
        return None
    taken |= names
    return wanted


def _read_record(path: Path) -> dict[str, Any]:
    """Nothing, unless it is the JSON of an earlier prediction."""
    try:
        fields = json.loads(path.read_bytes())
        return fields if _MARK.items() <= fields.items() else {}
    except (OSError, ValueError, AttributeError):
        return {}
