"""One trial: a short training on small pictures held in memory, then validation."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch.utils.data import default_collate

from pipeline.evaluation.metrics import depth_errors
from pipeline.models.card import Architecture
from pipeline.models.depth import DepthModel
from pipeline.models.layout import Layout
from pipeline.runtime.device import Hardware, find_hardware
from pipeline.search.course import Lessons
from pipeline.search.lessons import Part, Views
from pipeline.search.settings import TrialCourse
from pipeline.search.student import Student, new_student
from pipeline.training.batches import LabelBatch, Sampling, as_images
from pipeline.training.loop import train

VALIDATION_SHARE = 0.25  # as many pictures as this share of the training ones
FARTHEST_SCORED = 80.0  # metres; beyond lies what a teacher takes for sky
_ONE_AT_A_TIME = threading.Lock()  # torch's seed is shared by all the threads of a Dask worker


class Outcome(NamedTuple):
    delta1: float = 0.0
    abs_rel: float | None = None
    failure: str = ""
    cpu_seconds: float = 0.0


class Pool(NamedTuple):
    """A `LabelBatch` in numpy: torch would send its tensors through scarce shared memory."""

    image: np.ndarray
    depth: np.ndarray

    @classmethod
    def of(cls, views: Views, count: int) -> Pool:
        return cls(
            *(tensor.numpy() for tensor in default_collate([views[n] for n in range(count)]))
        )

    def take(self, which: int | slice) -> LabelBatch:
        return LabelBatch(*(torch.tensor(array[which]) for array in self))


@dataclass(frozen=True)
class Trial:
    """All that trials share: steps, seed, pictures and their order."""

    course: TrialCourse
    architecture: Architecture
    lessons: Lessons
    training: Pool
    validation: Pool

    def __getitem__(self, position: int) -> LabelBatch:
        index, _ = self.course.schedule.sampling.pick(position, range(len(self.training.image)))
        return self.training.take(index)

    def run(self, layout: Layout) -> Outcome:
        with _ONE_AT_A_TIME:
            torch.set_num_threads(1)  # sums then come out the same for any number of workers
            hardware, started = find_hardware(), time.process_time()
            try:
                outcome = self._train(layout, hardware)
            except Exception as error:  # whatever stops one network, the search goes on
                outcome = Outcome(failure=f"{type(error).__name__}: {error}".splitlines()[0])
            return outcome._replace(cpu_seconds=round(time.process_time() - started, 3))

    def _train(self, layout: Layout, hardware: Hardware) -> Outcome:
        model = new_student(layout, self.architecture, self.course.seed)
        student = Student(model, self, self.lessons, self.course, hardware)
        student.loads_ahead = False  # the pictures are ready, and a Dask worker may not fork
        train(student, self.course.schedule, hardware, None)
        student.settle_statistics()
        predicted, truth = self._predict(model, hardware), self.validation.depth
        if not np.isfinite(predicted).all():
            return Outcome(failure="its depth is not finite")
        scored = (truth > 0) & (truth < FARTHEST_SCORED)
        errors = depth_errors(predicted[scored].clip(max=FARTHEST_SCORED), truth[scored])
        return Outcome(round(errors["delta1"], 5), round(errors["abs_rel"], 5))

    @torch.no_grad()
    def _predict(self, model: DepthModel, hardware: Hardware) -> np.ndarray:
        batches = map(hardware.move, torch.tensor(self.validation.image).split(self.course.batch))
        with hardware.autocast():
            return torch.cat([model.eval()(as_images(batch)).cpu() for batch in batches]).numpy()


def prepare_trial(
    parts: list[Part],
    lessons: Lessons,
    network: Architecture,
    course: TrialCourse,
    share: float = 1,
) -> Trial:
    """With `share` below 1, trials learn from a random subset of the training frames."""
    architecture = lessons.architecture(network).model_copy(update={"size": course.size})
    rng = np.random.default_rng(0)
    kept, held = zip(*(part.split() for part in parts), strict=True)
    subsets = [part.subset(share, rng) for part in kept]
    views = Views(
        subsets, lessons, architecture, Sampling(course.batch, seed=0, views=0), course.augmented
    )
    plain = replace(views, parts=list(held), augmented=False)
    training = Pool.of(views, course.pictures)
    validation = Pool.of(plain, int(VALIDATION_SHARE * course.pictures))
    if not course.augmented:
        lessons = lessons.model_copy(update={"mixing": 0.0, "repaint": 0.0})
    return Trial(course, architecture, lessons, training, validation)
