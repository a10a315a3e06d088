"""The kinds of room, and what each is likely to hold. Numbers beside names are relative odds."""

from __future__ import annotations

from dataclasses import dataclass

from blender_gen.scene.chance import Range
from blender_gen.scene.indoor import clutter, furniture, hangings, seating, structure
from blender_gen.scene.indoor.decor import Builder


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    floors: tuple[str, ...]
    along_walls: dict[Builder, float]
    in_the_open: dict[Builder, float]
    on_walls: dict[Builder, float]
    ceiling: Range = (2.4, 2.9)
    beyond: Range = (0.1, 3.5)  # metres from the farthest person to the far wall
    beside: Range = (0.15, 2.5)  # and from the people and the camera to a side wall
    door_spacing: float = 5.0
    rows: Builder | None = None  # a piece that is set out in a grid


_ODDS_AND_ENDS: dict[Builder, float] = {
    clutter.cartons: 0.6,
    clutter.waste_bin: 0.5,
    clutter.bag: 0.5,
    furniture.house_plant: 0.8,
    seating.chair: 0.8,
}
_ANY_WALL = {
    **_ODDS_AND_ENDS,
    structure.pier: 0.9,
    structure.roof_slope: 0.35,
    hangings.radiator: 0.7,
}
_FITTINGS: dict[Builder, float] = {hangings.switch: 1.5, hangings.clock: 0.4, hangings.coats: 0.5}
_HOME = {**_FITTINGS, hangings.picture: 4, hangings.poster: 1, hangings.wall_shelf: 2}
_WORK = {
    **_FITTINGS,
    hangings.whiteboard: 2.5,
    hangings.notice_board: 1.5,
    hangings.poster: 2.5,
    hangings.picture: 1,
    hangings.wall_screen: 0.7,
    hangings.wall_shelf: 1,
    hangings.pipe: 0.5,
}
_HARD, _SOFT = ("tiles", "concrete", "planks", "marble"), ("carpet", "planks", "planks")
_PUBLIC_CEILING = (2.7, 3.8)

