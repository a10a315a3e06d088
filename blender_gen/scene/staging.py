"""Sets people, their seats and the user's props before the camera, and keeps them apart."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import log_uniform, pick, pick_weighted
from blender_gen.scene.description import Array, Mesh, Point, Prop, Strands, View, midway
from blender_gen.scene.indoor import clutter, seating
from blender_gen.scene.indoor.decor import Decor
from blender_gen.scene.indoor.furniture import TABLE_HEIGHT, table
from blender_gen.scene.people import build_person, draw_person
from blender_gen.scene.place import Clearing
from blender_gen.scene.shapes import bounds_of, moved, placement, points_of

_CELL = 0.12  # metres: the grid on which a footprint is traced
_CELL_RADIUS = 0.1  # covers a cell's corners, with a little to spare
_TRIES = 20
_POSTURES = {"standing": 0.52, "walking": 0.18, "sitting": 0.3}
_INDOOR_SEATS = (seating.chair, seating.chair, seating.office_chair, seating.sofa, seating.stool)
_OUTDOOR_SEATS = (seating.bench, seating.bench, seating.chair)


@dataclass(frozen=True, eq=False)
class Actor:
    """A person, with a seat if sitting, in the person's own frame."""

    body: list[Mesh]
    hair: list[Strands]
    seat: list[Mesh]
    head: Array  # (3,)
    footprint: Array  # (n, 2) centres of the cells under the person and the seat
    summary: dict[str, Any]


def draw_actor(
    rng: Generator, number: int, pixels_a_metre: float, decor: Decor, indoors: bool
) -> Actor:
    posture = pick_weighted(rng, _POSTURES)
    person = draw_person(rng, posture)
    while indoors and "umbrella" in person.summary()["accessories"]:
        person = draw_person(rng, posture)
    detail = float(np.clip(pixels_a_metre / 330, 0.15, 1))
    figure = build_person(person, number, detail, seating.SEAT_HEIGHT)
    footprint, seat = _cells(points_of(figure.meshes)), []
    if posture == "sitting":
        seat = pick(rng, _INDOOR_SEATS if indoors else _OUTDOOR_SEATS)(rng, decor)
        footprint = np.vstack([footprint, _cells_under(bounds_of(seat))])
    return Actor(figure.meshes, figure.strands, seat, figure.head, footprint, person.summary())


def draw_heading(rng: Generator) -> float:
    """Mostly towards the camera, but also from the side and the back."""
    return rng.normal(0, 0.5) if rng.random() < 0.62 else rng.uniform(-np.pi, np.pi)


def _cells(points: Array) -> Array:
    cells = np.unique(np.round(points[:, 0] / _CELL) + 1j * np.round(points[:, 1] / _CELL))
    return np.column_stack([cells.real, cells.imag]) * _CELL


def _cells_under(bounds: Array) -> Array:
    x, y = (np.linspace(low, high, int((high - low) / _CELL) + 2) for low, high in bounds.T[:2])
    return np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)


def _columns(footprint: Array, frame: Array) -> Array:
    centres = footprint @ frame[:2, :2].T + frame[:2, 3]
    return np.column_stack([centres, np.tile((_CELL_RADIUS, 0), (len(centres), 1))])


