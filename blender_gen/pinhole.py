"""The camera that renders and training share."""

from dataclasses import dataclass

FULL_FRAME_DIAGONAL_MM = 43.27


@dataclass(frozen=True)
class Intrinsics:
    """In pixels. Pixel centres lie at whole numbers, so the image spans -0.5 to width - 0.5."""

    fx: float
    fy: float
    cx: float
    cy: float
    width: int
    height: int
