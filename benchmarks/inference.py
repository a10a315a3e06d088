"""Pictures a second through the network alone, one at a time, at 640×192.

Ours is the file that `fathom export` makes of the small model, in ONNX Runtime. The baseline is the
paper's ResNet-18 network in torch. Both may use every core.
"""

from __future__ import annotations

import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch

from pipeline.inference.export import export_model
from pipeline.inference.exported import graph_inputs
from pipeline.inference.onnx_graph import open_session
from pipeline.models.card import Architecture, Card
from pipeline.models.depth import DepthModel
from pipeline.models.saved import load_model, read_card, save_model
from pipeline.search.space import bundled_file, read_layout

SIZE = (640, 192)
SMALL = Path("models/small")
RUNS = 50


def run() -> dict[str, Any]:
    picture = np.random.default_rng(0).integers(0, 256, (SIZE[1], SIZE[0], 3), np.uint8)
    with tempfile.TemporaryDirectory() as scratch:
        origin = write_small_model(Path(scratch, "small"))
        ours, int8 = (_exported_rate(Path(scratch), picture, int8) for int8 in (False, True))
    network, pixels = resnet_network(), torch.from_numpy(picture).permute(2, 0, 1)[None] / 255
    with torch.no_grad():
        baseline = _rate(lambda: network(pixels.contiguous()))
    return {**rates(ours, baseline), "int8": round(int8, 1), "model": origin}


def rates(ours: float, baseline: float) -> dict[str, Any]:
    figures = {"ours": ours, "baseline": baseline, "ratio": ours / baseline}
    return {"unit": "pictures a second", **{key: round(value, 2) for key, value in figures.items()}}


def write_small_model(folder: Path) -> str:
    """The project's, else the search's untrained starting point; set to work at SIZE."""
    torch.manual_seed(0)
    architecture = Architecture(encoder="searched", size=SIZE)
    if SMALL.exists():
        model = load_model(SMALL)
        architecture = read_card(SMALL).architecture.model_copy(update={"size": SIZE})
        model.card = model.card.model_copy(update={"architecture": architecture})
    else:
        layout = read_layout(bundled_file("compact"))
        model = DepthModel(Card(architecture=architecture, layout=layout))
    save_model(model, folder)
    return SMALL.as_posix() if SMALL.exists() else "compact, untrained"


def resnet_network() -> DepthModel:
    torch.manual_seed(0)
    return DepthModel(Card(architecture=Architecture(encoder="resnet18", size=SIZE))).eval()


def _exported_rate(folder: Path, picture: np.ndarray, int8: bool) -> float:
    file = folder / f"{int8}.onnx"
    export_model(folder / "small", file, SIZE, int8, [picture])
    session, inputs = open_session(file), graph_inputs(picture, None, SIZE)
    return _rate(lambda: session.run(None, inputs))


def _rate(call: Callable[[], object]) -> float:
    return 1 / median(timeit.repeat(call, number=1, repeat=RUNS))
