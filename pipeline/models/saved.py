"""A model as a folder: safetensors weights and a JSON card. No pickle is ever loaded."""

from __future__ import annotations

import json
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from blender_gen.errors import Refusal
from pipeline.models.card import CARD, FORMAT, Card
from pipeline.models.depth import DepthModel
from pipeline.runtime.files import write_json
from pipeline.runtime.settings import parse

BUNDLED = Path(__file__).parent / "portrait"


def save_model(model: DepthModel, folder: Path) -> None:
    """One file a part, so that DVC stores a frozen encoder once for all the models."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, part in _stored_parts(model):
        save_weights(part, folder / f"{name}.safetensors")
    preprocessing = {
        "input": "upright sRGB in 0..1, resized to the area of architecture.size",
        "mean": model.encoder.mean,
        "std": model.encoder.std,
        "canonical_focal_px": model.card.architecture.canonical_focal,
    }
    write_json(folder / CARD, {**model.card.model_dump(), "preprocessing": preprocessing})


def _stored_parts(model: DepthModel) -> list[tuple[str, torch.nn.Module]]:
    left_out = model.encoder if model.card.published_encoder else None
    return [(name, part) for name, part in model.named_children() if part is not left_out]


def _found(folder: Path) -> Path:
    """`portrait` names the package's own model, unless the user has a model of that name."""
    return BUNDLED if folder == Path(BUNDLED.name) and not (folder / CARD).exists() else folder


def read_card(folder: Path) -> Card:
    path = _found(folder) / CARD
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > FORMAT:
            raise Refusal(f"{path}: was written by a later Fathom; upgrade to read it")
    except (OSError, ValueError, KeyError, TypeError):
        remedy = "train one with `dvc repro`, or name another with --model"
        raise Refusal(f"{folder}: is not a model, having no valid {CARD}; {remedy}") from None
    fields.pop("preprocessing", None)  # for other programs; here it follows from the architecture
    return parse(Card, fields, file=str(path))


def load_model(folder: Path) -> DepthModel:
    card = read_card(folder)
    with torch.random.fork_rng(devices=[]):  # the random start, soon replaced, leaves no trace
        model = DepthModel(card)
    for name, part in _stored_parts(model):
        load_weights(part, _found(folder) / f"{name}.safetensors")
    if card.published_encoder:
        from pipeline.models.pretrained import load_pretrained  # the hub's client loads slowly

        load_pretrained(model.encoder)
    return model.float().eval()


def save_weights(network: torch.nn.Module, path: Path) -> None:
    weights = {key: value.cpu().contiguous() for key, value in network.state_dict().items()}
    path.write_bytes(save(weights))  # `save_file` would make it readable by its owner alone


def load_weights(network: torch.nn.Module, path: Path) -> None:
    try:
        weights = {key: value.clone() for key, value in load_file(path).items()}
        network.load_state_dict(weights, assign=True)
    except (OSError, SafetensorError, RuntimeError):
        raise Refusal(f"{path}: is missing, damaged or not this model's; restore it") from None
