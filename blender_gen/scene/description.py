"""What a scene is made of: everything the backend needs to render it.

The world is in metres with z up and the ground at z = 0. Colours are linear RGB.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from blender_gen.pinhole import Intrinsics

Array = NDArray[Any]
Colour = tuple[float, float, float]
Point = tuple[float, float, float]


def triple(values: ArrayLike) -> tuple[float, float, float]:
    """A colour or a point, as plain numbers."""
    first, second, third = np.asarray(values, dtype=float).tolist()
    return first, second, third


@dataclass(frozen=True, eq=False)
class Texture:
    """A tileable picture. Equal names mean equal pixels, so the backend may keep it loaded."""

    name: str
    pixels: Array  # (height, width, 3) float32, linear; row 0 is at v = 0, the bottom


@dataclass(frozen=True)
class Material:
    """Albedo is `colour` × texture × the mesh's vertex colours."""

    colour: Colour = (1.0, 1.0, 1.0)
    texture: Texture | None = None
    tile: float = 1.0  # metres that one repeat spans on a mesh without `uv`
    roughness: float = 0.8
    metallic: bool = False
    emission: float = 0.0  # radiance as a multiple of the albedo; seen, but lights nothing


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Array  # (n, 3) float
    faces: Array  # (m, 3) int, anticlockwise from outside
    material: Material
    smooth: bool = False
    colours: Array | None = None  # (n, 3)
    uv: Array | None = None  # (n, 2) in repeats; by default projected along each face's main axis
    copies: Array | None = None  # (k, 4, 4): drawn once per transform, sharing the geometry
    person: int = 0  # instance number in the mask; 0 for everything else


@dataclass(frozen=True, eq=False)
class Strands:
    """Hair, as curves that taper towards the tip."""

    points: Array  # (strands, points per strand, 3)
    radius: float  # at the root
    material: Material
    person: int = 0


@dataclass(frozen=True)
class Lamp:
    """A light that the camera does not see directly."""

    kind: Literal["point", "area"]
    position: Point
    watts: float
    colour: Colour = (1.0, 1.0, 1.0)
    size: float = 0.1  # diameter or side
    direction: Point = (0.0, 0.0, -1.0)  # where an area lamp shines


@dataclass(frozen=True)
class Sky:
    """Radiance from infinitely far away, and the sun."""

    zenith: Colour = (0.3, 0.5, 1.0)
    horizon: Colour = (0.9, 0.95, 1.0)
    clouds: float = 0.0  # share of the sky covered
    sun_direction: Point = (0.0, 0.0, 1.0)  # towards the sun
    sun_colour: Colour = (0.0, 0.0, 0.0)  # irradiance; black for no sun
    sun_angle: float = 0.01  # angular diameter in radians; wider gives softer shadows


@dataclass(frozen=True, eq=False)
class View:
    camera: Intrinsics
    pose: Array  # (4, 4) camera to world; camera axes are x right, y down, z forward

    def from_world(self, points: Array) -> Array:
        """(..., 3) points in the camera's axes."""
        return (points - self.pose[:3, 3]) @ self.pose[:3, :3]


def midway(views: list[View]) -> View:
    """A pair's only view, or the one in the middle of a clip."""
    return views[len(views) // 2]


@dataclass(frozen=True, eq=False)
class Prop:
    """One of the user's props. Its own origin is the centre of its bounding box's base."""

    index: int  # into the sizes that the scene was drawn with
    transform: Array  # (4, 4)


@dataclass(frozen=True, eq=False)
class Scene:
    meshes: list[Mesh]
    views: list[View]  # one for a pair, several in time order for a clip
    strands: list[Strands] = field(default_factory=list)
    lamps: list[Lamp] = field(default_factory=list)
    props: list[Prop] = field(default_factory=list)
    sky: Sky = Sky()
    ambient: float = 0.0  # radiance that stands in for bounced light; 0 derives it from the sky
    drawn: dict[str, Any] = field(default_factory=dict)  # JSON: place, lighting, shot, people
