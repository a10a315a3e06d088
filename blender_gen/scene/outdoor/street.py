"""A street as a car's camera sees it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from blender_gen.pinhole import Intrinsics
from blender_gen.scene.chance import pick
from blender_gen.scene.description import Array, Mesh, Scene, View
from blender_gen.scene.outdoor import backdrop, carriageway
from blender_gen.scene.outdoor.daylight import draw_daylight
from blender_gen.scene.outdoor.districts import DISTRICTS, Section, draw_district, draw_section
from blender_gen.scene.outdoor.network import AHEAD, BEHIND, draw_road, lay_network
from blender_gen.scene.outdoor.parts import joined
from blender_gen.scene.outdoor.path import Path
from blender_gen.scene.outdoor.pedestrians import with_pedestrians
from blender_gen.scene.outdoor.stock import Stock
from blender_gen.scene.outdoor.worksite import Worksite, draw_surfaces
from blender_gen.scene.shapes import rotation
from blender_gen.scene.shots import focal_35mm

_FORWARD_X = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # a level camera that looks along +x
_SLOPE_ROWS = np.arange(-20.0, 300.0, 4.0)


@dataclass(frozen=True)
class _Relief:
    """The ground's rise along y. Streets are laid out level and then bent by it."""

    grades: Array  # at _SLOPE_ROWS

    def lift(self, y: Array) -> Array:
        steps = (self.grades[1:] + self.grades[:-1]) / 2 * np.diff(_SLOPE_ROWS)
        return np.interp(y, _SLOPE_ROWS, np.append(0, steps.cumsum()))

    def frames(self, frames: Array) -> Array:
        """(k, 4, 4) frames, raised and tilted with the ground under them."""
        angle = np.arctan(np.interp(frames[:, 1, 3], _SLOPE_ROWS, self.grades))[:, None]
        bent, y, z = frames.copy(), frames[:, 1, :3], frames[:, 2, :3]
        bent[:, 1, :3] = np.cos(angle) * y - np.sin(angle) * z
        bent[:, 2, :3] = np.sin(angle) * y + np.cos(angle) * z
        bent[:, 2, 3] += self.lift(frames[:, 1, 3])
        return bent

    def mesh(self, mesh: Mesh) -> Mesh:
        if mesh.copies is not None:
            return replace(mesh, copies=self.frames(mesh.copies))
        return replace(
            mesh, vertices=mesh.vertices + np.outer(self.lift(mesh.vertices[:, 1]), (0, 0, 1))
        )


def draw_street(rng: Generator, camera: Intrinsics, camera_height: float, frames: int) -> Scene:
    """One view, or `frames` views about a metre apart as the car drives on."""
    name = draw_district(rng)
    district = DISTRICTS[name]
    site = Worksite(rng, draw_surfaces(rng, district.urban), Stock(rng), district.urban)
    section = draw_section(rng, district)
    stops = BEHIND + np.arange(frames) * rng.uniform(0.7, 1.3)
    road = draw_road(rng, stops[-1] + AHEAD, fast=name == "motorway")
    road = lay_network(site, district, road, section, stops[-1] - BEHIND)
    lane = float(rng.choice(section.lanes[section.lanes <= 0]))
    carriageway.add_traffic(site, road, section, lane, stops[-1] + 5)
    if name not in ("suburb", "city") and rng.random() < 0.1:
        carriageway.add_bridge(site, road, section, rng.uniform(BEHIND + 10, road.length))
    _add_backdrop(site, road, road.at(stops[-1]))
    poses = _drive(rng, road, section, lane, stops, camera_height)
    level = [View(camera, pose) for pose in poses]
    meshes = joined(site.meshes) + site.stock.meshes([*level[:-1:10], level[-1]])
    relief = _draw_relief(rng)
    lighting, sky = draw_daylight(rng)
    scene = Scene(
        [relief.mesh(mesh) for mesh in meshes] + [backdrop.hills(rng, road.at(stops.mean()))],
        [View(camera, pose) for pose in relief.frames(poses)],
        sky=sky,
        drawn={
            "place": name,
            "lighting": lighting,
            "shot": "car",
            "focal_35mm": round(focal_35mm(camera), 1),
        },
    )
    return with_pedestrians(rng, scene, relief.frames(np.reshape(site.walkers, (-1, 4, 4))))


def _draw_relief(rng: Generator) -> _Relief:
    grade = np.clip(rng.normal(0, 0.02), -0.05, 0.05) * (rng.random() < 0.5)
    start = rng.uniform(4, 40)
    return _Relief(
        np.interp(_SLOPE_ROWS, start + np.array([0, 60, 110, 190]), [0, grade, grade, 0])
    )


def _drive(
    rng: Generator, road: Path, section: Section, lane: float, stops: Array, height: float
) -> Array:
    """(frames, 4, 4) camera poses: off the lane's middle, and rocking on the springs."""
    aside = rng.uniform(-1, 1) * min(0.6, section.lane_width / 2 - 0.9)
    poses = road.spots(stops, lane + aside, height)
    # A single view is sometimes caught in mid-turn; a clip has to look where it is going.
    yaw = 0.3 if len(stops) == 1 and rng.random() < 0.15 else 0.025
    mount = rng.normal(0, (0.009, yaw, 0.014))
    rocking = 0.003 * np.sin(np.outer(stops, rng.uniform(0.2, 0.7, 3)) + rng.uniform(0, 6, 3))
    for pose, turn in zip(poses, mount + rocking, strict=True):
        pose[:3, :3] = pose[:3, :3] @ _FORWARD_X @ rotation(turn, float(np.linalg.norm(turn)))
    return poses


def _add_backdrop(site: Worksite, road: Path, centre: Array) -> None:
    rng, urban = site.rng, site.urban
    ground = site.surfaces.pavement if urban and rng.random() < 0.6 else site.surfaces.grass
    site.meshes.append(backdrop.far_ground(ground, -0.05, _SLOPE_ROWS))
    near = 70 if urban else pick(rng, (90, 150, 250))
    site.put_clear("tree", backdrop.skyline(rng, centre, 170, near, near + 100, 1.7), 3)
    site.put_clear("bush", backdrop.skyline(rng, centre, 200, near + 40, near + 100, 8), 12)
    if urban:
        site.put_clear(
            pick(rng, ("house", "terrace")), backdrop.skyline(rng, centre, 40, 90, 210, 1), 20
        )
    # A wood where the road leaves the scene, so that it never runs out on an empty plain.
    beyond = Path.straight(road.at(road.length), float(road.headings[-1]), 80)
    spots = beyond.spots(rng.uniform(35, 60, 14), rng.uniform(-25, 25, 14), 0, 0, 6)
    site.put_clear("bush", spots, 8)