@dataclass(eq=False)
class Stage:
    views: list[View]
    columns: Array = field(init=False)  # as in Clearing
    meshes: list[Mesh] = field(default_factory=list)
    strands: list[Strands] = field(default_factory=list)
    props: list[Prop] = field(default_factory=list)
    people: list[dict[str, Any]] = field(default_factory=list)
    heads: list[Array] = field(default_factory=list)

    def __post_init__(self) -> None:
        eyes = [view.pose[:3, 3] for view in self.views]
        self.columns = np.array([(x, y, 0.4, z - 0.25) for x, y, z in eyes])

    @property
    def clearing(self) -> Clearing:
        return Clearing(self.columns, self.views, textured=len(self.views) > 1)

    def add(self, actor: Actor, frame: Array) -> None:
        head = frame[:3, :3] @ actor.head + frame[:3, 3]
        self.meshes += moved(actor.body + actor.seat, frame)
        self.strands += moved(actor.hair, frame)
        self.heads.append(head)
        self.columns = np.vstack(
            [self.columns, _columns(actor.footprint, frame), self._sight_lines(head)]
        )
        distance = float(np.linalg.norm(head - self.clearing.eye))
        self.people.append({**actor.summary, "distance_m": round(distance, 2)})

    def _sight_lines(self, head: Array) -> Array:
        """Columns that keep head and chest in view, and let low things stand in front."""
        chest = head - (0, 0, 0.35)
        eyes = [view.pose[:3, 3] for view in self.views[::3]]
        points = np.vstack(
            [np.linspace(eye, chest, int(np.linalg.norm(chest - eye) / 0.2) + 2) for eye in eyes]
        )
        return np.insert(points, 2, 0.13, axis=1)

    def _has_room(self, columns: Array) -> bool:
        gaps = np.linalg.norm(columns[:, None, :2] - self.columns[:, :2], axis=-1)
        return bool(np.all(gaps > _CELL_RADIUS + self.columns[:, 2]))

    def _shows(self, head: Array) -> bool:
        """Whether a head there would be in the picture, and not behind or before another."""
        eye = self.clearing.eye
        sights = np.array([head, *self.heads])[:, :2] - eye[:2]
        distances = np.linalg.norm(sights, axis=1)
        bearings = np.arctan2(sights[:, 0], sights[:, 1])
        apart = np.abs(bearings[1:] - bearings[0]) * np.minimum(distances[1:], distances[0])
        return self.clearing.sees(head, 0) and bool(np.all(apart > 0.24))

    def _spot_in_view(self, rng: Generator, depth: float) -> Array:
        """(3,) a point on the ground, `depth` metres ahead of the camera."""
        view = midway(self.views)
        across = (rng.uniform(0.02, 0.98) * view.camera.width - view.camera.cx) / view.camera.fx
        return (view.pose @ np.array([across * depth, 0, depth, 1]))[:3] * (1, 1, 0)

    def add_companion(self, rng: Generator, actor: Actor, depth: float) -> None:
        """Find a free spot in view near `depth`, or leave the person out."""
        for attempt in range(_TRIES):
            spot = self._spot_in_view(rng, depth * rng.uniform(0.9, 1.1 + 0.04 * attempt))
            frame = placement(spot, draw_heading(rng))
            head = frame[:3, :3] @ actor.head + spot
            if self._shows(head) and self._has_room(_columns(actor.footprint, frame)):
                self.add(actor, frame)
                return

    def add_table(self, rng: Generator, sitter: Actor, frame: Array, decor: Decor) -> None:
        """Draw a table up over the sitter's knees, unless the camera is in the way."""
        points = points_of(sitter.body + sitter.seat)
        # Only what is low and between the table's legs may reach under it.
        outside = (points[:, 2] > TABLE_HEIGHT - 0.05) | (np.abs(points[:, 0]) > 0.45)
        edge = points[outside, 1].min() - 0.04
        width, depth = rng.uniform((1.25, 0.6), (2.0, 0.95))
        things = clutter.scatter(
            rng, decor, (width - 0.2, depth - 0.15, TABLE_HEIGHT), clutter.LOW_THINGS
        )
        piece = table(rng, decor, width, depth) + things
        spot, bounds = frame @ placement((0, edge - depth / 2, 0)), bounds_of(piece)
        if replace(self.clearing, columns=self.columns[: len(self.views)]).admits(bounds, spot):
            self.meshes += moved(piece, spot)
            self.columns = np.vstack([self.columns, _columns(_cells_under(bounds), spot)])

    def add_prop(self, rng: Generator, index: int, size: Point, decor: Decor) -> None:
        """Stand one of the user's props in view: on the ground, or on a table if it is small."""
        width, depth = max(size[0], 0.3) + 0.1, max(size[1], 0.3) + 0.1
        lift = TABLE_HEIGHT if max(size) < 0.5 else 0.0
        footprint = _cells_under(np.array([(-width, -depth), (width, depth)]) / 2)
        for _ in range(_TRIES):
            ahead = (
                self.people[0]["distance_m"] * log_uniform(rng, 0.7, 1.6)
                + rng.random() * max(size) * 2
            )
            frame = placement(self._spot_in_view(rng, ahead), draw_heading(rng))
            if self._has_room(columns := _columns(footprint, frame)):
                self.meshes += moved(table(rng, decor, width, depth), frame) if lift else []
                self.props.append(Prop(index, placement((0, 0, lift)) @ frame))
                self.columns = np.vstack([self.columns, columns])
                return
