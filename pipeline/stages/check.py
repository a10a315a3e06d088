"""All of params.yaml, checked as a whole before any long stage starts."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field, StringConstraints, model_validator

from pipeline.data.dataset import Dataset, refuse_shared_recordings
from pipeline.data.kinds import AnyDataset
from pipeline.models.card import Architecture
from pipeline.runtime.cluster import Cluster
from pipeline.runtime.settings import NO_SOURCE, Params, Settings, parse
from pipeline.search.course import Course, Lessons
from pipeline.search.settings import Search
from pipeline.stages.render import RenderSet
from pipeline.training.recipe import Training
from pipeline.training.scaling import Scaling

SetName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]


class AllSettings(Settings):
    render: dict[SetName, RenderSet]
    """The sets to render. Each becomes a source of its name."""
    data: dict[SetName, AnyDataset]
    """Outside data, each a source of its name. docs/pipeline.md lists the kinds."""
    network: Architecture
    stage1: Training
    """Relative depth, from the published encoder: models/relative."""
    stage2: Training
    """Sharp relative depth, from stage 1: models/sharp."""
    stage3: Scaling
    """Metres, with stage 2's network frozen: models/metric."""
    searched: tuple[Literal["small"], ...] = Field(max_length=1)
    """["small"] to search for, distil and export models/small; [] to leave those stages out."""
    lessons: Lessons
    """What the search's trials and distillation learn from."""
    search: Search
    """The small model's architecture: models/small.yaml."""
    distil: Course
    """Its training: models/small."""
    tests: tuple[str, ...] = Field(min_length=1)
    """The labelled sources that every model is scored on."""
    cluster: Cluster = Cluster()
    """Several GPUs or machines for training. No stage tracks this."""

    @property
    def video_uses(self) -> dict[str, str]:
        uses = {"stage1.video": self.stage1.video, "stage2.video": self.stage2.video}
        return uses | self._lesson_uses("video")

    @property
    def label_uses(self) -> dict[str, str]:
        return {
            "stage1.synthetic": self.stage1.synthetic,
            "stage1.mixed_in": self.stage1.mixed_in,
            "stage2.synthetic": self.stage2.synthetic,
            "stage2.mixed_in": self.stage2.mixed_in,
            "stage3.source": self.stage3.source,
            "stage3.mixed_in": self.stage3.mixed_in,
            **self._lesson_uses("labelled", "mixed_in"),
        }

    def kept_apart_from(self, name: str) -> dict[str, Dataset]:
        """For a test set, the outside data that is trained on."""
        trained = {*self.video_uses.values(), *self.label_uses.values()} & self.data.keys()
        return {other: self.data[other] for other in sorted(trained) if name in self.tests}

    @property
    def _has_metres(self) -> bool:
        last = self.stage2 if self.stage2.steps else self.stage1
        learnt = last.synthetic != NO_SOURCE and last.synthetic_loss.teaches_metres
        return learnt or self.stage3.gives_metres

    def _lesson_uses(self, *keys: str) -> dict[str, str]:
        return {f"lessons.{key}": getattr(self.lessons, key) for key in keys if self.searched}

    @model_validator(mode="after")
    def _check_training(self) -> AllSettings:
        if self.network.encoder == "searched":
            raise ValueError("network.encoder: is the teacher's; use dinov2 or resnet18")
        if self.searched and self.lessons.video in self.lessons.shares() and not self._has_metres:
            remedy = "give stage3 a head and steps, or set searched to []"
            raise ValueError(f"lessons.video: models/metric gives no metres to teach; {remedy}")
        for name in ("stage1", "stage2", "stage3", *(["distil"] if self.searched else [])):
            self.cluster.require_even_shares(getattr(self, name).batch, f"{name}.batch")
        for name, stage in (("stage1", self.stage1), ("stage2", self.stage2)):
            self.cluster.require_even_shares(stage.video_batch, f"{name}.video_ratio")
        return self

    @model_validator(mode="after")
    def _check_sources(self) -> AllSettings:
        names = [*self.render, *self.data, NO_SOURCE]
        if taken := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"'{taken[0]}' names two sources; choose another name")
        video = {name for name, wanted in self.render.items() if wanted.frames > 1}
        video |= {name for name, dataset in self.data.items() if dataset.is_video}
        labelled = set(names) - video
        for key, source in self.video_uses.items():
            _require(key, source, video | {NO_SOURCE})
        for key, source in self.label_uses.items():
            _require(key, source, labelled)
        for test in self.tests:
            _require("tests", test, labelled - {NO_SOURCE})
            self._require_unseen(test)
        return self

    def _require_unseen(self, test: str) -> None:
        tested = self.render.get(test)
        for key, name in self.label_uses.items():
            trained = self.render.get(name)
            if name == test:
                raise ValueError(f"tests: '{test}' is trained on, as {key}; use it for one only")
            if tested and trained and (tested.scene, tested.seed) == (trained.scene, trained.seed):
                raise ValueError(f"tests: '{test}' shows the scenes of '{name}'; use another seed")


def _require(key: str, source: str, fitting: set[str]) -> None:
    if source not in fitting:
        choices = ", ".join(sorted(fitting)) or "a new set under `render`"
        raise ValueError(f"{key}: '{source}' is not a source of that kind; use one of: {choices}")


def arguments(params: Params) -> tuple[AllSettings]:
    return (parse(AllSettings, params),)


def run(settings: AllSettings) -> None:
    for name, dataset in settings.data.items():
        refuse_shared_recordings(name, dataset, settings.kept_apart_from(name))
        dataset.inputs()
    if settings.searched:
        settings.search.refuse_impossible_budget(
            settings.lessons.architecture(settings.network).size
        )