KINDS = {
    Kind(
        "office",
        ("carpet", "carpet", *_HARD),
        {
            **_ANY_WALL,
            furniture.desk: 4,
            furniture.shelves: 4,
            furniture.wardrobe: 2,
            furniture.sideboard: 2,
            furniture.appliance: 0.4,
        },
        {
            **_ODDS_AND_ENDS,
            furniture.desk: 5,
            seating.office_chair: 2,
            structure.divider: 0.6,
            furniture.side_table: 1,
        },
        _WORK,
        ceiling=(2.5, 3.3),
    ): 3.5,
    Kind(
        "meeting room",
        _SOFT,
        {
            **_ANY_WALL,
            furniture.sideboard: 1.5,
            furniture.television: 0.5,
            furniture.easel: 1,
            furniture.shelves: 1,
        },
        {furniture.dining_set: 5, seating.office_chair: 2, seating.chair: 2, furniture.easel: 1},
        _WORK,
        ceiling=(2.5, 3.3),
    ): 1.5,
    Kind(
        "living room",
        _SOFT,
        {
            **_ANY_WALL,
            seating.sofa: 4,
            furniture.shelves: 3,
            furniture.television: 2,
            furniture.sideboard: 2,
            furniture.floor_lamp: 1.5,
            structure.stairs: 0.6,
        },
        {
            furniture.side_table: 3,
            seating.sofa: 3,
            furniture.dining_set: 1,
            furniture.house_plant: 1,
            furniture.floor_lamp: 0.2,
            hangings.pendant: 1,
        },
        _HOME,
    ): 3,
    Kind(
        "kitchen",
        ("tiles", "planks"),
        {
            **_ANY_WALL,
            furniture.kitchen_units: 9,
            furniture.counter: 3,
            furniture.appliance: 3,
            furniture.shelves: 1,
        },
        {
            furniture.dining_set: 3,
            furniture.counter: 2,
            seating.stool: 1.5,
            seating.chair: 1,
            hangings.pendant: 2,
        },
        _HOME,
        beyond=(0.7, 3.0),
    ): 1.7,
    Kind(
        "bedroom",
        _SOFT,
        {
            **_ANY_WALL,
            seating.bed: 6,
            furniture.wardrobe: 3,
            furniture.sideboard: 2,
            furniture.desk: 1,
            furniture.shelves: 1.5,
            furniture.clothes_rail: 1,
        },
        {**_ODDS_AND_ENDS, seating.bed: 2, furniture.side_table: 1, furniture.floor_lamp: 0.15},
        _HOME,
        beyond=(0.4, 3.0),
    ): 1.6,
    Kind(
        "cafe",
        _HARD,
        {
            **_ANY_WALL,
            furniture.counter: 3,
            furniture.shelves: 2,
            seating.bench: 2,
            seating.sofa: 1,
            furniture.round_table: 2,
        },
        {
            furniture.round_table: 3,
            furniture.dining_set: 2,
            hangings.pendant: 4,
            structure.pillar: 1,
            furniture.house_plant: 1,
            seating.stool: 1,
        },
        _HOME,
        _PUBLIC_CEILING,
        (1.5, 9),
        (0.6, 5),
        rows=furniture.round_table,
    ): 1.2,
    Kind(
        "corridor",
        ("carpet", *_HARD),
        {**_ANY_WALL, seating.bench: 1, furniture.wardrobe: 1, furniture.side_table: 0.5},
        {clutter.cartons: 1, clutter.bag: 1, hangings.pendant: 1},
        _WORK,
        beyond=(2, 16),
        beside=(0.2, 1.0),
        door_spacing=3.0,
    ): 1.2,
    Kind(
        "classroom",
        _HARD,
        {
            **_ANY_WALL,
            furniture.shelves: 2,
            furniture.wardrobe: 2,
            furniture.sideboard: 2,
            furniture.desk: 1,
        },
        {furniture.school_desk: 4, seating.chair: 2, furniture.easel: 0.5, clutter.bag: 1},
        _WORK,
        _PUBLIC_CEILING,
        (0.5, 7),
        (0.8, 4),
        rows=furniture.school_desk,
    ): 1,
    Kind(
        "library",
        _SOFT,
        {furniture.shelves: 9, structure.pier: 1, furniture.desk: 1},
        {furniture.shelves: 3, furniture.dining_set: 2, structure.pillar: 1, seating.sofa: 1},
        _WORK,
        _PUBLIC_CEILING,
        (0.5, 8),
        (0.5, 4),
        rows=furniture.shelves,
    ): 0.7,
    Kind(
        "shop",
        _HARD,
        {
            furniture.shelves: 5,
            furniture.clothes_rail: 3,
            furniture.counter: 1,
            structure.pier: 1,
            clutter.cartons: 1,
        },
        {
            furniture.clothes_rail: 3,
            furniture.side_table: 3,
            furniture.shelves: 2,
            structure.pillar: 1,
            furniture.easel: 1,
        },
        _HOME,
        _PUBLIC_CEILING,
        (1, 8),
        (0.6, 4),
    ): 0.7,
    Kind(
        "hall",
        _HARD,
        {**_ANY_WALL, seating.bench: 2, seating.sofa: 1, structure.stairs: 2, furniture.counter: 1},
        {
            structure.pillar: 3,
            furniture.house_plant: 2,
            seating.bench: 2,
            seating.sofa: 1,
            furniture.easel: 1,
            structure.divider: 1,
        },
        _WORK,
        (3.2, 5.5),
        (3, 14),
        (1.5, 7),
        rows=structure.pillar,
    ): 0.7,
    Kind(
        "store room",
        ("concrete", "tiles"),
        {
            **_ANY_WALL,
            furniture.shelves: 5,
            clutter.cartons: 4,
            furniture.appliance: 1.5,
            furniture.wardrobe: 1,
            furniture.side_table: 2,
        },
        {
            **_ODDS_AND_ENDS,
            clutter.cartons: 3,
            furniture.side_table: 2,
            seating.stool: 1,
            furniture.easel: 0.5,
        },
        _WORK,
        beyond=(0.5, 2.5),
        beside=(0.4, 1.5),
    ): 0.7,
}
