"""The ablation: its rows as settings, and the command through real DVC."""

import json
import shlex
from dataclasses import replace

import numpy as np
import pytest
from dvc.utils.hydra import apply_overrides

from blender_gen.errors import Refusal
from pipeline.ablation.command import ablate
from pipeline.ablation.plan import Plan
from pipeline.ablation.results import Result
from pipeline.ablation.rows import ROWS, choose_rows
from pipeline.ablation.table import Line
from pipeline.profiles import build_profile
from pipeline.profiles.params_file import write_params
from pipeline.runtime.settings import parse, read_params
from pipeline.stages.check import AllSettings
from tests.pipeline.processes import Job
from tests.pipeline.projects import run
from tests.pipeline.trees import write_kitti

ROW = {row.name: row for row in ROWS}


def plan_of(folder, profile, *assignments):
    settings = build_profile(profile, assignments)
    write_params(folder / "params.yaml", profile, settings, force=True)
    return Plan(read_params(folder / "params.yaml"), settings)


def applied(folder, plan, name, seed=0):
    """The settings once DVC has written the row's options into params.yaml."""
    apply_overrides(folder / "params.yaml", plan.options(ROW[name], seed)[1::2])
    return parse(AllSettings, read_params(folder / "params.yaml"))


def terms(stage):
    return {name for name, weight in stage.synthetic_loss if weight}


def test_the_table_has_the_papers_fourteen_runs_and_two_of_its_own():
    assert sum(row.in_paper for row in ROWS) == 14
    assert [row.name for row in ROWS if not row.in_paper] == ["ss-continued", "own-mix"]
    assert len({replace(row, name="", title="", scaled=0, metres=0) for row in ROWS}) == 16


@pytest.mark.parametrize("profile", ["demo", "smoke", "street", "kitti"])
def test_every_row_sets_the_same_keys_and_trains_as_long(profile, tmp_path):
    plan = plan_of(tmp_path, profile)
    changes = {row.name: plan.changes(row, 0) for row in ROWS if not row.real_labels}
    assert len({tuple(change) for change in changes.values()}) == 1
    assert changes.pop("ss")["stage2.steps"] == 0
    assert {change["stage2.steps"] for change in changes.values()} == {plan.settings.stage2.steps}


def test_a_row_gives_the_same_settings_whichever_ran_before(tmp_path):
    plan = plan_of(tmp_path, "demo")
    alone = applied(tmp_path, plan, "ours")
    for earlier in ("ss", "syn-l1"):
        applied(tmp_path, plan, earlier, seed=2)
    assert applied(tmp_path, plan, "ours") == alone
    assert (alone.stage1.video, alone.stage1.synthetic) == ("clips", "none")
    assert (terms(alone.stage2), alone.stage3.head) == ({"gradient"}, "scalenet")


def test_a_baseline_sees_no_video_and_gets_no_head(tmp_path):
    settings = applied(tmp_path, plan_of(tmp_path, "kitti"), "syn-silog", seed=1)
    for stage in (settings.stage1, settings.stage2):
        assert (stage.video, stage.synthetic, terms(stage)) == ("none", "vkitti2", {"silog"})
    assert (settings.stage3.head, settings.stage1.seed) == ("none", 1)


def test_rows_with_a_common_start_state_it_alike(tmp_path):
    plan = plan_of(tmp_path, "demo")

    def variants(stage):
        changes = (plan.changes(row, 0).items() for row in ROWS)
        return len({str([i for i in items if i[0].startswith(stage)]) for items in changes})

    assert variants("stage1") == 5
    assert variants(("stage1", "stage2")) == 13


def test_the_own_row_is_the_projects_loss_unless_that_is_the_papers(tmp_path):
    tuned = plan_of(tmp_path, "demo", "stage2.synthetic_loss.log_gradient=7")
    assert applied(tmp_path, tuned, "own-mix").stage2.synthetic_loss.log_gradient == 7
    assert len(terms(applied(tmp_path, plan_of(tmp_path, "smoke"), "own-mix").stage2)) > 1


def test_real_labels_are_the_training_drives_lidar(tmp_path):
    root = tmp_path / "Zoë's data, 2011"
    root.mkdir()
    write_kitti(root)
    plan = plan_of(tmp_path, "street", f"kitti.root={root}")
    assert "no real training labels" in plan.obstacle(ROW["delta-real"])

    entry = plan.settings.data["kitti_train"]._entries()[0]
    (root / entry.scans).mkdir(parents=True, exist_ok=True)
    (root / entry.scan).write_bytes(next(root.rglob("*.bin")).read_bytes())
    plan = plan_of(tmp_path, "street", f"kitti.root={root}")
    settings = applied(tmp_path, plan, "delta-real")
    read, _ = settings.data[settings.stage3.source].read().frames  # one scan, two cameras
    assert read().name.startswith(entry.drive)
    assert read().depth.shape == read().image.shape[:2] == (192, 640)
    assert np.count_nonzero(read().depth)


