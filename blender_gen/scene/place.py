"""What a place builder is given, and what it returns.

Every shot is staged the same way: the main person stands at the origin and the camera is on the
negative y axis, looking roughly along +y. A place is then built round them.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from blender_gen.scene.description import Array, Lamp, Mesh, Sky, View, midway


@dataclass(frozen=True, eq=False)
class Clearing:
    """The space that people, the camera and its lines of sight need. The ground there is z = 0."""

    columns: Array  # (n, 4): x, y, radius, and the height from which upwards the column is reserved
    views: list[View]
    textured: bool = False  # for clips: matte, richly textured surfaces and nothing blank

    @property
    def eye(self) -> Array:
        """(3,) where the camera is, midway through a clip."""
        return midway(self.views).pose[:3, 3]

    @property
    def bounds(self) -> Array:
        """(2, 2) the lowest and highest x, y of the reserved space."""
        centres, radii = self.columns[:, :2], self.columns[:, 2:3]
        return np.array([(centres - radii).min(axis=0), (centres + radii).max(axis=0)])

    def admits(self, bounds: Array, frame: Array) -> bool:
        """Whether an upright box (2, 3) in `frame` (4, 4) stays out of the reserved space."""
        centres = (self.columns[:, :2] - frame[:2, 3]) @ frame[:2, :2]
        gaps = np.linalg.norm(centres - centres.clip(bounds[0, :2], bounds[1, :2]), axis=1)
        return not np.any((gaps < self.columns[:, 2]) & (bounds[1, 2] > self.columns[:, 3]))

    def sees(self, centre: ArrayLike, radius: float) -> bool:
        """Whether a ball at `centre` (x, y, z) may be in any view."""
        return any(_in_frustum(view, np.asarray(centre), radius) for view in self.views)


@dataclass(frozen=True, eq=False)
class Place:
    name: str
    lighting: str
    meshes: list[Mesh]
    sky: Sky
    lamps: list[Lamp] = field(default_factory=list)
    ambient: float = 0.0


def _in_frustum(view: View, centre: Array, radius: float) -> bool:
    x, y, z = view.from_world(centre)
    camera = view.camera
    across = max(camera.cx, camera.width - camera.cx) / camera.fx
    down = max(camera.cy, camera.height - camera.cy) / camera.fy
    return all(
        abs(offset) - slope * z < radius * (1 + slope**2) ** 0.5
        for offset, slope in ((x, across), (y, down))
    )
