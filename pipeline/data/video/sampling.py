"""How large a clip's stored frames are, and how far apart."""

from __future__ import annotations

from dataclasses import dataclass

PIXELS = 640 * 192
PARALLAX_PX = 4.0


@dataclass(frozen=True)
class Sampling:
    pixels: int = PIXELS  # the most in a stored frame
    parallax: float = PARALLAX_PX  # sought between neighbours, in those pixels
