"""What the commands tell the user beside their results."""

from __future__ import annotations

import sys

FOR_METRES = "for metres, give --focal-35mm, --focal-px, --fov or --camera"


def note(message: str) -> None:
    print(message, file=sys.stderr)
