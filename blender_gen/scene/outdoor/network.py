"""The camera's road, and the side streets that meet it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import pick
from blender_gen.scene.outdoor import carriageway
from blender_gen.scene.outdoor.districts import District, Section, draw_section
from blender_gen.scene.outdoor.path import STEP, Path, corner
from blender_gen.scene.outdoor.roadside import line_corner, line_road
from blender_gen.scene.outdoor.worksite import Worksite

BEHIND = 16.0  # metres of road behind the camera's start, for shadows and wide lenses
AHEAD = 150.0  # beyond its end
_SIDE_STREET = 60.0


@dataclass(frozen=True)
class Junction:
    along: float
    signs: tuple[int, ...]  # where streets branch off: 1 for left, -1 for right
    section: Section  # of the crossing street, which runs from right to left
    street: Path
    mouth: float  # half the length of the gap in the kerbs
    ends_road: bool


def draw_road(rng: Generator, length: float, fast: bool) -> Path:
    """A road that passes the origin towards +y: straight, sweeping, or with a bend in it."""
    along = np.arange(0, length, STEP)
    curvature = np.full(len(along), rng.normal(0, 1 / 700) * (rng.random() < 0.6))
    if not fast and rng.random() < 0.4:
        radius, turn = np.exp(rng.uniform(np.log(45), np.log(250))), rng.uniform(0.15, 1.1)
        start = rng.uniform(0, 80)
        curvature[(along > start) & (along < start + radius * turn)] = pick(rng, (-1, 1)) / radius
    headings = (curvature.cumsum() * STEP).clip(-1.4, 1.4)
    road = Path.from_headings((0, 0), np.pi / 2 + headings - np.interp(BEHIND, along, headings))
    return replace(road, xy=road.xy - road.at(BEHIND)[:2])


def lay_network(
    site: Worksite, district: District, road: Path, section: Section, driven: float
) -> Path:
    """Build every road with its sides. Returns the camera's road, which may end at a junction."""
    junction = None
    if site.rng.random() < district.junctions:
        junction = _draw_junction(site, district, road, section, driven)
        if junction.ends_road:
            road = road.part(0, junction.along)
        _reserve_branches(site, junction)
    _reserve(site, road, section)
    carriageway.surface_road(site, road, section)
    carriageway.wear_road(site, road, section)
    stretches = [(0.0, road.length)]
    if junction:
        stretches = [(0.0, junction.along - junction.mouth)]
        stretches += [] if junction.ends_road else [(junction.along + junction.mouth, road.length)]
        _lay_junction(site, road, section, junction, stretches)
    for start, end in stretches:
        _divide(site, road.part(start, end), section)
    for sign in (1, -1):
        for start, end in stretches if junction and sign in junction.signs else [(0, road.length)]:
            line_road(site, _kerb(road, section, sign, start, end), section.side(sign))
    return road


def _reserve(site: Worksite, road: Path, section: Section) -> None:
    left, right = section.kerb(1), section.kerb(-1)
    site.reserve(road.at(road.distances, (left + right) / 2, (left - right) / 2))


def _divide(site: Worksite, road: Path, section: Section) -> None:
    if section.marked:
        carriageway.mark_road(site, road, section)
    if site.urban and len(section.lanes) > 1 and site.rng.random() < 0.08:
        carriageway.lay_tramway(site, road, section)
    if section.median:
        carriageway.lay_median(site, road, section.median)


def _kerb(road: Path, section: Section, sign: int, start: float, end: float) -> Path:
    """The left or right kerb, running so that the road lies to its right."""
    first, last = (start, end)[::sign]
    return road.part(first, last, section.kerb(sign))


def _draw_junction(
    site: Worksite, district: District, road: Path, section: Section, driven: float
) -> Junction:
    rng = site.rng
    crossing = draw_section(rng, replace(district, lanes=(2,)))
    widest = max(
        side.width for side in (section.left, section.right, crossing.left, crossing.right)
    )
    mouth = max(crossing.kerb(1), -crossing.kerb(-1)) + widest + 1
    along = max(BEHIND + rng.uniform(3, 70), mouth + 4)
    ends_road = rng.random() < 0.22 and along > BEHIND + driven + 10
    signs = (1, -1) if ends_road else pick(rng, ((1,), (-1,), (1, -1), (1, -1)))
    heading = float(road.heading(along)) + np.pi / 2 + rng.uniform(-0.12, 0.12)
    start = road.at(along)[:2] - _SIDE_STREET * np.array([np.cos(heading), np.sin(heading)])
    street = Path.straight(start, heading, 2 * _SIDE_STREET)
    return Junction(along, signs, crossing, street, mouth, ends_road)


def _branch(junction: Junction, sign: int, gap: float = 0.0) -> tuple[float, float]:
    """The stretch of the crossing street on one side of the road, from `gap` outwards."""
    return (_SIDE_STREET + gap, 2 * _SIDE_STREET) if sign > 0 else (0, _SIDE_STREET - gap)


def _reserve_branches(site: Worksite, junction: Junction) -> None:
    for sign in junction.signs:
        branch = junction.street.part(*_branch(junction, sign, junction.mouth / 2))
        _reserve(site, branch, junction.section)


def _lay_junction(
    site: Worksite,
    road: Path,
    section: Section,
    junction: Junction,
    stretches: list[tuple[float, float]],
) -> None:
    street, crossing = junction.street, junction.section
    for sign in junction.signs:
        gap = abs(section.kerb(sign)) + junction.mouth - min(crossing.kerb(1), -crossing.kerb(-1))
        carriageway.surface_road(site, street.part(*_branch(junction, sign)), crossing, -0.012)
        apron = road.part(
            junction.along - junction.mouth, min(junction.along + junction.mouth, road.length)
        )
        site.lay(
            apron.ribbon(np.linspace(0, sign * (gap + 1), 8)[::sign], -0.024, site.surfaces.road)
        )
        branch = _branch(junction, sign, gap)
        carriageway.add_traffic(site, street.part(*branch), crossing, crossing.lanes[0], 0)
        # The crossing street's left kerb is the one nearer the camera.
        for near, stretch in zip((1, -1), stretches, strict=False):
            main, minor = (
                _kerb(road, section, sign, *stretch),
                _kerb(street, crossing, near, *branch),
            )
            line_road(site, minor, crossing.side(near))
            line_corner(site, corner(*(main, minor)[:: sign * near]), section.side(sign))
    if junction.ends_road:
        line_road(site, _kerb(street, crossing, -1, 0, street.length), crossing.right)
    if section.marked and site.urban:
        carriageway.mark_crossing(site, road, section, junction.along - junction.mouth + 2)
