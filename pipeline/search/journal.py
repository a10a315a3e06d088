"""The trials that have ended, one line each, so that none is ever trained again."""

from __future__ import annotations

import json
from contextlib import suppress

import torch
import xxhash

from blender_gen.work import work_folder
from pipeline.models.layout import Layout
from pipeline.runtime.code import source_files
from pipeline.runtime.device import find_hardware
from pipeline.runtime.files import digest_files, digest_values
from pipeline.search.trial import Outcome, Trial


class Journal:
    """Shared by every search with the same trials, whatever its method, budget or seed."""

    def __init__(self, trial: Trial) -> None:
        self.path = work_folder() / "search" / f"{_key(trial)}.jsonl"
        self.outcomes: dict[str, Outcome] = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            with suppress(ValueError):  # a line that a kill cut short
                entry = json.loads(line)
                self.outcomes[entry["name"]] = Outcome(**entry["outcome"])

    def add(self, layout: Layout, outcome: Outcome) -> None:
        self.outcomes[layout.name] = outcome
        described = layout.model_dump(exclude_defaults=True)
        entry = {"name": layout.name, "outcome": outcome._asdict(), "layout": described}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps(entry))  # the break first, which also ends a cut line


def _key(trial: Trial) -> str:
    arrays = (*trial.training, *trial.validation)
    return digest_values(
        digest_files(source_files("pipeline.search.trial")),
        [xxhash.xxh3_128_hexdigest(array.data) for array in arrays],
        [part.model_dump() for part in (trial.course, trial.architecture, trial.lessons)],
        (str(find_hardware()), torch.__version__),
    )
