"""Stages 1 and 2: one training stage used twice, with a starting point and its sources."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import torch

from pipeline.data.packed import PackedSet
from pipeline.models.card import Architecture, Card, digest_model
from pipeline.models.depth import DepthModel
from pipeline.models.pose import PoseNetwork, load_pose, save_pose
from pipeline.models.pretrained import load_pretrained
from pipeline.models.saved import load_model, save_model
from pipeline.runtime.code import digest_stage
from pipeline.runtime.device import find_hardware
from pipeline.runtime.settings import Params, section, source_folders
from pipeline.runtime.team import member
from pipeline.training.batches import LabelBatches, VideoBatches
from pipeline.training.checkpoint import History
from pipeline.training.depth_objective import DepthObjective
from pipeline.training.forward import Forward
from pipeline.training.loop import Callback, train
from pipeline.training.monitor import Previews, ProgressBar, write_curves
from pipeline.training.recipe import Training
from pipeline.training.storage import checkpoint_path, feature_folder

MODELS = {"stage1": Path("models/relative"), "stage2": Path("models/sharp")}


@dataclass(frozen=True)
class Inputs:
    start: Architecture | Path  # the published encoder under a new decoder, or a saved model
    video: Path | None = None
    synthetic: tuple[Path, ...] = ()


def arguments(params: Params, name: str) -> tuple[Training, Inputs, Path, Path]:
    settings = section(Training, params, name)
    start = section(Architecture, params, "network") if name == "stage1" else MODELS["stage1"]
    video = next(iter(source_folders(settings.video)), None)
    synthetic = source_folders(settings.synthetic, settings.mixed_in)
    return settings, Inputs(start, video, synthetic), MODELS[name], Path("reports", name)


def run(settings: Training, inputs: Inputs, out_dir: Path, report_dir: Path) -> None:
    torch.manual_seed(settings.seed)
    model = _starting_model(inputs.start)
    pose = load_pose(inputs.start) if isinstance(inputs.start, Path) else None
    history: History = []
    if settings.steps:
        needs_pose = inputs.video and settings.video_loss.pose == "network"
        pose = (pose or _new_pose_network()) if needs_pose else None
        history = _train(model, pose, settings, inputs, report_dir)
    if not member().writes:
        return
    write_curves(history, report_dir / "curves.csv")
    save_model(model, out_dir)
    if pose:
        save_pose(pose, out_dir)


def _starting_model(start: Architecture | Path) -> DepthModel:
    if isinstance(start, Path):
        return load_model(start)
    model = DepthModel(Card(architecture=start))
    model.card = model.card.descended_from(load_pretrained(model.encoder))
    return model


def _new_pose_network() -> PoseNetwork:
    pose = PoseNetwork()
    load_pretrained(pose.encoder)
    return pose


def _train(
    model: DepthModel, pose: PoseNetwork | None, settings: Training, inputs: Inputs, reports: Path
) -> History:
    hardware, architecture = find_hardware(), model.card.architecture
    video = PackedSet(inputs.video) if inputs.video else None
    synthetic = [PackedSet(folder) for folder in inputs.synthetic]
    sources = [video, *synthetic] if video else synthetic
    objective = DepthObjective(
        Forward(model, hardware, None if settings.encoder_lr else feature_folder()),
        settings,
        VideoBatches(video, architecture, settings.video_sampling, not pose) if video else None,
        LabelBatches(synthetic, architecture, settings.sampling) if synthetic else None,
        pose,
    )
    start = (
        digest_model(inputs.start) if isinstance(inputs.start, Path) else model.card.model_dump()
    )
    recipe = settings.model_dump(exclude={"allow_collapse"})
    identity = (digest_stage("train"), recipe, start, [s.digest for s in sources])
    previews = Previews(model, sources, settings.steps, reports / "preview.png")
    callbacks: list[Callback] = [ProgressBar(f"Training {reports.name}", settings.steps), previews]
    history = train(objective, settings, hardware, checkpoint_path(hardware, identity), callbacks)
    if member().writes and not settings.allow_collapse:
        previews.refuse_collapse()
    unit = "metres" if synthetic and settings.synthetic_loss.teaches_metres else "relative"
    card = model.card.descended_from(*(source.licence for source in sources))
    model.card = card.model_copy(update={"unit": unit})
    return history
