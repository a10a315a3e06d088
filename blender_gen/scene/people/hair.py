"""Hair styles: locks of strands combed over the skull, above a cap that hides the scalp."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Array, Colour, Material, Mesh, Strands, triple
from blender_gen.scene.people.cloth import Wearer
from blender_gen.scene.people.hull import Hull
from blender_gen.scene.people.kit import direction
from blender_gen.scene.people.scalp import Skull, angles, hairline
from blender_gen.scene.people.skeleton import ramp
from blender_gen.scene.people.spec import PersonSpec
from blender_gen.scene.shapes import ellipsoid, sheet, unit

UNDER_HAT = 0.009  # the most that hair stands off the skull under a hat
_DARK = ((0.008, 0.007, 0.007), (0.014, 0.01, 0.008), (0.03, 0.017, 0.01))
_FAIR = ((0.07, 0.035, 0.016), (0.14, 0.075, 0.03), (0.42, 0.28, 0.12), (0.25, 0.07, 0.02))
_STRANDS_A_LOCK = 8


def draw_hair_colour(rng: Generator, spec: PersonSpec) -> Colour:
    colour = np.array(pick(rng, _FAIR if rng.random() < 0.8 - 1.3 * spec.skin_tone else _DARK))
    greyed = ramp(spec.age_years + rng.normal(0, 9), 48, 85) ** 2
    return triple(colour + greyed * (np.array([0.45, 0.44, 0.42]) - colour))


@dataclass(frozen=True, eq=False)
class Barber:
    """Locks are (locks, points, 3) guide curves on the posed body."""

    wearer: Wearer
    skull: Skull
    shoulders: Hull
    material: Material

    def style(self) -> tuple[list[Mesh], list[Strands]]:
        rng, name = self.wearer.rng, self.wearer.spec.hair
        if name == "bald":
            return [], []
        if name == "buzz":
            bristles = self._cropped(3500, 0.012, 0.003, (0, -1, -1))[:, ::3]
            return [], [Strands(bristles, 0.0006, self.material)]
        if name in ("short", "side part"):
            comb = (
                (pick(rng, (-1, 1)), rng.uniform(0, 1.2), 0) if name == "side part" else (0, -1, 0)
            )
            length = rng.uniform(0.05, 0.08) if name == "side part" else rng.uniform(0.02, 0.045)
            locks = self._cropped(420, length, rng.uniform(0.01, 0.024), comb)
            return [self._cap(0.005)], self._strands(locks, 0.004)
        if name in ("curly", "afro"):
            depth = rng.uniform(0.03, 0.06) if name == "afro" else rng.uniform(0.01, 0.022)
            return [self._cap(depth)], self._strands(self._curls(depth), 0.003, 0.0006)
        if name in ("bob", "long"):
            fall = rng.uniform(0.06, 0.12) if name == "bob" else rng.uniform(0.18, 0.4)
            fringe = self._strands(self._fringe(), 0.003) if rng.random() < 0.3 else []
            return [self._cap(0.004)], self._strands(self._loose(fall), 0.004, 0.001) + fringe
        return self._tied(name)

    def _roots(self, finest: int) -> tuple[Array, Array]:
        """(locks, 1) polar angles and azimuths, spread evenly inside the hairline."""
        count = round(1.8 * finest * max(self.wearer.detail, 0.08))
        number = np.arange(count) + self.wearer.rng.random(count)
        polar = np.arccos(1 - 1.7 * number / count)
        spiral = np.arange(count) * np.pi * (3 - 5**0.5) + self.wearer.rng.normal(0, 0.04, count)
        azimuth = spiral % (2 * np.pi) - np.pi
        inside = polar < hairline(self.wearer.spec, azimuth) - 0.03
        return polar[inside, None], azimuth[inside, None]

    def _on_head(self, polar: Array, azimuth: Array, lift: Array) -> Array:
        if self.wearer.spec.outfit.hat:
            lift = np.minimum(lift, UNDER_HAT / 2 + 0.02 * ramp(polar, 1.6, 2))
        return self.wearer.skeleton.carry("head", self.skull.surface(polar, azimuth, lift))

    def _cap(self, depth: float) -> Mesh:
        azimuth = self.wearer.around(40)
        share = np.linspace(1, 0, self.wearer.count(14))[:, None]
        polar = share * (hairline(self.wearer.spec, azimuth) - 0.04)
        lift = (depth + 0.003) * np.sqrt(ramp(share, 1, 0.65)) - 0.001
        dull = replace(self.material, roughness=0.85)
        mesh = sheet(self._on_head(polar, azimuth, lift), dull)
        return replace(mesh, colours=np.full(mesh.vertices.shape, 0.6))

    def _cropped(self, locks: int, length: float, volume: float, comb: tuple[float, ...]) -> Array:
        """Combed one way on top, and shorter and downwards at the sides."""
        rng = self.wearer.rng
        polar, azimuth = self._roots(locks)
        root, top = direction(polar, azimuth), ramp(polar, 1.45, 0.85)[..., None]
        flow = top * comb + (1 - top) * (0, 0.5, -1) + rng.normal(0, 0.22, root.shape)
        flow = unit(flow - root * (flow * root).sum(-1, keepdims=True))
        along = np.linspace(0, 1, 4)[:, None]
        polar, azimuth = angles(root + flow * along * length / 0.09 * (0.35 + 0.65 * top))
        polar = np.minimum(polar, hairline(self.wearer.spec, azimuth) + 0.15)
        lift = volume * (0.35 + 0.65 * top) * rng.uniform(0.5, 1, top.shape) * np.sin(2 * along)
        return self._on_head(polar, azimuth, lift[..., 0] + 0.002)

    def _curls(self, depth: float) -> Array:
        rng = self.wearer.rng
        polar, azimuth = self._roots(380)
        height = depth * np.sqrt(ramp(polar / hairline(self.wearer.spec, azimuth), 1.02, 0.65))
        along = np.linspace(0, 1, 6)
        turn = rng.uniform(0, 6.3, polar.shape) + 8 * along
        size = rng.uniform(0.03, 0.09, polar.shape)
        lift = height + along * rng.uniform(0.004, 0.018, polar.shape)
        swing = size * np.cos(turn) / np.maximum(np.sin(polar), 0.2)
        return self._on_head(polar + size * np.sin(turn), azimuth + swing, lift)

    def _loose(self, fall: float) -> Array:
        """Parted, swept round the face, and hanging `fall` metres below the ears."""
        rng = self.wearer.rng
        polar, azimuth = self._roots(330)
        parting = pick(rng, (0, 0, -0.3, 0.3))
        side = np.where(direction(polar, azimuth)[..., 0] > parting * (np.abs(azimuth) < 2), 1, -1)
        end = side * np.interp(side * azimuth, (0, np.pi), (1.15, np.pi))
        end += rng.normal(0, 0.05, end.shape)
        along = np.linspace(0, 1, 7)
        sweep = azimuth + (end - azimuth) * (1 - (1 - along) ** 2)
        descent = polar + (np.maximum(polar + 0.1, 1.72) - polar) * along**1.3
        layer = (
            rng.uniform(0.012, 0.028) * (1.15 - polar / 2.3) * rng.uniform(0.7, 1.1, polar.shape)
        )
        crown = self._on_head(descent, sweep, 0.002 + layer * np.sqrt(along) + 0.008 * along)
        in_front = np.abs(end) < pick(rng, (0, 1.7, 2.0))
        lengths = (fall - 0.09 * (descent[:, -1:] - 1.72)) * rng.uniform(0.8, 1.05, polar.shape)
        hanging = self._hang(crown[:, -1], lengths, in_front)
        wave = pick(rng, (0.002, 0.004, 0.009)) * np.sin(hanging[..., 2:] * 55 + 3 * end[..., None])
        return np.concatenate([crown, hanging + wave * (1, 0.6, 0)], axis=1)

    def _fringe(self) -> Array:
        """Over the forehead, ending above the brows."""
        rng, along = self.wearer.rng, np.linspace(0, 1, 5)
        azimuth = np.linspace(-0.9, 0.9, self.wearer.count(45))[:, None]
        polar = 0.5 + along * rng.uniform(0.78, 0.92, azimuth.shape)
        sweep = azimuth + rng.uniform(-0.3, 0.3) * along**2
        return self._on_head(polar, sweep, 0.008 + 0.011 * np.sin(np.pi * along))

    def _hang(self, starts: Array, lengths: Array, in_front: Array, points: int = 6) -> Array:
        """Curves falling from (locks, 3) starts, over the chest or the back."""
        skeleton = self.wearer.skeleton
        drop = (lengths * np.linspace(0, 1, points + 1)[1:])[..., None]
        down = np.array([0, 0, -1])
        lean = (skeleton.turn("head") @ down - down) * np.minimum(drop, 0.08)
        rest = skeleton.to_rest("spine_03", starts[:, None] + drop * down + lean)
        clearance = self.wearer.rng.uniform(0.008, 0.022, lengths.shape)
        front, back = self.shoulders.raised(0.015).depth_range(rest)
        push = np.where(in_front, rest[..., 1] - front, back - rest[..., 1]) + clearance
        over_body = (front < back) & (rest[..., 2] < self.shoulders.levels[-1])
        push = np.maximum.accumulate(np.maximum(push, 0) * over_body, axis=1)
        for _ in range(2):  # start to swing out before reaching the shoulder
            push[:, :-1] = np.maximum(push[:, :-1], 0.55 * push[:, 1:])
        rest[..., 1] += np.where(in_front, -push, push)
        return skeleton.carry("spine_03", rest)

    def _tied(self, name: str) -> tuple[list[Mesh], list[Strands]]:
        rng = self.wearer.rng
        low = name == "braids" or self.wearer.spec.outfit.hat
        polar = np.array(2.05 if low else rng.uniform(0.6 if name == "bun" else 1.2, 1.8))
        ties = np.array(pick(rng, ([np.pi], [-2.2, 2.2])) if name == "braids" else [np.pi])
        meshes, strands = [self._cap(0.004)], self._strands(self._drawn_back(polar, ties), 0.003)
        for knot in self._on_head(polar + 0 * ties, ties, np.full(len(ties), 0.022)):
            size = rng.uniform(0.032, 0.045) if name == "bun" else 0.018
            meshes.append(ellipsoid(knot, (size,) * 3, self.material))
            locks = self._wound(knot, size) if name == "bun" else self._tail(knot, name == "braids")
            strands += self._strands(locks, 0.003)
        return meshes, strands

    def _drawn_back(self, tie_polar: Array, ties: Array) -> Array:
        polar, azimuth = self._roots(230)
        root = direction(polar, azimuth)
        tie = direction(tie_polar, np.where(azimuth < 0, ties[0], ties[-1]))
        along = np.linspace(0, 1, 8)[:, None]
        arch = (
            np.sin(np.pi * along)
            * ramp(root[..., 1:2], 0.2, -0.6)
            * (root * (0.5, 0, 0) + (0, 0, 0.35))
        )
        lift = self.wearer.rng.uniform(0.006, 0.011, polar.shape) * along[:, 0] ** 0.3
        return self._on_head(*angles(root + along * (tie - root) + arch), lift + 0.001)

    def _wound(self, knot: Array, size: float) -> Array:
        polar, azimuth = self._roots(70)
        turn = direction(1.3 * polar + np.linspace(0, 0.4, 8), azimuth + np.linspace(0, 3.5, 8))
        return knot + turn[..., [0, 2, 1]] * (size + 0.003)

    def _tail(self, knot: Array, plaited: bool) -> Array:
        rng, points = self.wearer.rng, 18 if plaited else 8
        count = self.wearer.count(36 if plaited else 70)
        length = np.array([[rng.uniform(0.18, 0.36)]])
        spine = np.vstack([knot, self._hang(knot[None], length, np.array(False), points - 1)[0]])
        along = np.linspace(0, 1, points)[:, None]
        spine = spine + np.sqrt(along) * self.wearer.skeleton.turn("spine_03")[:, 1] * 0.02
        scatter = rng.normal(0, 1, (count, 1, 3)).clip(-1.7, 1.7)
        if not plaited:
            return spine + scatter * (0.006 + 0.011 * np.sin(2.6 * along**0.7))
        turn = 17 * along[:, 0] + 2 * np.pi / 3 * np.arange(count)[:, None]
        weave = np.stack([np.sin(turn), 0.5 * np.sin(2 * turn), 0 * turn], axis=-1)
        return spine + (0.013 * weave + 0.003 * scatter) * (1 - 0.5 * along)

    def _strands(self, locks: Array, spread: float, radius: float = 0.0008) -> list[Strands]:
        """Strands scattered round each lock, in two shades, with a few that stray."""
        rng, sparse = self.wearer.rng, max(self.wearer.detail, 0.08) ** -0.7
        points = locks.repeat(_STRANDS_A_LOCK, axis=0)
        along = np.linspace(0, 1, points.shape[1])[:, None]
        root, tip = rng.normal(0, spread, (2, len(points), 1, 3)).clip(-2 * spread, 2 * spread)
        strays = 0 if self.wearer.spec.outfit.hat else 0.025
        stray = np.where(rng.random((len(points), 1, 1)) < strays, 3.0, 0.8)
        points = points + 0.7 * root * (1 - along) + stray * tip * along
        light = (rng.random(len(locks)) < 0.35).repeat(_STRANDS_A_LOCK)
        highlight = replace(self.material, colour=triple(1.5 * np.array(self.material.colour)))
        shades = ((points[~light], self.material), (points[light], highlight))
        return [Strands(part, radius * sparse, shade) for part, shade in shades if len(part)]