def test_an_rgbd_folder_gives_real_labels_unless_it_is_tested(tmp_path):
    rgbd = (f"rgbd.root={tmp_path}", "rgbd.fov=60")
    assert plan_of(tmp_path, "demo", *rgbd).real_labels is None
    twice = (f"data.again.root={tmp_path}", "data.again.kind=rgbd")
    assert plan_of(tmp_path, "demo", *rgbd, *twice).real_labels is None
    spare = plan_of(tmp_path, "demo", *rgbd, "tests=[unseen]")
    assert spare.changes(ROW["delta-real"], 0)["stage3.source"] == "rgbd"


def test_mistakes_are_refused_by_name(tmp_path):
    with pytest.raises(Refusal, match="'ours-gard' is not a row; use 'ours-grad'"):
        choose_rows(["ours-gard"])
    with pytest.raises(Refusal, match=r"stage2\.steps: is off"):
        plan_of(tmp_path, "probe")


def test_the_printed_commands_are_the_rows_options(tmp_path, monkeypatch, capsys):
    plan = plan_of(tmp_path, "demo")
    monkeypatch.chdir(tmp_path)
    ablate(["delta-real", "FixSyn"], 1, commands=True)
    _, command, skipped = capsys.readouterr().out.splitlines()
    assert shlex.split(command) == ["dvc", "exp", "run", "metrics", *plan.options(ROW["fixsyn"], 0)]
    assert skipped.startswith("# delta-real: skipped")


def test_seeds_give_a_mean_and_a_deviation_and_a_collapse_is_marked():
    scores = [{"t": {"median_scaled": {"abs_rel": error}}} for error in (0.1, 0.2, 0.3)]
    results = [Result(seed, "", found, seed == 1, {}) for seed, found in enumerate(scores)]
    line = Line(ROW["ss"], results, None)
    assert line.cells("t") == ["0.200 ± 0.100", "0.115", "", "", "", "3"]
    assert line.note == "collapsed to a constant (seed 1)"


def workspace(folder):
    files = [folder / "params.yaml", folder / "dvc.lock", *folder.glob("models/*/*")]
    states = [
        run(folder, "git", *words) for words in (["status", "-sb"], ["diff"], ["stash", "list"])
    ]
    return [path.read_bytes() for path in files], states, run(folder, "dvc", "queue", "status")


# Uncommitted edits to a loss, which make one row crash and another collapse.
SABOTAGE = """
LABEL_LOSSES["aligned_l1"] = lambda pair: 1 / 0
LABEL_LOSSES["l1"] = lambda pair: pair.inverse.log().mean()
"""


@pytest.mark.slow
def test_an_ablation_survives_a_kill_a_crash_and_a_collapse(project):
    run(project, "dvc", "exp", "run", "--queue", "--name", "mine", "-S", "stage3.steps=9")
    run(project, "fathom", "profile", "smoke", "stage2.lr=0.05")
    with (project / "pipeline/losses/labelled.py").open("a") as losses:
        losses.write(SABOTAGE)
    before = workspace(project)
    command = ("fathom", "ablate", "ss", "pt-ss-l1", "ours-l1", "delta-real")
    with Job(project, *command) as job:
        job.freeze_when(lambda: b"[2/3]" in job.log.read_bytes())
    output = run(project, *command, check=False)

    assert "[1/2] pt-ss-l1" in output and "ours-l1: failed" in output.splitlines()[-1]
    rows = json.loads((project / "reports/ablation/results.json").read_text())
    assert rows["ss"]["note"] == "" and rows["delta-real"]["note"].startswith("skipped")
    assert rows["pt-ss-l1"]["note"].startswith("collapsed")
    assert rows["pt-ss-l1"]["runs"][0]["scores"]["unseen"]["metres"]["abs_rel"] > 0
    assert "ZeroDivisionError" in rows["ours-l1"]["note"]
    own = json.loads((project / "reports/scores/unseen.json").read_text())["stage1"]
    assert rows["ss"]["runs"][0]["scores"]["unseen"] == own
    (log,) = project.glob("work/ablation/*/pt-ss-l1.0.log")
    assert "Running stage 'train@stage1'" not in log.read_text()

    assert workspace(project) == before
    assert rows["ss"]["runs"][0]["experiment"] in run(project, "dvc", "exp", "list")
    assert "Joint (PT SS), L1" in (project / "reports/index.html").read_text(encoding="utf-8")
    assert not list(project.glob("work/ablation/copy-*"))
