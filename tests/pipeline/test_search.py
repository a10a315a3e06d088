"""The search: methods on a made-up landscape, then real trials, budgets and stages."""

import csv
import json
import os
from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch

from blender_gen.errors import Refusal
from pipeline.data.packed import PackedSet
from pipeline.data.packing import pack
from pipeline.data.samples import Source
from pipeline.inference.export import export_model
from pipeline.inference.exported import Exported
from pipeline.inference.predictor import Predictor
from pipeline.models.card import Architecture
from pipeline.models.saved import load_model, read_card, save_model
from pipeline.profiles import build_profile
from pipeline.runtime.device import find_hardware
from pipeline.runtime.team import Member
from pipeline.search import latency, runners, space
from pipeline.search.budget import Budget, Meter
from pipeline.search.costs import count_macs, count_parameters
from pipeline.search.course import Course, Lessons
from pipeline.search.disguises import insert
from pipeline.search.laboratory import Laboratory
from pipeline.search.lessons import Part, Views
from pipeline.search.methods import METHODS
from pipeline.search.proxies import PROXIES
from pipeline.search.settings import Plan, Search, TrialCourse
from pipeline.search.student import Student, new_student
from pipeline.search.teacher import School
from pipeline.search.trial import Outcome, prepare_trial
from pipeline.stages import check, distil, search
from pipeline.training.batches import Sampling
from pipeline.training.muon import orthogonalised

NETWORK = Architecture(size=(64, 64))
LESSONS = Lessons(labelled="pairs")
COURSE = TrialCourse(steps=2, batch=2, size=(32, 24), pictures=16, augmented=True)
COMPACT = space.read_layout(space.bundled_file("compact"))
BUDGET = Budget(parameters=20_000)


@pytest.fixture(scope="module")
def trial(packed):
    return prepare_trial(School(LESSONS, data=packed).parts(), LESSONS, NETWORK, COURSE)


class Landscape:
    """A runner for which more parameters are more accurate. It can be killed."""

    def __init__(self, lifetime=None):
        self.trained, self.lifetime = [], lifetime

    def __call__(self, trial, layouts):
        for layout in layouts:
            if len(self.trained) == self.lifetime:
                raise KeyboardInterrupt
            self.trained.append(layout)
            yield layout, Outcome(1 - 100 / count_parameters(layout) ** 0.9, 0.2)


def searched(trial, runner, budget=BUDGET, **plan):
    lab = Laboratory(trial, runner, Meter(budget, (64, 64)), 0.6, "naswot")
    lab.score = count_parameters
    plan = Plan(**{"parents": 1, "iterations": 12, "children": 6, **plan})
    METHODS[plan.method](lab, plan, space.SMALLEST)
    return lab


@pytest.mark.parametrize(("method", "trials"), [("ats", 13), ("ts", 73), ("random", 13)])
def test_a_method_climbs_within_the_budget_and_trains_nothing_twice(method, trials, trial):
    runner = Landscape()
    lab = searched(trial, runner, method=method, patience=12)
    assert len(runner.trained) == len(set(runner.trained)) == trials
    inside = [count for count in map(count_parameters, runner.trained) if count <= 20_000]
    assert lab.winner.costs["parameters"] == max(inside) > 5 * count_parameters(space.SMALLEST)


def test_tabu_search_steps_down_and_then_runs_out_of_patience(trial):
    def ever_worse(trial, layouts):
        return [(layout, Outcome(0.9 if layout == space.SMALLEST else 0.1)) for layout in layouts]

    results = searched(trial, ever_worse, method="ts", patience=3).results.values()
    assert max(result.iteration for result in results) == 3
    assert len({result.parent for result in results if result.parent}) == 3


def test_a_killed_search_resumes_and_ends_as_an_unbroken_one(trial, tmp_path, monkeypatch):
    unbroken = searched(trial, whole := Landscape())
    monkeypatch.setenv("FATHOM_WORK", str(tmp_path / "other"))
    with pytest.raises(KeyboardInterrupt):
        searched(trial, Landscape(lifetime=5))
    with next(tmp_path.glob("other/search/*")).open("a") as journal:
        journal.write('\n{"name": "cut sh')
    assert searched(trial, resumed := Landscape()).results == unbroken.results
    assert resumed.trained == whole.trained[5:]
    searched(trial, Landscape(lifetime=0))


def test_the_starting_network_is_always_a_finalist(trial):
    lab = searched(trial, Landscape())
    assert lab.finalists(2, space.SMALLEST) == [space.SMALLEST, lab.winner.layout]
    assert lab.finalists(1, space.SMALLEST) == [lab.winner.layout]


