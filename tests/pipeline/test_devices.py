"""Devices that are not here are mocked; fp16 runs for real, on the CPU."""

import shutil
import subprocess
from types import SimpleNamespace

import pytest
import torch
from torch import nn

from blender_gen.errors import Refusal
from pipeline.profiles import build_profile
from pipeline.runtime import device
from pipeline.runtime.device import Hardware, find_hardware
from pipeline.runtime.gpu import training_hardware
from pipeline.stages import launch, readiness
from pipeline.training.gradients import Gradients
from pipeline.training.loop import Objective, train
from pipeline.training.schedule import Schedule


@pytest.fixture
def gpus(monkeypatch):
    """The kinds of device on which torch works."""
    working = {"cpu"}
    monkeypatch.delenv("FATHOM_DEVICE")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(device, "_works", working.__contains__)
    return working


@pytest.fixture
def nvidia_driver(monkeypatch):
    answer = SimpleNamespace(stdout="GPU 0: NVIDIA GeForce RTX 4070 (UUID: GPU-1)\n")
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: answer)


@pytest.mark.parametrize(
    ("capability", "dtype"),
    [((8, 6), torch.bfloat16), ((7, 5), torch.float16), ((6, 1), torch.float32)],
)
def test_precision_follows_the_gpus_generation(capability, dtype, gpus, monkeypatch):
    gpus.add("cuda")
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: capability >= (8, 0))
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
    assert find_hardware() == Hardware(torch.device("cuda"), dtype)


def test_apples_gpu_serves_one_process_in_fp32(gpus, monkeypatch):
    gpus.add("mps")
    monkeypatch.setattr(torch.mps, "device_count", lambda: 1)
    assert training_hardware() == Hardware(torch.device("mps"), torch.float32)
    with pytest.raises(Refusal, match="is 2, with 1 GPU"):
        training_hardware(processes=2)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a GPU that cannot run anything")
def test_a_gpu_that_is_listed_but_cannot_run_does_not_stop_a_prediction(monkeypatch):
    def no_kernel():
        raise RuntimeError("no kernel image is available for execution on the device")

    monkeypatch.delenv("FATHOM_DEVICE")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "_lazy_init", no_kernel)
    assert find_hardware().device.type != "cuda"


@pytest.mark.parametrize("asked", [("FATHOM_DEVICE", "CPU"), ("CUDA_VISIBLE_DEVICES", "")])
def test_an_idle_gpu_is_refused_unless_the_cpu_was_asked_for(
    asked, gpus, nvidia_driver, monkeypatch
):
    with pytest.raises(Refusal, match=r"RTX 4070: torch .*pytorch\.org.*FATHOM_DEVICE=cpu"):
        training_hardware()
    monkeypatch.setenv(*asked)
    assert training_hardware().device.type == "cpu"


def test_too_little_gpu_memory_is_refused_with_the_remedy(monkeypatch):
    def rehearse(stage, *_):
        if stage.synthetic != "none":
            raise torch.OutOfMemoryError

    monkeypatch.setattr(readiness, "rehearse", rehearse)
    with pytest.raises(Refusal, match=r"stage2: does not fit .* lower its batch"):
        readiness.require_gpu_memory(
            build_profile("demo"), Hardware(torch.device("cuda"), torch.half)
        )


def test_too_little_disk_stops_the_first_stage(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5e9))
    launch.PARAMS.write_text(build_profile("demo").model_dump_json())
    launch.launch("check")
    launch.PARAMS.write_text(build_profile("portrait").model_dump_json())
    with pytest.raises(Refusal, match=r"needs 1\d\.\d GB more and 5\.0 GB is free"):
        launch.launch("check")


class Scaled(Objective):
    def __init__(self, hardware, factor):
        torch.manual_seed(0)
        self.networks, self.hardware, self.factor = nn.Linear(2, 1), hardware, factor

    def __getitem__(self, step):
        return torch.eye(2)

    def losses(self, batch):
        with self.hardware.autocast():
            output = self.networks(batch)
        return {"total": output.float().square().mean() * self.factor}


@pytest.mark.parametrize("factor", [1e-8, 1e4], ids=["would underflow", "overflows at first"])
def test_fp16_gives_fp32s_gradients_and_loses_no_step(factor):
    gradients = []
    for dtype in (torch.float16, torch.float32):
        objective = Scaled(Hardware(torch.device("cpu"), dtype), factor)
        assert len(train(objective, Schedule(steps=2), objective.hardware, None)) == 2
        gradients.append(objective.networks.weight.grad)
    torch.testing.assert_close(*gradients, rtol=0.01, atol=0)


def test_a_batch_with_nan_gradients_leaves_the_fp16_scale_as_it_was():
    network = nn.Linear(1, 1)
    optimiser, half = (
        torch.optim.SGD(network.parameters()),
        Hardware(torch.device("cpu"), torch.half),
    )

    def losses(_):
        return {"total": (0 * network.bias).sum().sqrt()}

    gradients = Gradients(network, losses, optimiser, half, 1.0)
    scale = gradients.scaler.get_scale()
    assert gradients(None) is None
    assert gradients.scaler.get_scale() == scale > 1
