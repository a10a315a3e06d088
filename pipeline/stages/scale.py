"""Stage 3: gives a relative model its metres, from labelled data."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import torch

from pipeline.data.packed import PackedSet
from pipeline.models.card import digest_model
from pipeline.models.depth import DepthModel
from pipeline.models.saved import load_model, save_model
from pipeline.runtime.code import digest_stage
from pipeline.runtime.device import find_hardware
from pipeline.runtime.settings import Params, section, source_folders
from pipeline.runtime.team import member
from pipeline.training.batches import LabelBatches
from pipeline.training.checkpoint import History
from pipeline.training.forward import Forward
from pipeline.training.loop import train
from pipeline.training.monitor import ProgressBar, write_curves
from pipeline.training.scale_objective import ScaleObjective
from pipeline.training.scaling import Scaling
from pipeline.training.storage import checkpoint_path, feature_folder


@dataclass(frozen=True)
class Inputs:
    model: Path
    labelled: tuple[Path, ...]


def arguments(params: Params) -> tuple[Scaling, Inputs, Path, Path]:
    settings = section(Scaling, params, "stage3")
    inputs = Inputs(Path("models/sharp"), source_folders(settings.source, settings.mixed_in))
    return settings, inputs, Path("models/metric"), Path("reports/stage3")


def run(settings: Scaling, inputs: Inputs, out_dir: Path, report_dir: Path) -> None:
    torch.manual_seed(settings.seed)
    model = load_model(inputs.model)
    history = _fit(model, settings, inputs) if settings.gives_metres else []
    if member().writes:
        write_curves(history, report_dir / "curves.csv")
        save_model(model, out_dir)


def _fit(model: DepthModel, settings: Scaling, inputs: Inputs) -> History:
    hardware, labelled = find_hardware(), [PackedSet(folder) for folder in inputs.labelled]
    model.card = model.card.descended_from(*(part.licence for part in labelled))
    head = model.add_scale_head(settings.head)
    # A head that has only seen noise and JPEG reads a clean picture as 4% nearer.
    batches = LabelBatches(labelled, model.card.architecture, settings.sampling, half_clean=True)
    forward = Forward(model, hardware, feature_folder())
    objective = ScaleObjective(forward, head, batches, settings.error_power)
    head.start_at(objective.mean_ratio())
    if settings.head == "mean_ratio":
        return []
    data = (digest_model(inputs.model), [part.digest for part in labelled])
    checkpoint = checkpoint_path(hardware, digest_stage("scale"), settings.model_dump(), data)
    bar = ProgressBar("Training stage3", settings.steps)
    return train(objective, settings, hardware, checkpoint, [bar])
