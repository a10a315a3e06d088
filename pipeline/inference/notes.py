"""What the commands tell the user beside their results."""

from __future__ import annotations

import sys

NO_FOCAL = "no focal length, or one from before a crop"
FOR_METRES = "for metres, give --focal-35mm, --focal-px, --fov or --camera"


def note(message: str) -> None:
    print(message, file=sys.stderr)
