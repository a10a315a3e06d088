"""Short runs for test_team.py, which makes them alone and as `python -m` in a team of two."""

import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import distributed, nn

from pipeline.data.packed import PackedSet
from pipeline.models.card import Architecture, Card
from pipeline.models.depth import DepthModel
from pipeline.models.pose import PoseNetwork
from pipeline.runtime.device import Hardware
from pipeline.runtime.team import member
from pipeline.training.batches import LabelBatches, VideoBatches
from pipeline.training.depth_objective import DepthObjective
from pipeline.training.forward import Forward
from pipeline.training.loop import Objective, train
from pipeline.training.recipe import Recipe
from pipeline.training.schedule import Schedule

FP32 = Hardware(torch.device("cpu"), torch.float32)


def one_step(packed, scratch, papers):
    """Its losses and gradients, with batch-norm statistics frozen."""
    torch.manual_seed(0)
    network = Architecture(encoder="resnet18" if papers else "dinov2", size=(64, 64))
    recipe = Recipe(steps=1, batch=2, encoder_lr=float(papers), decay="step")
    objective = DepthObjective(
        Forward(DepthModel(Card(architecture=network)), FP32, None if papers else scratch),
        recipe,
        VideoBatches(PackedSet(packed / "video"), network, recipe.sampling, solved=not papers),
        LabelBatches([PackedSet(packed / "pairs")], network, recipe.sampling),
        PoseNetwork() if papers else None,
    )
    for layer in objective.networks.modules():
        layer.training &= not isinstance(layer, nn.BatchNorm2d)
    (losses,) = train(objective, recipe, FP32, None)
    gradients = [p.grad.flatten() for p in objective.networks.parameters() if p.requires_grad]
    return {"losses": torch.tensor(list(losses.values())), "gradients": torch.cat(gradients)}


class Lopsided(Objective):
    """Each process has its own start and its own data, and the second has a NaN at step 3."""

    def __init__(self):
        torch.manual_seed(member().rank)
        self.networks = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2))

    def __getitem__(self, step):
        batch = torch.rand(4, 2, generator=torch.Generator().manual_seed(2 * step + member().rank))
        return batch * torch.nan if (step, member().rank) == (2, 1) else batch

    def losses(self, batch):
        return {"total": (self.networks(batch) - batch).square().mean()}


def lopsided_run(checkpoint):
    objective, seen = Lopsided(), []
    history = train(objective, Schedule(steps=5), FP32, checkpoint, [lambda *_: seen.append(1)])
    steps = torch.tensor([row["step"] for row in history])
    return {**objective.networks.state_dict(), "steps": steps, "callbacks": torch.tensor(len(seen))}


if __name__ == "__main__":
    packed, out, rank = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
    distributed.init_process_group("gloo", (out / "meeting").as_uri(), rank=rank, world_size=2)
    save_file(lopsided_run(out / f"work{rank}/checkpoint"), out / f"lopsided{rank}")
    for papers in (False, True):
        save_file(one_step(packed, out / "features", papers), out / f"{papers}{rank}")
    distributed.destroy_process_group()
