"""What settings say of the losses. It is apart from them, so as not to load torch."""

from __future__ import annotations

from typing import Literal

Alignment = Literal["median", "mean"]
METRIC_LOSSES = ("l1", "silog")  # these teach the decoder metres itself
