"""The body of a shirt, jumper, dress, jacket or coat, with its collar and trimmings."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Array, Material, Mesh
from blender_gen.scene.materials import BLACK, WHITE
from blender_gen.scene.people.cloth import Wearer, folds, hemmed, panel
from blender_gen.scene.people.hull import NORMALS, Hull
from blender_gen.scene.people.legwear import pleat_depth
from blender_gen.scene.people.skeleton import ramp
from blender_gen.scene.people.wardrobe import Top
from blender_gen.scene.shapes import unit
from blender_gen.scene.textures import draw_texture

_FOLD_DEPTH = 0.01

# Each collar's cross-section as (out, up) from the neckline, and the gap at its front in radians.
_RIB = ((0.004, -0.008), (0.003, 0.004), (-0.004, 0.008), (-0.014, 0.002))
_TURNED = ((0.018, -0.014), (0.007, 0.006), (-0.003, 0.02), (-0.007, 0.017), (-0.004, -0.004))
_COLLARS = {
    "crew": (_RIB, 0.0),
    "scoop": (_RIB, 0.0),
    "shirt": (_TURNED, 0.22),
    "lapels": (_TURNED, 0.6),
    "stand": (((0.005, -0.008), (0.0, 0.012), (-0.003, 0.032), (-0.009, 0.03)), 0.3),
    "roll": (((0.006, -0.008), (0.002, 0.008), (-0.004, 0.028), (-0.014, 0.03)), 0.0),
    "hood": (((0.04, -0.05), (0.056, -0.018), (0.045, 0.016), (0.018, 0.032), (-0.004, 0.0)), 0.1),
}


@dataclass(frozen=True, eq=False)
class Bodice:
    """A top as fitted to one wearer."""

    wearer: Wearer
    cut: Top
    hull: Hull
    hem: float  # z
    nape: float  # z of the neckline at the back
    collar: str
    opening: float  # half-angle of the open front; 0 when closed
    fabric: Material

    def neckline(self, azimuth: Array) -> Array:
        throat = self.wearer.body.level("clavicle_l") + (0.005 if self.collar == "scoop" else 0.03)
        return throat + (self.nape - throat) * ramp(np.cos(azimuth), 1.1, -0.35)

    def meshes(self) -> list[Mesh]:
        meshes = [self._trunk(), self._collar()]
        if self.collar == "lapels":
            meshes += [self._lapel(sign) for sign in (-1, 1)]
        if self.wearer.near:
            meshes += self._trimmings()
        return meshes

    def outline(self) -> Hull:
        """The hull outside the folds and the hood, for hair and straps to lie on."""
        hull = self.hull.eased(_FOLD_DEPTH)
        if self.collar != "hood":
            return hull
        hood = 0.05 * np.outer(
            ramp(hull.levels, self.nape - 0.12, self.nape - 0.06), NORMALS[1] > 0.5
        )
        return replace(hull, support=hull.support + hood)

    def _front_edge(self, z: Array) -> Array:
        """The azimuth where the cloth starts: an open front widens towards the neck."""
        neck = self.wearer.body.level("neck_01")
        vee = 0.6 if self.collar == "lapels" else 0.5 * bool(self.opening)
        return np.maximum(self.opening, vee * np.interp(z, (neck - 0.3, neck - 0.06), (0, 1)))

    def _azimuths(self, z: Array, turn: Array) -> Array:
        """Spreads a full `turn` from one front edge round to the other."""
        return turn + self._front_edge(z) * (1 - turn / np.pi)

    def _trunk(self) -> Mesh:
        wearer, rng = self.wearer, self.wearer.rng
        armpit = wearer.body.level("upperarm_l") - 0.06
        rows = wearer.count(round(52 * (armpit - self.hem)))
        z, lift, shade = hemmed(self.hem, armpit, rows, 0.045 if self.cut.ribbed else 0.02)
        turn = wearer.around(56) + np.pi
        yoke = np.linspace(0, 1, wearer.count(10))[1:, None] ** 0.7
        neckline = self.neckline(self._azimuths(np.array(self.nape), turn))
        z = np.vstack([z + 0 * turn, armpit + yoke * (neckline - armpit)])
        lift, shade = (np.pad(rows, ((0, len(yoke)), (0, 0)), "edge") for rows in (lift, shade))
        azimuth = self._azimuths(z, turn)
        drape = folds(rng, z, azimuth, 1.2, 10)
        creases = 0.65 * drape**2 + 0.55 * folds(rng, z, azimuth, 7, 5) ** 2
        slack = ramp(z, armpit + 0.08, armpit - 0.12)
        if self.cut.ribbed:
            slack = slack * ramp(z, self.hem + 0.04, self.hem + 0.07)
        lift = lift + _FOLD_DEPTH * slack * creases + pleat_depth(wearer, z) * drape
        grid = wearer.follow_trunk(self.hull.surface(z, azimuth, lift))
        return panel(grid, self.fabric, shade * (0.95 + 0.55 * slack * (creases - 0.3)))

    def _collar(self) -> Mesh:
        profile, gap = _COLLARS[self.collar]
        gap = max(gap, float(self._front_edge(self.neckline(np.zeros(1)))[0]))
        azimuth = np.linspace(gap, 2 * np.pi - gap, self.wearer.count(32))
        ring = self.hull.surface(self.neckline(azimuth), azimuth)
        outwards = unit((ring - ring.mean(0)) * (1, 1, 0))
        out, up = np.array(profile).T[:, :, None, None]
        front = np.cos(azimuth / 2)[:, None] ** 4
        if self.collar == "hood":  # the hood lies in a heap between the shoulders
            out, up = out * (1.3 - 0.9 * front), up * (1.4 - front)
        elif profile is _TURNED:  # the points reach down the chest
            up = up - front * np.array([0.022, 0.012, 0.012, 0.012, 0])[:, None, None]
        grid = ring + out * outwards + up * np.array([0, 0, 1])
        shade = np.interp(np.arange(len(profile)), (0, 1), (0.7, 1))[:, None]
        return panel(self.wearer.follow_trunk(grid), self.fabric, shade)

    def _lapel(self, sign: int) -> Mesh:
        neck = self.wearer.body.level("neck_01")
        z = neck - np.linspace(0.32, 0.06, 7)[:, None]
        width = np.interp(z, (neck - 0.32, neck - 0.11, neck - 0.06), (0.02, 0.5, 0.35))
        azimuth = sign * (self._front_edge(z) + width * np.array([0, 0.1, 0.95, 1]))
        lift = np.array([0, _FOLD_DEPTH + 0.002, _FOLD_DEPTH + 0.003, 0])
        grid = self.wearer.follow_trunk(self.hull.surface(z, azimuth, lift))
        return panel(grid[:, ::sign], self.fabric, np.array([0.9, 1.1, 1, 0.4])[::sign])

    def _trimmings(self) -> list[Mesh]:
        rng, chest = self.wearer.rng, self.wearer.body.level("upperarm_l")
        meshes = []
        if self.cut.buttons:
            button = pick(rng, (BLACK, WHITE))
            top = chest - (0.2 if self.collar == "lapels" else 0.01)
            for z in np.arange(top, max(self.hem + 0.03, chest - 0.5), -0.09):
                azimuth = self.opening + 0.1 * bool(self.opening)
                meshes.append(self._patch(z, azimuth, 0.011, 0.011, button, 2))
        if self.cut.opening:
            for azimuth in (-0.95, 0.95):
                meshes.append(self._patch(chest - 0.37, azimuth, 0.12, 0.035, self.fabric, 4))
        elif self.cut.buttons:
            meshes.append(self._patch(chest - 0.11, 0.6, 0.09, 0.1, self.fabric, 5))
        elif self.collar in ("crew", "hood") and rng.random() < 0.35:
            ink = Material(texture=draw_texture(rng, pick(rng, ("poster", "picture"))), tile=0.2)
            meshes.append(self._patch(chest - 0.13, 0, 0.18, rng.uniform(0.06, 0.18), ink, 8))
        return meshes

    def _patch(
        self, z: float, azimuth: float, width: float, height: float, material: Material, size: int
    ) -> Mesh:
        """A button, pocket or print that stands just clear of the folds."""
        steps = np.linspace(-0.5, 0.5, size)
        grid = self.hull.surface(
            z + height * steps[:, None], azimuth + width / 0.125 * steps, 0.8 * _FOLD_DEPTH
        )
        return panel(self.wearer.follow_trunk(grid), material, 0.85)
