"""Trains the searched network in full, on the labels and on the teacher's depth for the video."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from pipeline.models.card import Architecture
from pipeline.models.saved import save_model
from pipeline.runtime.code import digest_stage
from pipeline.runtime.device import find_hardware
from pipeline.runtime.settings import Params, section
from pipeline.runtime.team import member
from pipeline.search.course import Course, Lessons
from pipeline.search.lessons import Views
from pipeline.search.space import read_layout
from pipeline.search.student import Student, new_student
from pipeline.search.teacher import School
from pipeline.training.loop import Callback, train
from pipeline.training.monitor import Previews, ProgressBar, write_curves
from pipeline.training.storage import checkpoint_path


@dataclass(frozen=True)
class Inputs:
    layout: Path
    network: Architecture
    school: School


def arguments(params: Params) -> tuple[Course, Inputs, Path, Path]:
    school = School(section(Lessons, params, "lessons"))
    inputs = Inputs(Path("models/small.yaml"), section(Architecture, params, "network"), school)
    return section(Course, params, "distil"), inputs, Path("models/small"), Path("reports/distil")


def run(course: Course, inputs: Inputs, out_dir: Path, report_dir: Path) -> None:
    hardware, parts, lessons = find_hardware(), inputs.school.parts(), inputs.school.lessons
    architecture = lessons.architecture(inputs.network)
    model = new_student(read_layout(inputs.layout), architecture, course.seed)
    model.card = model.card.descended_from(*inputs.school.licences())
    views = Views(parts, lessons, architecture, course.schedule.sampling)
    student = Student(model, views, lessons, course, hardware)
    sources = [part.source for part in parts]
    previews = Previews(model, sources, course.steps, report_dir / "preview.png")
    callbacks: list[Callback] = [ProgressBar("Distilling", course.steps), previews]
    settings = [part.model_dump() for part in (course, lessons, model.card)]
    identity = (digest_stage("distil"), settings, [source.digest for source in sources])
    checkpoint = checkpoint_path(hardware, identity)
    history = train(student, course.schedule, hardware, checkpoint, callbacks)
    if member().writes:
        student.settle_statistics()
        previews.refuse_collapse()
        write_curves(history, report_dir / "curves.csv")
        save_model(model, out_dir)
