"""`python -m benchmarks.small speed|accuracy`: models/small against the ResNet-18 network.

Run it in a finished project. Times are on one thread.
"""

from __future__ import annotations

import argparse
import json
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.inference import SIZE, SMALL
from pipeline.data.packed import PackedSet
from pipeline.evaluation.protocols import mean_scores
from pipeline.evaluation.scoring import score_model
from pipeline.inference.predictor import Predictor
from pipeline.models.card import Architecture, Card
from pipeline.models.depth import DepthModel
from pipeline.models.pretrained import load_pretrained
from pipeline.models.pyramid_decoder import PyramidDecoder
from pipeline.models.saved import load_model
from pipeline.runtime.device import find_hardware
from pipeline.runtime.settings import read_params
from pipeline.search.course import Course
from pipeline.search.latency import milliseconds, plain_graph
from pipeline.search.lessons import Views
from pipeline.search.student import Student, new_student
from pipeline.stages import distil
from pipeline.training.loop import Callback, Objective, train
from pipeline.training.monitor import ProgressBar
from pipeline.training.schedule import Schedule

RESNET = {"batch": 4, "lr": 5e-4, "weight_decay": 0.0}  # with Adam, which suits trained weights
TIMED_STEPS = 40


class ResNetStudent(Student):
    """The same lessons and losses, for the paper's network with its ImageNet weights."""

    def build_coarse_heads(self) -> nn.ModuleList:
        return nn.ModuleList()

    def logit_layers(self) -> list[nn.Module]:
        assert isinstance(self.model.decoder, PyramidDecoder)
        return list(self.model.decoder.heads)

    def logits(self, image: Tensor, sharp: int) -> list[Tensor]:
        scales = self.model.decoder(image, self.model.encoder(image))
        return [scales[0][:sharp], *scales]

    def optimiser(self, schedule: Schedule) -> torch.optim.Optimizer:
        return Objective.optimiser(self, schedule)


def _resnet(like: Architecture) -> DepthModel:
    architecture = like.model_copy(update={"encoder": "resnet18"})
    return DepthModel(Card(architecture=architecture, unit="metres"))


def speed() -> dict[str, Any]:
    """Milliseconds in ONNX Runtime."""
    small = load_model(SMALL)
    graphs = [plain_graph(model, SIZE) for model in (small, _resnet(small.card.architecture))]
    ours, baseline = (min(milliseconds(graph) for _ in range(3)) for graph in graphs)
    parameters = sum(parameter.numel() for parameter in small.parameters())
    return {
        "parameters": parameters,
        "ours": ours,
        "baseline": baseline,
        "ratio": round(baseline / ours, 1),
    }


def accuracy() -> dict[str, Any]:
    """AbsRel on the first test set, with ResNet-18 distilled for as long as models/small was."""
    torch.set_num_threads(1)
    params, small = read_params(Path("params.yaml")), load_model(SMALL)
    course, inputs, *_ = distil.arguments(params)
    architecture, layout, school = small.card.architecture, small.card.layout, inputs.school
    parts, hardware = school.parts(), find_hardware()
    assert layout

    def step_seconds(kind: type[Student], model: DepthModel, course: Course) -> np.ndarray:
        """Trains, and gives the CPU time of each step but the first."""
        views = Views(parts, school.lessons, architecture, course.schedule.sampling)
        student = kind(model, views, school.lessons, course, hardware)
        student.loads_ahead = False  # so that loading is counted
        ends: list[float] = []
        bar = ProgressBar(kind.__name__, course.steps)
        callbacks: list[Callback] = [lambda *_: ends.append(time.process_time()), bar]
        train(student, course.schedule, hardware, None, callbacks)
        student.settle_statistics()
        return np.diff(ends)

    def seconds_a_step(kind: type[Student], model: DepthModel, course: Course) -> float:
        brief = course.model_copy(update={"steps": TIMED_STEPS})
        return float(np.median(step_seconds(kind, model, brief)))

    allowed = course.steps * seconds_a_step(Student, new_student(layout, architecture, 0), course)
    theirs = course.model_copy(update=RESNET)
    steps = round(allowed / seconds_a_step(ResNetStudent, _resnet(architecture), theirs))
    resnet = _resnet(architecture)
    load_pretrained(resnet.encoder)  # type: ignore[arg-type]
    taken = step_seconds(ResNetStudent, resnet, theirs.model_copy(update={"steps": steps})).sum()
    test = PackedSet(Path("data", params["tests"][0]))
    models = {"small": small, "resnet18": resnet.eval(), "teacher": load_model(school.teacher)}
    scores = {name: _abs_rel(model, test) for name, model in models.items()}
    return {"seconds": {"small": round(allowed), "resnet18": round(taken)}, **scores}


def _abs_rel(model: DepthModel, test: PackedSet) -> dict[str, float]:
    means = mean_scores(score_model(Predictor(model), test))
    return {kind: scores["abs_rel"] for kind, scores in means.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.small", description=__doc__)
    parser.add_argument("name", choices=["speed", "accuracy"])
    print(json.dumps({"speed": speed, "accuracy": accuracy}[parser.parse_args().name]()))
