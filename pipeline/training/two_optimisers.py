"""Muon for the layers that draw outlines, and Adam for the rest.

Muon learns sharp edges in a fraction of Adam's steps. On the layers that read the encoder's
features, it also learns what only renders have, and scores worse on photographs.
"""

from __future__ import annotations

from typing import Any

import torch

from pipeline.training.muon import Muon

Groups = list[dict[str, Any]]


class MuonAndAdam(torch.optim.Optimizer):
    def __init__(self, muon: Groups, adam: Groups, weight_decay: float) -> None:
        self.muon = Muon(muon, weight_decay=0.0)
        self.adam = torch.optim.AdamW(adam, weight_decay=weight_decay, fused=True)
        super().__init__([*self.muon.param_groups, *self.adam.param_groups], {})

    def step(self) -> None:  # type: ignore[override]
        # Loading a checkpoint replaces this one's groups and state, so they are handed down anew.
        first_adam = len(self.muon.param_groups)
        self.muon.param_groups = self.param_groups[:first_adam]
        self.adam.param_groups = self.param_groups[first_adam:]
        for optimiser in (self.muon, self.adam):
            optimiser.state = self.state
            optimiser.step()
