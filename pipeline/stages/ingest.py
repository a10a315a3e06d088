"""Packs one outside data set, and resumes where an interrupted run stopped."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Any, cast

from blender_gen.work import work_folder
from pipeline.data.dataset import Dataset
from pipeline.data.kinds import AnyDataset
from pipeline.data.packing import pack
from pipeline.runtime.code import digest_stage
from pipeline.runtime.files import digest_files, digest_values
from pipeline.runtime.settings import Params, parse
from pipeline.runtime.turns import turn_at


def arguments(params: Params, name: str) -> tuple[Dataset, Path, Path]:
    dataset = parse(cast(Any, AnyDataset), params["data"][name], "data", name)
    return dataset, Path(f"manifests/{name}.json"), Path("data", name)


def run(dataset: Dataset, manifest: Path, out_dir: Path) -> None:
    key = digest_values(digest_files([manifest]), digest_stage("ingest"))
    unfinished = work_folder() / "packing" / key
    out_dir.parent.mkdir(parents=True, exist_ok=True)
    with turn_at("packing"):
        pack(dataset.read(), unfinished)
        shutil.move(unfinished, out_dir)
