"""A street or a site while it is being laid out, on level ground."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from blender_gen.scene.description import Array, Material, Mesh, triple
from blender_gen.scene.materials import surface
from blender_gen.scene.outdoor.parts import varied
from blender_gen.scene.outdoor.stock import Stock

_LAWNS = [(0.12, 0.19, 0.05), (0.16, 0.21, 0.06), (0.21, 0.21, 0.09), (0.08, 0.14, 0.04)]


@dataclass(frozen=True)
class Surfaces:
    road: Material
    pavement: Material
    kerb: Material
    grass: Material
    earth: Material
    marking: Material


def draw_surfaces(rng: Generator, urban: bool) -> Surfaces:
    grey = np.exp(rng.uniform(np.log(0.11), np.log(0.36)) + rng.normal(0, 0.035, 3))
    road = surface(rng, "paving" if urban and rng.random() < 0.06 else "asphalt")
    return Surfaces(
        road=replace(road, colour=triple(grey), roughness=rng.uniform(0.5, 1.0)),
        pavement=surface(rng, "paving", "paving", "asphalt", "concrete"),
        kerb=surface(rng, "concrete"),
        grass=replace(surface(rng, "grass"), colour=varied(rng, _LAWNS), tile=rng.uniform(3, 6)),
        earth=surface(rng, "gravel"),
        marking=replace(surface(rng, "concrete"), colour=triple(np.full(3, rng.uniform(0.6, 1)))),
    )


@dataclass(eq=False)
class Worksite:
    rng: Generator
    surfaces: Surfaces
    stock: Stock
    urban: bool
    meshes: list[Mesh] = field(default_factory=list)
    walkers: list[Array] = field(default_factory=list)  # (4, 4) spots where someone could be
    _taken: Array = field(default_factory=lambda: np.empty((0, 3)))

    def reserve(self, discs: Array) -> None:
        """Keep buildings and plants off (k, 3) discs: x, y and radius."""
        self._taken = np.vstack([self._taken, discs])

    def is_clear(self, positions: Array, margin: float) -> Array:
        """(k,) whether each of (k, 2 or more) positions is at least `margin` from every disc."""
        x, y, radius = self._taken.T
        squares = (positions[:, :1] - x) ** 2 + (positions[:, 1:2] - y) ** 2
        return (squares > (radius + margin) ** 2).all(axis=1)

    def put_clear(self, kind: str, spots: Array, margin: float) -> None:
        self.stock.put(kind, spots[self.is_clear(spots[:, :2, 3], margin)])

    def scattered(self, length: float, spacing: float) -> Array:
        """Distances along a stretch, at random, `spacing` apart on average."""
        return self.rng.uniform(0, length, self.rng.poisson(length / spacing))

    def lay(self, mesh: Mesh, mottle: float = 0.1) -> None:
        """Add a piece of ground, with blotches larger than its texture's tile."""
        waves = self.rng.normal(0, 0.5, (3, 5)), self.rng.uniform(0, 2 * np.pi, 5)
        shade = np.exp(mottle * 0.6 * np.sin(mesh.vertices @ waves[0] + waves[1]).sum(axis=1))
        tint = 1 if mesh.colours is None else mesh.colours
        self.meshes.append(replace(mesh, colours=shade[:, None] * np.ones(3) * tint))
