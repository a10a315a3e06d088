"""`python -m pipeline.bundle MODEL`: makes a trained model the package's own `portrait`."""

from __future__ import annotations

import argparse
import shutil
import sys
from pathlib import Path

import torch

from blender_gen.errors import Refusal
from pipeline.data.rendered import RENDERED
from pipeline.models.dinov2 import DinoV2
from pipeline.models.pretrained import load_pretrained
from pipeline.models.saved import BUNDLED, load_model, save_model

TRAINED_ON = "Rendered pairs and rendered clips alone: no photograph, and no real depth label."


def bundle(trained: Path, folder: Path) -> None:
    """In fp16 and without the encoder, which loading takes from the model hub."""
    model, published = load_model(trained), DinoV2()
    pretrained = load_pretrained(published)
    frozen = map(torch.equal, model.encoder.parameters(), published.parameters())
    if not (isinstance(model.encoder, DinoV2) and all(frozen)):
        raise Refusal(f"{trained}: its encoder is not the published DINOv2; set encoder_lr to 0")
    sources = set(model.card.licences) - {pretrained}
    if outside := sorted(source for source in sources if not source.startswith(RENDERED)):
        raise Refusal(f"{trained}: learnt from {outside[0]}; train it on renders alone")
    changes = {"published_encoder": True, "trained_on": TRAINED_ON}
    model.card = model.card.model_copy(update=changes)
    shutil.rmtree(folder, ignore_errors=True)
    save_model(model.half(), folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m pipeline.bundle")
    parser.add_argument("model", type=Path)
    try:
        bundle(parser.parse_args().model, BUNDLED)
    except Refusal as refusal:
        sys.exit(f"error: {refusal}")
