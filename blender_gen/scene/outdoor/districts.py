"""The kinds of street, and the cross-sections drawn for them. Sizes are in metres."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import Range, pick, pick_weighted
from blender_gen.scene.description import Array

PARKING_WIDTHS = {"none": 0.0, "parallel": 2.1, "angled": 5.0}


@dataclass(frozen=True)
class District:
    share: float
    lanes: tuple[int, ...]  # counts to choose from
    lane_width: Range
    uses: dict[str, float]  # of the land beside the road
    parking: float = 0.0  # this and the rest are chances, for the road or for each of its sides
    trees: float = 0.0
    verge: float = 0.0
    median: float = 0.0
    markings: float = 1.0
    junctions: float = 0.0
    urban: bool = True


DISTRICTS = {
    "city": District(
        0.2, (1, 2, 2, 2, 3), (2.6, 3.3),
        {"terraces": 10, "halls": 1, "square": 1.2, "park": 0.7, "houses": 1},
        parking=0.75, trees=0.3, verge=0.05, markings=0.45, junctions=0.7,
    ),
    "suburb": District(
        0.27, (1, 2, 2, 2), (2.5, 3.2),
        {"houses": 10, "terraces": 1.5, "park": 1.5, "thicket": 1.5, "car park": 0.5},
        parking=0.5, trees=0.25, verge=0.2, markings=0.25, junctions=0.6,
    ),
    "avenue": District(
        0.17, (2, 2, 3, 4, 4), (3.0, 3.5),
        {"terraces": 3, "houses": 2, "halls": 2, "park": 3, "thicket": 2, "square": 1, "wood": 1},
        parking=0.35, trees=0.8, verge=0.7, median=0.6, junctions=0.6,
    ),
    "business park": District(
        0.08, (2, 2, 3), (3.0, 3.7),
        {"halls": 4, "car park": 3, "park": 1, "thicket": 1, "square": 1, "field": 1},
        parking=0.35, trees=0.4, verge=0.5, markings=0.7, junctions=0.6,
    ),
    "country road": District(
        0.12, (2,), (2.6, 3.6), {"field": 5, "thicket": 3, "wood": 2, "park": 1.5, "houses": 1},
        trees=0.35, markings=0.85, junctions=0.2, urban=False,
    ),
    "forest road": District(
        0.07, (1, 2, 2, 2), (2.7, 3.5), {"wood": 6, "thicket": 2}, markings=0.75, urban=False
    ),
    "motorway": District(
        0.09, (4, 4, 6), (3.4, 3.75), {"wood": 3, "thicket": 4, "field": 2},
        median=1.0, urban=False,
    ),
}  # fmt: skip


@dataclass(frozen=True)
class Side:
    """One side of a road: parking inside the kerb, then a verge and a pavement outside it."""

    parking: str
    kerb: float  # height
    verge: float
    pavement: float
    tree_spacing: float  # 0 for none
    guard_rail: bool
    bank: float  # how far the land behind rises
    uses: dict[str, float]  # of that land, with their weights

    @property
    def width(self) -> float:
        return self.verge + self.pavement

    @property
    def profile(self) -> tuple[Array, Array]:
        """Offsets from the kerb and heights of the land behind the pavement."""
        offsets = self.width + np.array([0, 1, 3, 7, 11, 16])
        return offsets, self.bank * np.array([0, 0.05, 0.45, 1, 1, 0]) + np.linspace(
            self.kerb, -0.08, 6
        )


@dataclass(frozen=True)
class Section:
    """A road from kerb to kerb. Offsets are to the left of its middle; traffic keeps right."""

    lanes: Array  # offsets of the lanes' middles, rising
    lane_width: float
    median: float
    marked: bool
    left: Side
    right: Side

    @property
    def half_width(self) -> float:
        """Of the lanes and the median."""
        return float(self.lanes[-1] + self.lane_width / 2)

    def side(self, sign: int) -> Side:
        return self.left if sign > 0 else self.right

    def kerb(self, sign: int) -> float:
        """The offset of the left (1) or right (-1) kerb."""
        return sign * (self.half_width + 0.3 + PARKING_WIDTHS[self.side(sign).parking])


def draw_district(rng: Generator) -> str:
    return pick_weighted(rng, {name: district.share for name, district in DISTRICTS.items()})


def draw_section(rng: Generator, district: District) -> Section:
    count = pick(rng, district.lanes)
    width = rng.uniform(*district.lane_width) + (0.6 if count == 1 else 0)
    median = rng.uniform(1.5, 5) if count >= 4 and rng.random() < district.median else 0.0
    lanes = (np.arange(count) - (count - 1) / 2) * width
    return Section(
        lanes + np.sign(lanes) * median / 2,
        width,
        median,
        count > 2 or (count == 2 and rng.random() < district.markings),
        _draw_side(rng, district),
        _draw_side(rng, district),
    )


def _draw_side(rng: Generator, district: District) -> Side:
    spacing = rng.uniform(7, 20) if rng.random() < district.trees else 0.0
    if not district.urban:
        cycle_path = 2.2 if rng.random() < 0.2 else 0.0
        railed = rng.random() < 0.25 + 0.6 * district.median
        bank = rng.uniform(0.5, 4) if rng.random() < 0.35 else 0.0
        return Side(
            "none", 0.02, rng.uniform(1.5, 4), cycle_path, spacing, railed, bank, district.uses
        )
    parking = pick_weighted(rng, {"parallel": 6, "angled": 1})
    return Side(
        parking if rng.random() < district.parking else "none",
        rng.uniform(0.04, 0.14),
        rng.uniform(1.2, 4) if rng.random() < district.verge else 0.0,
        rng.uniform(1.3, 3.2) + (0.8 if spacing else 0),
        spacing,
        guard_rail=False,
        bank=0.0,
        uses=district.uses,
    )
