"""A scene's supply of models: a few of each kind, built when first needed and drawn many times."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.random import Generator

from blender_gen.scene.description import Array, Mesh, View
from blender_gen.scene.outdoor import barriers, buildings, fixtures, plants, vehicles
from blender_gen.scene.outdoor.parts import repeated

# How each kind is built, and how many different ones a scene may hold.
KINDS: dict[str, tuple[Callable[[Generator], list[Mesh]], int]] = {
    "tree": (plants.tree, 3),
    "street tree": (plants.street_tree, 2),
    "bush": (plants.shrub, 3),
    "grass": (lambda rng: plants.tuft(rng, 0.7, rng.uniform(0.15, 0.6), 500), 2),
    "flowers": (lambda rng: plants.flowers(rng, 0.35, rng.uniform(0.3, 0.8)), 3),
    "car": (vehicles.draw_car, 10),
    "lorry": (vehicles.lorry, 1),
    "bicycle": (vehicles.bicycle, 1),
    "terrace": (buildings.terrace, 6),
    "house": (buildings.house, 5),
    "hall": (buildings.hall, 2),
    "garage": (buildings.garage, 1),
    "street lamp": (fixtures.street_lamp, 1),
    "lantern": (fixtures.lantern, 1),
    "utility pole": (fixtures.utility_pole, 1),
    "sign": (fixtures.sign, 4),
    "signboard": (fixtures.signboard, 2),
    "traffic light": (fixtures.traffic_light, 2),
    "bollard": (fixtures.bollard, 1),
    "marker post": (fixtures.marker_post, 1),
    "bin": (fixtures.litter_bin, 2),
    "cabinet": (fixtures.cabinet, 1),
    "bench": (fixtures.bench, 1),
    "planter": (fixtures.planter, 1),
    "parasol": (fixtures.parasol, 2),
    "table": (fixtures.cafe_table, 1),
    "shelter": (fixtures.shelter, 1),
    "boulder": (fixtures.boulder, 3),
    "picket fence": (barriers.picket_fence, 2),
    "railing": (barriers.railing, 2),
    "mesh fence": (barriers.mesh_fence, 1),
    "paddock fence": (barriers.paddock_fence, 1),
    "wall": (barriers.wall, 2),
    "noise wall": (barriers.noise_wall, 1),
    "guard rail": (barriers.guard_rail, 1),
    "hedge": (barriers.hedge, 2),
}

# Distances beyond which scattered things thin out: the nearer ones hide them, and rays through
# overlapping crowns are what a street costs most to render.
_THINNED_FROM = {
    "grass": 18.0,
    "flowers": 15.0,
    "bin": 40.0,
    "bicycle": 40.0,
    "bush": 35.0,
    "tree": 55.0,
}
_SHADING_RANGE = 30.0


@dataclass(eq=False)
class Model:
    meshes: list[Mesh]
    spots: list[Array] = field(default_factory=list)  # each (k, 4, 4)

    @cached_property
    def _axes(self) -> Array:
        """(3, n) every vertex, a row per coordinate: extremes are found far faster that way."""
        return np.concatenate([mesh.vertices for mesh in self.meshes]).T.copy()

    @cached_property
    def bounds(self) -> Array:
        """(2, 3) the lowest and highest corner."""
        return np.array([self._axes.min(axis=1), self._axes.max(axis=1)])

    def footprint(self, ceiling: float) -> Array:
        """(2, 2) the lowest and highest x, y of the parts below `ceiling`."""
        low = self._axes[:2].compress(self._axes[2] < ceiling, axis=1)
        return np.array([low.min(axis=1), low.max(axis=1)])

    @property
    def length(self) -> float:
        return float(self.bounds[1, 0] - self.bounds[0, 0])

    @property
    def radius(self) -> float:
        """Of the footprint, about the origin."""
        return float(np.hypot(*np.abs(self.bounds[:, :2]).max(axis=0)))


class Stock:
    def __init__(self, rng: Generator) -> None:
        self._rng = rng
        self._models: dict[tuple[str, int], Model] = {}

    @property
    def models(self) -> list[Model]:
        return [model for model in self._models.values() if model.spots]

    def model(self, kind: str) -> Model:
        build, variety = KINDS[kind]
        key = (kind, int(self._rng.integers(variety)))
        if key not in self._models:
            self._models[key] = Model(build(self._rng))
        return self._models[key]

    def put(self, kind: str, spots: Array) -> None:
        """Any model of that kind at each of (k, 4, 4) spots."""
        for spot in spots:
            self.model(kind).spots.append(spot[None])

    def meshes(self, views: list[View]) -> list[Mesh]:
        """The copies that matter to these views."""
        meshes = []
        for (kind, _), model in self._models.items():
            if model.spots:
                spots = np.concatenate(model.spots)
                reach = _THINNED_FROM.get(kind, np.inf) / self._rng.random(len(spots)) ** 0.7
                wanted = [_matters(view, model, spots, reach * spots[:, 2, 2]) for view in views]
                meshes += repeated(model.meshes, spots[np.any(wanted, axis=0)])
        return meshes


def _matters(view: View, model: Model, spots: Array, reach: Array) -> Array:
    """(k,) whether each copy is within its reach, and in view or near enough to shade it."""
    x, _, z = view.from_world(spots[:, :3, 3]).T
    slope = max(view.camera.cx, view.camera.width - view.camera.cx) / view.camera.fx
    distance = np.hypot(x, z)
    margin = (model.radius + model.bounds[1, 2] * (distance < _SHADING_RANGE)) * spots[:, 2, 2]
    return (np.abs(x) - slope * z < margin * np.hypot(1, slope)) & (distance < reach)
