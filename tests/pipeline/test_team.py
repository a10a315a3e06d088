"""Two processes against one, and the loader's workers."""

import os
import pickle
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from blender_gen.errors import Refusal
from pipeline.data.packed import PackedSet
from pipeline.models.saved import load_model
from pipeline.runtime.cluster import Cluster
from pipeline.runtime.code import SOURCE_ROOT
from pipeline.training.batches import LabelBatches
from pipeline.training.depth_objective import DepthObjective
from pipeline.training.forward import Forward
from pipeline.training.loader import loader
from pipeline.training.recipe import Recipe
from tests.pipeline.processes import LOOPBACK
from tests.pipeline.team_cases import FP32, one_step


@pytest.fixture(scope="module")
def results(packed, tmp_path_factory):
    out = tmp_path_factory.mktemp("team")
    members = [
        subprocess.Popen(
            [sys.executable, "-m", "tests.pipeline.team_cases", packed, out, rank],
            cwd=SOURCE_ROOT,
            env={**os.environ, **LOOPBACK, "LOCAL_RANK": rank},
        )
        for rank in "01"
    ]
    assert [process.wait() for process in members] == [0, 0]
    return out


@pytest.mark.parametrize("papers", [False, True], ids=["default", "the paper's"])
def test_a_step_equals_one_processs_step_on_the_joined_batch(papers, results, packed, tmp_path):
    alone = one_step(packed, tmp_path, papers)
    first, second = (load_file(results / f"{papers}{rank}") for rank in "01")
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    torch.testing.assert_close(first["losses"], alone["losses"], rtol=1e-4, atol=1e-6)
    assert (first["gradients"] - alone["gradients"]).norm() < 1e-3 * alone["gradients"].norm()


def test_weights_stay_identical_a_nan_skips_the_step_on_all_and_one_writes(results):
    first, second = (load_file(results / f"lopsided{rank}") for rank in "01")
    assert (first.pop("callbacks"), second.pop("callbacks")) == (5, 0)
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    assert first["steps"].tolist() == [1, 2, 4, 5]
    assert [path.name for path in results.glob("work*")] == ["work0"]


@pytest.mark.parametrize("number", ["", "2", "one", "-1"])
def test_each_of_several_machines_needs_its_number(number, monkeypatch):
    monkeypatch.setenv("FATHOM_MACHINE", number)
    with pytest.raises(Refusal, match="from 0 to 1"):
        Cluster(machines=2, host="first").machine_number()


def test_a_spawned_worker_makes_the_same_batches_without_the_networks(packed, untrained, tmp_path):
    model, recipe = load_model(untrained / "relative"), Recipe(steps=2)
    labels = LabelBatches([PackedSet(packed / "pairs")], model.card.architecture, recipe.sampling)
    objective = DepthObjective(Forward(model, FP32, tmp_path), recipe, None, labels, None)
    batches = loader(objective, range(2), workers=1)
    assert len(pickle.dumps(batches.dataset)) < 100_000
    batches.multiprocessing_context = "spawn"
    torch.testing.assert_close(list(batches), [objective[0], objective[1]])
