"""Windows, their blinds and curtains, and the view from them."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Material, Mesh
from blender_gen.scene.indoor.decor import Decor
from blender_gen.scene.indoor.plan import Plan, Wall
from blender_gen.scene.indoor.shell import THICKNESS, Opening, blocks, keep_clear
from blender_gen.scene.materials import BLACK, surface
from blender_gen.scene.shapes import box, moved, sheet


def draw_windows(rng: Generator, wall: Wall, ceiling: float) -> list[Opening]:
    width = min(rng.uniform(0.8, 2.4), wall.length - 0.7)
    count = max(int(wall.length / (width + rng.uniform(0.7, 2.2))), 1)
    bottom, top = pick(rng, (0.12, 0.8, 0.9, 1.0)), min(ceiling - rng.uniform(0.2, 0.45), 3.0)
    return [
        Opening(wall, (i + 0.5) * wall.length / count, width, bottom, top) for i in range(count)
    ]


def fit_windows(rng: Generator, plan: Plan, windows: list[Opening], decor: Decor) -> None:
    """Give a wall's windows, which are all alike, frames and blinds or curtains."""
    first, dressing = windows[0], pick(rng, ("bare", "blind", "slats", "curtains", "curtains"))
    frame = _window_frame(rng, first, decor)
    for window in windows:
        spot = window.wall.at(window.along)
        plan.meshes += moved(frame, spot)
        if dressing == "curtains":
            plan.put(_curtains(rng, window, decor), spot)
        elif dressing != "bare":
            plan.meshes += moved([_blind(rng, window, dressing == "slats")], spot)
        keep_clear(plan, window, 0.05, 0.3)


def _window_frame(rng: Generator, window: Opening, decor: Decor) -> list[Mesh]:
    half, bottom, top = window.width / 2, window.bottom, window.top
    panes = max(round(window.width / rng.uniform(0.5, 1.1)), 1)
    mullions = [(x - 0.03, x + 0.03, bottom, top) for x in np.linspace(-half, half, panes + 1)]
    rails = [
        (-half, half, z - 0.03, z + 0.03) for z in np.linspace(bottom, top, rng.integers(2, 5))
    ]
    return [
        blocks(mullions, 0.08, 0.14, decor.trim),
        blocks(rails, 0.085, 0.135, decor.trim),
        blocks([(-half - 0.03, half + 0.03, bottom - 0.02, bottom + 0.01)], -0.03, 0.1, decor.trim),
    ]


def _blind(rng: Generator, window: Opening, slatted: bool) -> Mesh:
    half, hem = window.width / 2, window.top - window.height * min(rng.uniform(0.2, 1.4), 1)
    backlit = Material((0.8, 0.78, 0.72), emission=0.5)
    if slatted:
        slats = [(-half, half, z, z + 0.035) for z in np.arange(hem, window.top, 0.06)]
        return blocks(slats, 0.03, 0.045, backlit)
    return blocks([(-half, half, hem, window.top)], 0.03, 0.035, backlit)


def _curtains(rng: Generator, window: Opening, decor: Decor) -> list[Mesh]:
    edge, hem = window.width / 2 + 0.2, pick(rng, (0.03, max(window.bottom - 0.15, 0.03)))
    meshes = [box((0, -0.1, window.top + 0.1), (2 * edge, 0.025, 0.025), decor.legs)]
    for side in (-1, 1):
        drawn = edge * rng.uniform(0.25, 0.9)
        z, x = np.meshgrid(
            np.linspace(hem, window.top + 0.1, 4), np.linspace(0, drawn, 48), indexing="ij"
        )
        y = -0.1 + 0.04 * np.sin(x * rng.uniform(35, 55) + np.sin(9 * x + z))
        meshes.append(sheet(np.stack([side * (edge - x), y, z], axis=-1), decor.cloths[-1]))
    return meshes


def outlook(rng: Generator, wall: Wall) -> list[Mesh]:
    """The ground and the buildings that a wall's windows look onto."""
    ground = -pick(rng, (0.2, 3.0, 6.0))
    meshes = [
        blocks([(-150, 150, ground - 1, ground)], THICKNESS, 150, surface(rng, "grass", "paving"))
    ]
    for left in np.arange(-48, 48, 16)[rng.random(6) < 0.75]:
        front, top = rng.uniform(7, 30), ground + 3 * rng.integers(2, 6)
        panes = [
            (x, x + 1.2, z, z + 1.5)
            for x in left + np.arange(1, 13, 2.6)
            for z in np.arange(ground + 1, top, 3)
        ]
        meshes.append(
            blocks(
                [(left, left + 14, ground, top)], front, front + 9, surface(rng, "brick", "plaster")
            )
        )
        meshes.append(blocks(panes, front - 0.03, front, BLACK))
    return moved(meshes, wall.frame)
