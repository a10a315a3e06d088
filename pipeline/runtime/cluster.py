"""The section of params.yaml that spreads training over processes. No stage tracks it."""

from __future__ import annotations

import os
from typing import Annotated

from pydantic import Field, PositiveInt, model_validator

from blender_gen.errors import Refusal
from pipeline.runtime.settings import Settings


class Cluster(Settings):
    processes: PositiveInt = 1
    """On each machine: one for each GPU. They share each batch, which must divide evenly."""
    machines: PositiveInt = 1
    """Each runs `dvc repro` in its own clone, with FATHOM_MACHINE set to 0, 1 and so on."""
    host: str | None = None
    """With several machines: the name or address of machine 0."""
    port: Annotated[int, Field(ge=1, le=65535)] = 29500

    @model_validator(mode="after")
    def _check_host(self) -> Cluster:
        if self.machines > 1 and not self.host:
            raise ValueError("has several machines but no host; name machine 0")
        return self

    @property
    def size(self) -> int:
        return self.processes * self.machines

    def machine_number(self) -> int:
        text = os.environ.get("FATHOM_MACHINE", "").strip() or "0" * (self.machines == 1)
        if not (text.isdecimal() and int(text) < self.machines):
            raise Refusal(
                f"FATHOM_MACHINE: '{text}' is not one of {self.machines} machines; "
                f"give each its own number from 0 to {self.machines - 1}"
            )
        return int(text)

    def require_even_shares(self, batch: int, key: str) -> None:
        if batch % self.size:
            remedy = f"use a multiple of {self.size}"
            raise ValueError(f"{key}: {self.size} processes cannot share {batch} samples; {remedy}")
