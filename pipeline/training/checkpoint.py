"""A run's state in one file, replaced atomically."""

from __future__ import annotations

import json
import time
from collections import defaultdict
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from pipeline.runtime.files import atomic

INTERVAL_SECONDS = 30
History = list[dict[str, float]]


class Checkpoint:
    def __init__(
        self, path: Path | None, networks: nn.Module, optimiser: torch.optim.Optimizer
    ) -> None:
        self.path, self.networks, self.optimiser = path, networks, optimiser
        self.saved_at = time.monotonic()

    def is_due(self) -> bool:
        return time.monotonic() - self.saved_at > INTERVAL_SECONDS

    def save(self, step: int, history: History) -> None:
        if self.path is None:
            return
        frozen = {name for name, p in self.networks.named_parameters() if not p.requires_grad}
        weights = self.networks.state_dict().items()
        tensors = {f"networks/{name}": value for name, value in weights if name not in frozen}
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": value for name, value in state.items()}
        notes = {"step": str(step), "history": json.dumps(history)}
        with atomic(self.path) as scratch:
            save_file({k: v.cpu().contiguous() for k, v in tensors.items()}, scratch, notes)
        self.saved_at = time.monotonic()

    def restore(self) -> tuple[int, History]:
        """The number of steps done, and their losses."""
        if self.path is None or not self.path.exists():
            return 0, []
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        with safe_open(self.path, "pt") as file:
            notes = file.metadata()
            for key in file.offset_keys():
                group, name = key.split("/")
                groups[group][name] = file.get_tensor(key)
        self.networks.load_state_dict(groups.pop("networks"), strict=False)
        self._restore_optimiser({int(index): state for index, state in groups.items()})
        return int(notes["step"]), json.loads(notes["history"])

    def _restore_optimiser(self, states: dict[int, dict[str, Tensor]]) -> None:
        parameters = [p for group in self.optimiser.param_groups for p in group["params"]]
        for index, state in states.items():
            # Fused Adam walks raw memory, so its moments must be laid out like their parameter.
            for name in ("exp_avg", "exp_avg_sq"):
                state[name] = torch.empty_like(parameters[index]).copy_(state[name])
            state["step"] = state["step"].clone()
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": states})
