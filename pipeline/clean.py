"""`fathom clean`: removes from the work folder what Fathom wrote there and no run will read."""

from __future__ import annotations

import re
import stat
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory

from blender_gen.errors import Refusal
from blender_gen.folder import foreign_names, read_manifest, render_lock
from blender_gen.recipe import default_folder, pixel_settings
from blender_gen.work import work_folder, work_lock
from pipeline.data.packed import INDEX
from pipeline.runtime.files import bytes_in
from pipeline.runtime.settings import parse, read_params, user_file
from pipeline.search.taught import taught_folder
from pipeline.stages.check import AllSettings
from pipeline.stages.launch import PARAMS
from pipeline.training.storage import (
    checkpoint_folder,
    digest_settings,
    feature_folder,
    read_notes,
    stored_features,
)

FEATURE_LIFE_SECONDS = 24 * 3600  # before the cache's latest use
_EXPERIMENT_STASHES = ("refs/exps/celery/stash", "refs/exps/celery/failed", "refs/exps/stash")
_COPIES = Path(".dvc/tmp/exps")
_KEY = "[0-9a-f]{16}"
_UNFINISHED = r"\.\d+\."  # what `atomic` puts before a name
_SAFETENSORS_SCRATCH = r"\.tmp\w{6}"
_PACKED = rf"({_UNFINISHED})?((frames|motion)-\d+\.safetensors|{INDEX})|{_SAFETENSORS_SCRATCH}"


def clean_work(dry_run: bool = False, renders: bool = False) -> None:
    with work_lock(shared=False):
        current, waiting = parse(AllSettings, read_params(PARAMS)), list(_experiments())
        unused_sets = list(_unused_renders(current, waiting))
        stale = {
            "half-written files": list(_half_written()),
            "checkpoints": list(_stale_checkpoints([current, *waiting])),
            "features": _stale_features(),
            "leftovers of ingestion": list(_ingestion_leftovers(current, waiting)),
            "an earlier teacher's labels": [] if waiting else list(_stale_lessons(current)),
            "rendered sets": unused_sets if renders else [],
        }
        for title, paths in stale.items():
            if paths:
                print(f"{'Would remove' if dry_run else 'Removing'} {title}: {_describe(paths)}")
            for path in () if dry_run else paths:
                _remove(path)
    if not any(stale.values()):
        print("Nothing to remove")
    if unused_sets and not renders:
        print(f"Keeping unused rendered sets, unless you add --renders: {_describe(unused_sets)}")


def _describe(paths: list[Path]) -> str:
    folders = "".join(f"\n  {path}" for path in paths if path.is_dir())
    return f"{len(paths)}, {sum(map(bytes_in, paths)) / 1e6:.0f} MB{folders}"


def _remove(path: Path) -> None:
    def make_writable(_remove: object, name: str, _error: object) -> None:
        """Windows will not delete what DVC has write-protected."""
        Path(name).chmod(Path(name).stat().st_mode | stat.S_IWRITE)
        Path(name).unlink()

    if path.is_dir():
        rmtree(path, onerror=make_writable)
    else:
        path.unlink()


def _experiments() -> Iterator[AllSettings]:
    """The settings of those queued, failed, or under way in a temporary copy."""
    files = [file for depth in ("*", "*/*") for file in _COPIES.glob(f"{depth}/{PARAMS}")]
    files += work_folder().glob(f"ablation/copy-*/project/{PARAMS}")
    with TemporaryDirectory(prefix="fathom-") as scratch:
        for stash in _EXPERIMENT_STASHES:
            for commit in _git("log", "--walk-reflogs", "--format=%H", stash).decode().split():
                files.append(Path(scratch, commit))
                files[-1].write_bytes(_git("show", f"{commit}:./{PARAMS}"))
        for file in files:
            with suppress(Refusal):  # it would be refused when it ran, so it needs nothing
                yield parse(AllSettings, read_params(file))


def _git(*arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], capture_output=True).stdout


def _named(folder: Path, pattern: str) -> list[Path]:
    """Fathom's own files are known by their names. Links are the user's."""
    found = sorted(path for path in folder.glob("*") if re.fullmatch(pattern, path.name))
    return [path for path in found if not path.is_symlink()]


def _half_written() -> Iterator[Path]:
    pattern = rf"{_UNFINISHED}{_KEY}[-.\w]+|{_SAFETENSORS_SCRATCH}"
    for folder in (checkpoint_folder(), work_folder() / "video", *_named(feature_folder(), _KEY)):
        yield from _named(folder, pattern)


def _stale_checkpoints(wanted: list[AllSettings]) -> Iterator[Path]:
    """Of the settings in use, unfinished runs stay, and the last that finished."""
    schedules = ((s.stage1, s.stage2, s.stage3, s.distil.schedule) for s in wanted)
    digests = set(map(digest_settings, chain.from_iterable(schedules)))
    have_finished = set()
    paths = _named(checkpoint_folder(), rf"{_KEY}\.safetensors")
    for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
        digest, finished = read_notes(path)
        if digest not in digests or (finished and digest in have_finished):
            yield path
        elif finished:
            have_finished.add(digest)


def _stale_features() -> list[Path]:
    entries = stored_features(feature_folder())
    return [path for used, _, path in entries if used < entries[-1][0] - FEATURE_LIFE_SECONDS]


def _ingestion_leftovers(current: AllSettings, waiting: list[AllSettings]) -> Iterator[Path]:
    """Nothing, while any outside data has yet to be packed."""
    packed = all(Path("data", name, INDEX).exists() for name in current.data)
    if packed and all(settings.data in (current.data, {}) for settings in waiting):
        yield from _named(work_folder() / "video", rf"{_KEY}\.(json|rgb)")
        yield from _packed_sets(work_folder() / "packing")


def _packed_sets(parent: Path) -> Iterator[Path]:
    for folder in _named(parent, _KEY):
        if folder.is_dir() and _named(folder, _PACKED) == sorted(folder.iterdir()):
            yield folder


def _stale_lessons(current: AllSettings) -> Iterator[Path]:
    used = None
    with suppress(Refusal, OSError):  # there is no teacher yet, or no video
        used = taught_folder(current.lessons)
    return (folder for folder in _packed_sets(work_folder() / "taught") if folder != used)


def _unused_renders(current: AllSettings, waiting: list[AllSettings]) -> Iterator[Path]:
    used = {default_folder(pixel_settings(s.options())) for s in current.render.values()}
    # An experiment runs the generator as it was when queued, so any version may be the one.
    awaited = [
        {**pixel_settings(wanted.options()), "generator": None}
        for settings in waiting
        for wanted in settings.render.values()
    ]
    roots = [
        user_file(data.root).resolve() for s in (current, *waiting) for data in s.data.values()
    ]
    for folder in _named(work_folder() / "renders", r"\w+-(pairs|clips)-\d+x\d+-seed\d+-\w{10}"):
        if any(_overlap(folder.resolve(), root) for root in roots):  # it is read as outside data
            continue
        with suppress(Refusal):  # not a set, or one that is being rendered
            pixels = {**read_manifest(folder)["settings"], "generator": None}
            with render_lock(folder):
                unused = not (folder in used or pixels in awaited or foreign_names(folder))
            if unused:
                yield folder


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)
