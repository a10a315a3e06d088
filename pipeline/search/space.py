"""The search space: layout files, random layouts, and the mutations that lead between them."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, Literal

from ruamel.yaml import YAML

from pipeline.models.layout import MAX_SCALES, Block, Layout, Scale
from pipeline.runtime.files import atomic
from pipeline.runtime.settings import parse, read_params

Bundled = Literal["compact", "lidnas-n", "lidnas-k", "lidnas-s"]
Draft = dict[str, Any]  # a layout or a part of one, open to change

WIDTHS = (8, 16, 32, 48, 64, 80, 96, 112, 128, 160, 192)  # vector units work in 8s and 16s
STRIDES, KERNELS, LAYERS, EXPANSIONS = (1, 2, 4, 8), (1, 3, 5), (1, 2, 3), (1, 2, 3, 4, 5, 6, 7)
OPERATIONS = ("conv", "sepconv", "mbconv")
_LEAST = Block(kernel=1, width=WIDTHS[0])
SMALLEST = Layout(
    stride=8, stem_width=WIDTHS[0], scales=(Scale(encoder=(_LEAST,), decoder=(_LEAST,)),)
)
SHRINKING_TRIES = 300


def bundled_file(name: Bundled) -> Path:
    return Path(__file__).parent / "layouts" / f"{name}.yaml"


def read_layout(path: Path) -> Layout:
    return parse(Layout, read_params(path), file=str(path))


def write_layout(layout: Layout, path: Path) -> None:
    yaml = YAML(typ="safe", pure=True)
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    with atomic(path) as scratch:
        yaml.dump(layout.model_dump(mode="json", exclude_defaults=True), scratch)


def sample(rng: Random, fits: Callable[[Layout], bool] = lambda _: True) -> Layout:
    """A random layout that `fits`. Where draws keep missing, they grow ever smaller."""
    for attempt in range(SHRINKING_TRIES):
        if fits(layout := _draw(rng, room=min(1, 2 - 2 * attempt / SHRINKING_TRIES))):
            return layout
    return SMALLEST


def _draw(rng: Random, room: float) -> Layout:
    count = 1 + round(room * rng.triangular(0, MAX_SCALES - 1, MAX_SCALES - 1))
    size = room * rng.random()
    draft = {
        "stride": rng.choice(STRIDES),
        "stem_width": _draw_width(rng, 0, size),
        "position": rng.random() < 0.5,
        "context": rng.random() < 0.5,
        "scales": [_draw_scale(rng, level, size) for level in range(count)],
    }
    return Layout.model_validate(draft)


def _draw_width(rng: Random, level: int, size: float) -> int:
    """Coarser scales are wider, having fewer cells to pay for."""
    place = round(size * (2 + 2 * level) + rng.gauss(0, 0.7))
    return WIDTHS[min(max(place, 0), len(WIDTHS) - 1)]


def _draw_block(rng: Random, level: int, size: float) -> Draft:
    op = rng.choice(OPERATIONS)
    return {
        "op": op,
        "layers": rng.choices(LAYERS, (6, 2, 1))[0],
        "kernel": rng.choices(KERNELS, (1, 4, 1))[0],
        "expansion": rng.choice(EXPANSIONS) if op == "mbconv" else 1,
        "se": rng.random() < 0.15,
        "width": _draw_width(rng, level, size),
    }


def _draw_scale(rng: Random, level: int, size: float) -> Draft:
    def blocks() -> list[Draft]:
        return [_draw_block(rng, level, size) for _ in range(rng.choice((1, 1, 2)))]

    scale: Draft = {"encoder": blocks(), "decoder": blocks()}
    if level:
        scale |= {"down": _draw_block(rng, level, size), "up": _draw_block(rng, level - 1, size)}
    return scale


def mutate(layout: Layout, rng: Random) -> Layout:
    """A layout that differs by one change."""
    while True:
        draft = layout.model_dump(mode="json")
        rng.choices(list(_MUTATIONS), list(_MUTATIONS.values()))[0](draft, rng)
        if (child := Layout.model_validate(draft)) != layout:
            return child


def _neighbour(value: int, choices: tuple[int, ...], rng: Random) -> int:
    below, above = [c for c in choices if c < value], [c for c in choices if c > value]
    return rng.choice(below[-1:] + above[:1])


def _some_block(draft: Draft, rng: Random, heads: bool = True) -> Draft:
    blocks = [draft["scales"][0]["head"]] if heads else []  # the others are not shipped
    for scale in draft["scales"]:
        blocks += filter(None, (scale["down"], *scale["encoder"], *scale["decoder"], scale["up"]))
    return rng.choice(blocks)


def _change_width(draft: Draft, rng: Random) -> None:
    block = _some_block(draft, rng, heads=False)
    block["width"] = _neighbour(block["width"], WIDTHS, rng)


def _change_operation(draft: Draft, rng: Random) -> None:
    block, op = _some_block(draft, rng), rng.choice(OPERATIONS)
    block |= {"op": op, "expansion": rng.choice(EXPANSIONS) if op == "mbconv" else 1}


def _change_kernel(draft: Draft, rng: Random) -> None:
    block = _some_block(draft, rng)
    block["kernel"] = _neighbour(block["kernel"], KERNELS, rng)


def _change_layers(draft: Draft, rng: Random) -> None:
    block = _some_block(draft, rng)
    block["layers"] = _neighbour(block["layers"], LAYERS, rng)


def _toggle_excitation(draft: Draft, rng: Random) -> None:
    block = _some_block(draft, rng)
    block["se"] = not block["se"]


def _add_or_drop_block(draft: Draft, rng: Random) -> None:
    blocks = rng.choice(draft["scales"])[rng.choice(("encoder", "decoder"))]
    blocks[:] = blocks[1:] or blocks * 2


def _add_or_drop_scale(draft: Draft, rng: Random) -> None:
    scales = draft["scales"]
    count = _neighbour(len(scales), tuple(range(1, MAX_SCALES + 1)), rng)
    scales[:] = [*scales, _draw_scale(rng, len(scales), rng.random())][:count]


def _change_entry(draft: Draft, rng: Random) -> None:
    key = rng.choice(("stride", "stem_width", "position", "context"))
    if key == "stem_width" and draft["stride"] == 1:  # there is no stem
        return
    choices = {"stride": STRIDES, "stem_width": WIDTHS}.get(key)
    draft[key] = _neighbour(draft[key], choices, rng) if choices else not draft[key]


_MUTATIONS = {
    _change_width: 5,
    _change_operation: 2,
    _change_kernel: 2,
    _change_layers: 2,
    _toggle_excitation: 1,
    _add_or_drop_block: 2,
    _add_or_drop_scale: 1,
    _change_entry: 2,
}
