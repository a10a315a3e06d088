"""Stands between DVC and outside data: one small file that changes when the data does.

DVC would take minutes to check a large tree itself, and `dvc exp run` would commit it to git.
"""

from __future__ import annotations

from pathlib import Path

from pipeline.data.dataset import Dataset, refuse_shared_recordings
from pipeline.runtime.files import write_json
from pipeline.runtime.fingerprint import fingerprint
from pipeline.runtime.settings import Params, parse
from pipeline.stages.check import AllSettings


def arguments(params: Params, name: str) -> tuple[Dataset, Path, dict[str, Dataset]]:
    settings = parse(AllSettings, params)
    return settings.data[name], Path(f"manifests/{name}.json"), settings.kept_apart_from(name)


def run(dataset: Dataset, manifest: Path, trained: dict[str, Dataset] | None = None) -> None:
    # A clip may have been added since params.yaml was checked.
    refuse_shared_recordings(manifest.stem, dataset, trained or {})
    digest, files = fingerprint(dataset.inputs())
    settings = {
        key: value
        for key, value in dataset.model_dump().items()
        if key != "root" and not (isinstance(value, str) and Path(value).is_absolute())
    }
    write_json(manifest, {"settings": settings, "files": files, "digest": digest})
