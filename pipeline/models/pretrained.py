"""The encoders' published weights."""

from __future__ import annotations

import os
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from blender_gen.errors import Refusal
from pipeline.models.dinov2 import DinoV2
from pipeline.models.resnet import ResNet18

WEIGHTS_FILE = "model.safetensors"
PUBLISHED = {
    DinoV2: ("facebook/dinov2-small", "Apache-2.0"),
    ResNet18: ("timm/resnet18.tv_in1k", "BSD-3-Clause"),
}


def fetch_weights(repository: str) -> Path:
    """From the folder in FATHOM_WEIGHTS if that is set, else from the hub through its cache."""
    if folder := os.environ.get("FATHOM_WEIGHTS"):
        return Path(folder, repository, WEIGHTS_FILE)
    if isinstance(cached := try_to_load_from_cache(repository, WEIGHTS_FILE), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(repository, WEIGHTS_FILE))
    except Exception as error:  # the hub's errors share no base class with its HTTP library's
        raise Refusal(
            f"{repository}: the model hub is out of reach ({type(error).__name__}); to work "
            f"offline, set FATHOM_WEIGHTS to a folder that holds {repository}/{WEIGHTS_FILE}"
        ) from None


def load_pretrained(encoder: nn.Module) -> str:
    """Fill the encoder with its published weights, and return their licence."""
    assert isinstance(encoder, DinoV2 | ResNet18), "a searched network has no published weights"
    repository, licence = PUBLISHED[type(encoder)]
    path = fetch_weights(repository)
    try:
        encoder.load_state_dict(encoder.adapt(load_file(path)))
    except (OSError, SafetensorError, RuntimeError, KeyError):
        raise Refusal(
            f"{path}: is missing or is not the weights of {repository}; download them again, "
            "or set FATHOM_WEIGHTS to a folder that holds them"
        ) from None
    return f"{repository}: {licence}"
