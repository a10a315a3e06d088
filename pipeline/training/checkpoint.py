"""A run's state in one file, replaced atomically."""

from __future__ import annotations

import json
import sys
import time
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save, save_file
from torch import Tensor, nn
from tqdm import tqdm

from blender_gen.errors import Refusal
from pipeline.runtime.files import atomic
from pipeline.runtime.settings import Settings
from pipeline.runtime.team import average, from_first, member
from pipeline.training.storage import digest_settings

INTERVAL_SECONDS = 30
History = list[dict[str, float]]


@dataclass
class Progress:
    steps: int = 0  # done
    history: History = field(default_factory=list)  # the curve's points
    recent: History = field(default_factory=list)  # each step's losses since its last point


class Checkpoint:
    """With no `path`, nothing is kept."""

    def __init__(
        self,
        path: Path | None,
        settings: Settings,
        networks: nn.Module,
        optimiser: torch.optim.Optimizer,
    ) -> None:
        self.path, self.settings = path, settings
        self.networks, self.optimiser = networks, optimiser
        self.saved_at = time.monotonic()

    def is_due(self) -> bool:
        return time.monotonic() - self.saved_at > INTERVAL_SECONDS

    def save(self, progress: Progress, finished: bool = False) -> None:
        if self.path and member().writes:
            notes = {"settings": digest_settings(self.settings), "finished": json.dumps(finished)}
            with atomic(self.path) as scratch:
                save_file(self._state(progress), scratch, notes)
        self.saved_at = time.monotonic()

    def restore(self, device: torch.device) -> Progress:
        """A team starts from its first member's."""
        content = b""
        if self.path and member().rank == 0 and self.path.exists():
            content = self.path.read_bytes()
        elif member().size == 1:
            return Progress()
        if member().size > 1:
            self._require_same_run(device)
            content = from_first(content or save(self._state(Progress())), device)
        try:
            progress = self._load(load(content))
        except SafetensorError:
            raise Refusal(f"{self.path}: is damaged; delete it to start this stage again") from None
        if progress.steps and member().writes:
            tqdm.write(f"Resuming after step {progress.steps}", sys.stderr)
        return progress

    def _require_same_run(self, device: torch.device) -> None:
        name = self.path.name.encode() if self.path else b""
        average([differing := torch.tensor(float(from_first(name, device) != name), device=device)])
        if differing:
            raise Refusal(
                "cluster: the machines differ in code, settings, data, torch or precision; "
                "give them one commit, one set-up and, with `dvc pull`, the same data"
            )

    def _state(self, progress: Progress) -> dict[str, Tensor]:
        frozen = {name for name, p in self.networks.named_parameters() if not p.requires_grad}
        weights = self.networks.state_dict().items()
        tensors = {f"networks/{name}": value for name, value in weights if name not in frozen}
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": value for name, value in state.items()}
        text = bytearray(json.dumps(asdict(progress)).encode())
        tensors["run/progress"] = torch.frombuffer(text, dtype=torch.uint8)
        return {name: value.cpu().contiguous() for name, value in tensors.items()}

    def _load(self, tensors: dict[str, Tensor]) -> Progress:
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, value in tensors.items():
            group, name = key.split("/")
            groups[group][name] = value
        progress = Progress(**json.loads(groups.pop("run")["progress"].numpy().tobytes()))
        self.networks.load_state_dict(groups.pop("networks"), strict=False)
        self._load_optimiser({int(index): state for index, state in groups.items()})
        return progress

    def _load_optimiser(self, states: dict[int, dict[str, Tensor]]) -> None:
        parameters = [p for group in self.optimiser.param_groups for p in group["params"]]
        for index, state in states.items():
            # Fused Adam walks raw memory, so its moments must be laid out like their parameter.
            for name, value in state.items():
                if value.shape == parameters[index].shape:
                    state[name] = torch.empty_like(parameters[index]).copy_(value)
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": states})