def test_inserted_things_hide_only_what_lies_behind_them():
    picture = np.zeros((4, 40, 3), np.uint8), np.full((4, 40), 5, np.float32)
    other = np.full((4, 40, 3), 255, np.uint8), np.tile(np.float32([[2], [9], [0], [np.inf]]), 40)
    insert(picture, other, np.random.default_rng(0))
    assert set(picture[1][0]) == {2, 5}
    assert (picture[1][1:] == 5).all()
    assert ((picture[0] == 255).all(axis=2) == (picture[1] == 2)).all()


def test_a_process_learns_from_its_share_of_the_mixed_batch(trial):
    model = new_student(space.SMALLEST, trial.architecture, 0)
    student = Student(model, trial, Lessons(mixing=1), Course(steps=4, batch=4), find_hardware())
    joined = student[3]
    student.sampling = replace(student.sampling, member=Member(rank=1, size=2))
    for share, whole in zip(student[3], joined, strict=True):
        assert torch.equal(share, whole[1::2])


def test_the_grade_charges_only_for_the_most_exceeded_limit():
    budget = Budget(parameters="2M", macs="1.5G")
    assert budget.grade(0.8, {"parameters": 1e6, "macs": 1e9}, 0.6) == pytest.approx(0.88)
    assert budget.grade(0.8, {"parameters": 4e6, "macs": 2e9}, 0.6) == pytest.approx(0.68)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["search.budget.parameters=100"], "parameters: no network can meet 100"),
        (["search.budget.macs=1k"], "macs: no network can meet 1,000"),
        (["search.start=lidnas-n", "search.iterations=0"], "macs: .*the only one tried"),
        (["stage3.head=none"], "lessons.video: models/metric gives no metres"),
        (["lessons.labelled=unseen"], "'unseen' is trained on, as lessons.labelled"),
    ],
)
def test_a_hopeless_search_is_refused_before_anything_runs(settings, message):
    with pytest.raises(Refusal, match=message):
        check.run(build_profile("smoke", settings))


def test_latency_is_measured_once_and_an_impossible_one_is_refused(monkeypatch):
    meter = Meter(Budget(latency_ms=1e-6), (64, 64))
    with pytest.raises(Refusal, match="latency_ms: no network can meet"):
        meter.refuse_if_over()
    monkeypatch.setattr(latency, "milliseconds", None)
    again = Meter(meter.budget, (64, 64)).costs(space.SMALLEST, measure=True)
    assert again == meter.costs(space.SMALLEST, measure=True)


@pytest.mark.parametrize(("comma", "point"), [(",", "."), (";", ",")])
def test_a_phones_table_prices_networks_that_it_lacks(comma, point, tmp_path):
    size, path = (640, 192), tmp_path / "phone.csv"
    rows = [
        f"{it.name}-640x192.onnx{comma}" + f"{1 + count_macs(it, size) / 1e7}".replace(".", point)
        for it in latency.sample_layouts()
    ]
    path.write_bytes("\r\n".join([f"network{comma}ms", *rows, comma]).encode("utf-8-sig"))
    other = COMPACT.model_copy(update={"stride": 8})
    expected = 1 + count_macs(other, size) / 1e7
    assert latency.LatencyTable(size, path).measured(other) == pytest.approx(expected, rel=1e-3)
    with pytest.raises(Refusal, match=r"has no row for .*-64x64"):
        latency.LatencyTable((64, 64), path).estimated(other)
    path.write_text("network,ms\na,\n")
    with pytest.raises(Refusal, match="not a latency table"):
        latency.LatencyTable(size, path)


@pytest.mark.parametrize("proxy", ["naswot", "swap"])
def test_a_score_prefers_a_network_that_tells_pictures_apart(proxy, trial):
    def score(layout, batch):
        return PROXIES[proxy](new_student(layout, trial.architecture, 0), batch)

    varied = trial.training.take(slice(16))
    alike = varied._replace(image=varied.image[:2].repeat(8, 1, 1, 1))
    assert score(COMPACT, varied) > score(space.SMALLEST, varied) > 0
    assert score(COMPACT, varied) > score(COMPACT, alike) > 0


def test_contrast_is_blind_to_size_and_sees_pictures_that_repeat(trial):
    def score(proxy, batch):
        return PROXIES[proxy](new_student(COMPACT, trial.architecture, 0), batch)

    varied = trial.training.take(slice(16))
    larger = varied._replace(image=varied.image.repeat(1, 4, 4, 1))
    alike = varied._replace(image=varied.image[:2].repeat(8, 1, 1, 1))
    assert score("naswot", larger) > score("naswot", varied) + 32  # 16 log(16) is 44
    assert score("contrast", larger) == pytest.approx(score("contrast", varied), rel=0.3)
    assert 0 < score("contrast", alike) < 0.01 < score("contrast", varied) < 1


def test_without_tilt_a_crop_keeps_the_ground_on_its_row(walk, tmp_path):
    frame = walk.frame(0)
    camera = replace(frame.camera, cy=20.0)
    below = np.arange(camera.height, dtype=np.float32)[:, None] - 20 + np.zeros(camera.width, "f")
    ground = np.where(below > 0, camera.fy / below.clip(1), np.inf).astype(np.float32)
    pack(Source([lambda: replace(frame, camera=camera, depth=ground)], ""), tmp_path)
    lessons, network = Lessons(zoom=2, tilt=0), Architecture(size=(camera.width, camera.height))
    views = Views([Part(PackedSet(tmp_path), [0], 1)], lessons, network, Sampling(1, 0, 0))
    depths = [float(views[position].depth[0, -10, 0]) for position in range(20)]
    assert max(depths) < 1.06 * min(depths)


def test_the_probe_prefers_pictures_that_show_their_depth(trial):
    def score(batch):
        return PROXIES["probe"](new_student(COMPACT, trial.architecture, 0), batch)

    batch = trial.training.take(slice(16))
    shown = (50 * batch.depth).byte().permute(0, 2, 3, 1).expand_as(batch.image)
    assert score(batch._replace(image=shown)) > 1.2 * score(batch)


def test_a_search_keeps_to_a_latency_from_a_table_written_for_a_phone(trial, tmp_path, monkeypatch):
    monkeypatch.setattr(latency, "_graph", lambda *_: onnx.ModelProto())
    latency.write_samples(tmp_path, (64, 64))
    table = tmp_path / "latency.csv"
    header, *rows = table.read_text().split()
    assert {f"{row[:-1]}.onnx" for row in rows} == {path.name for path in tmp_path.glob("*.onnx")}
    times = [count_macs(layout, (64, 64)) / 1e6 for layout in latency.sample_layouts()]
    table.write_text("\n".join([header, *map("{}{}".format, rows, times)]))
    lab = searched(trial, Landscape(), Budget(latency_ms=0.5, latency_table=str(table)))
    assert 250_000 < lab.winner.costs["macs"] < 501_000


def test_a_failed_trial_is_told_and_cannot_win(trial, capsys):
    def failing_start(trial, layouts):
        return [(it, runners.DIED if it == space.SMALLEST else Outcome(0.5)) for it in layouts]

    assert searched(trial, failing_start).winner.outcome.delta1 == 0.5
    assert f"{space.SMALLEST.name} failed (its process died" in capsys.readouterr().err


def test_muon_evens_out_singular_values():
    torch.manual_seed(0)
    matrix = torch.randn(24, 8) * torch.linspace(0.1, 1, 8)
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    values = left.T @ orthogonalised(matrix) @ right.T
    assert torch.allclose(values, torch.eye(8), atol=0.35)


def test_validation_shares_no_scene_with_training(walk, tmp_path):
    names = [
        f"{scene}/{n}" for scene, count in (("a", 2), ("b", 3), ("c", 4)) for n in range(count)
    ]
    frames = [lambda name=name: replace(walk.frame(0, True), name=name) for name in names]
    pack(Source(frames, ""), tmp_path)
    kept, held = Part(PackedSet(tmp_path), range(9), 1).split()
    assert (sorted(kept.frames), held.frames) == (list(range(2, 9)), [0, 1])


def test_views_draw_on_each_source_by_its_share(packed):
    parts = [Part(PackedSet(packed / "pairs"), range(5), share) for share in (0.5, 0.25, 0.25)]
    views = Views(parts, LESSONS, NETWORK, Sampling(1, 0, 0))
    drawn = [views.source_of(position) for position in range(40)]
    for part, count in zip(parts, (20, 10, 10), strict=True):
        assert [place for source, place in drawn if source is part] == list(range(count))


def test_a_trial_that_fails_is_an_outcome(trial, monkeypatch):
    def exhausted(*_):
        raise torch.OutOfMemoryError("no room\nand much advice")

    monkeypatch.setattr("pipeline.search.trial.train", exhausted)
    assert trial.run(COMPACT).failure == "OutOfMemoryError: no room"


class Fatal:
    """Ends the process that receives it, as the system does when memory runs out."""

    def __reduce__(self):
        return os._exit, (9,)


@pytest.mark.slow
def test_a_dying_trial_takes_no_other_with_it(trial):
    with runners.trial_runner(1) as runner:
        outcomes = [outcome for _, outcome in runner(trial, [Fatal(), space.SMALLEST])]
    assert outcomes[0] == runners.DIED
    assert outcomes[1][:3] == trial.run(space.SMALLEST)[:3]


@pytest.mark.slow
def test_a_cluster_gives_the_same_outcomes(trial):
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **local) as cluster,
        runners.trial_runner(0, cluster.scheduler_address) as runner,
    ):
        found = dict(runner(trial, [COMPACT, space.SMALLEST]))
    assert all(found[layout][:3] == trial.run(layout)[:3] for layout in (COMPACT, space.SMALLEST))


@pytest.mark.slow
def test_the_alpha_grid_chooses_and_plots(packed, tmp_path):
    plan = {"parents": 1, "iterations": 1, "children": 2, "alpha_grid": (0.3, 0.7)}
    settings = Search(
        **plan,
        trial=COURSE,
        final=COURSE.model_copy(update={"seed": 1}),
        budget=Budget(parameters="1M"),
    )
    search.run(settings, School(LESSONS, data=packed), NETWORK, tmp_path / "best.yaml", tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    grid = dict(summary["alpha_grid"])
    assert list(grid) == [0.3, 0.7]
    assert grid[summary["alpha"]] == max(grid.values())
    trials = list(csv.DictReader((tmp_path / "trials.csv").read_text().splitlines()))
    finals = summary["finals"]
    assert finals.keys() == {trial["name"] for trial in trials}
    assert (
        space.read_layout(tmp_path / "best.yaml").name
        == max(finals, key=finals.get)
        == summary["winner"]
    )
    assert all("<svg" in (tmp_path / f"{plot}.svg").read_text() for plot in ("alpha", "cost"))


def distilled(layout_file, school, folder, steps):
    inputs = distil.Inputs(layout_file, NETWORK, school)
    distil.run(Course(steps=steps, batch=4), inputs, folder / "small", folder)
    return folder / "small"


def test_a_student_learns_metres_from_labels_and_its_exported_file_agrees(packed, walk, tmp_path):
    school = School(Lessons(labelled="pairs", zoom=1, mixing=0), data=packed)
    model = distilled(space.bundled_file("compact"), school, tmp_path, 60)
    frame = walk.frame(2, labelled=True)
    depth = Predictor.open(model).predict(frame.image, frame.camera).depth
    assert np.median(depth[frame.depth == 2]) == pytest.approx(2, rel=0.15)
    assert np.median(depth[frame.depth == 4]) == pytest.approx(4, rel=0.15)
    export_model(model, tmp_path / "small.onnx", (128, 96))
    runtimes = (Predictor.open(model), Exported(tmp_path / "small.onnx"))
    ours, exported = (it.predict_coarse(frame.image, frame.camera).depth for it in runtimes)
    assert np.abs(exported / ours - 1).max() < 1e-3


def test_a_student_inherits_its_teachers_licences_and_needs_its_metres(packed, untrained, tmp_path):
    teacher = load_model(untrained / "metric")
    teacher.card = teacher.card.descended_from("encoder: BSD")
    save_model(teacher, tmp_path / "teacher")
    school = School(Lessons(labelled="pairs", video="video"), tmp_path / "teacher", packed)
    model = distilled(space.bundled_file("compact"), school, tmp_path, 2)
    assert read_card(model).licences == ("encoder: BSD", "pairs: CC0", "video: mine")
    with pytest.raises(Refusal, match="gives no metres to teach"):
        replace(school, teacher=untrained / "relative").parts()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lidnas-n", "lidnas-k", "lidnas-s"])
def test_a_published_network_trains(name, packed, walk, tmp_path):
    inputs = distil.Inputs(space.bundled_file(name), NETWORK, School(LESSONS, data=packed))
    distil.run(Course(steps=2, batch=1), inputs, tmp_path / "model", tmp_path)
    before = new_student(space.read_layout(inputs.layout), LESSONS.architecture(NETWORK), 0)
    after = load_model(tmp_path / "model")
    assert not any(map(torch.equal, before.encoder.parameters(), after.encoder.parameters()))
    assert np.isfinite(Predictor(after).predict(walk.frame(0).image).depth).all()
