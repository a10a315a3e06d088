"""Stage 1 through real DVC: killed, queued, and spread over processes and machines."""

import re
import socket

import psutil
import pytest
from PIL import Image

from pipeline.models.card import digest_model
from tests.pipeline.conftest import Walk
from tests.pipeline.processes import Job
from tests.pipeline.projects import commit, copy_checkout, copy_project, run
from tests.waiting import PATIENCE_SECONDS, wait_for

pytestmark = pytest.mark.slow

STEPS = 24
SETTINGS = (
    *("video.root=my walk", "video.focal_px=110", "network.size=64x64"),
    *("render.synthetic.count=2", "render.synthetic.size=64x64", "stage1.synthetic=synthetic"),
    *(f"stage1.steps={STEPS}", "stage1.batch=2"),
)
# Saves after every step. On request, the disk stalls halfway through replacing a checkpoint.
EAGER_CHECKPOINTS = """
import os

INTERVAL_SECONDS, save_whole = 0, save_file


def save_file(tensors, path, notes):
    save_whole(tensors, path, notes)
    if os.environ.get("STALL") and any(path.parent.glob("[!.]*")):
        os.truncate(path, path.stat().st_size // 2)
        Path(os.environ["STALL"]).touch()
        time.sleep(600)
"""
STAGE = ("python", "-m", "pipeline.stages", "train", "stage1")
REPRO = ("dvc", "repro", "--single-item", "train@stage1")
EXPERIMENT = ("dvc", "exp", "run", "--single-item", "train@stage1")


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A project with stage 1's data, which comes from a relative path."""
    folder = copy_checkout(tmp_path_factory.mktemp("prepared"))
    (folder / "my walk").mkdir()
    for index in range(5):
        Image.fromarray(Walk().frame(index).image).save(folder / f"my walk/{index}.png")
    with (folder / ".gitignore").open("a") as ignored:
        ignored.write("/my walk\n")
    with (folder / "pipeline/training/checkpoint.py").open("a") as source:
        source.write(EAGER_CHECKPOINTS)
    run(folder, "fathom", "profile", "demo", *SETTINGS)
    run(folder, "dvc", "repro", "ingest@video", "pack@synthetic")
    commit(folder)
    return folder


@pytest.fixture(scope="module")
def unbroken(prepared, tmp_path_factory):
    folder = copy_project(prepared, tmp_path_factory.mktemp("unbroken") / "project")
    run(folder, *STAGE)
    return digest_model(folder / "models/relative")


@pytest.fixture
def project(prepared, tmp_path):
    return copy_project(prepared, tmp_path / "project")


def starting(project):
    return lambda: (project / "work/features").exists()


def saved(project):
    return lambda: any(project.glob("work/checkpoints/[!.]*"))


def saving_again(project):
    return (project.parent / "stalled").exists


def kill_when(moment, project, *command):
    stall = str(project.parent / "stalled") if moment is saving_again else ""
    with Job(project, *command, STALL=stall) as job:
        job.freeze_when(moment(project))


def resumed_midway(output):
    return 0 < int(re.search(r"Resuming after step (\d+)", output)[1]) < STEPS


def experiments_model(project, name):
    """`dvc exp apply` would want the outputs of the stages that did not run, too."""
    revision = run(project, "git", "for-each-ref", "--format=%(objectname)", f"refs/exps/**/{name}")
    run(project, "git", "restore", "--source", revision.strip(), "dvc.lock")
    run(project, "dvc", "checkout", "--force", "models/relative")
    return digest_model(project / "models/relative")


def test_repro_killed_at_several_moments_ends_as_an_unbroken_run(project, unbroken):
    for moment in (starting, saved, saving_again):
        kill_when(moment, project, *REPRO)
    assert list(project.glob("work/checkpoints/.*"))  # the half-written one
    assert resumed_midway(run(project, *REPRO))
    assert digest_model(project / "models/relative") == unbroken


def test_a_killed_experiment_resumes(project, unbroken):
    kill_when(saving_again, project, *EXPERIMENT)
    assert resumed_midway(run(project, *EXPERIMENT))
    assert digest_model(project / "models/relative") == unbroken


def test_a_killed_queue_resumes_and_one_crash_spares_the_others(project, unbroken):
    def queue(name, *changes):
        run(project, "dvc", "exp", "run", "--queue", "--name", name, *changes, "train@stage1")

    def data():
        paths = [*project.glob("work/renders/*/0*"), *project.glob("work/video/*")]
        return {path: path.stat().st_mtime_ns for path in paths}

    def cleared():
        """DVC takes a dead process for a live one until the system has reaped it."""
        run(project, "dvc", "queue", "kill", "killed", check=False)
        return "Running" not in run(project, "dvc", "queue", "status")

    before = data()
    queue("killed")
    kill_when(saving_again, project, "dvc", "exp", "run", "--run-all")
    wait_for(cleared)  # or DVC would wait for it for ever
    queue("again")
    queue("crashes", "-S", "stage1.lr=1e30", "-S", "stage1.decay=step")
    queue("other", "-S", "stage1.seed=1")
    with Job(project, "dvc", "exp", "run", "--run-all") as job:
        job.main.wait(PATIENCE_SECONDS)
    output = "".join(log.read_text() for log in project.glob(".dvc/tmp/exps/run/*/*.out"))
    assert resumed_midway(output)
    assert output.count("Resuming") == 1  # changed settings start afresh
    assert "the loss is NaN" in output
    assert data() == before
    assert "Running stage 'ingest" not in output
    assert experiments_model(project, "again") == unbroken != experiments_model(project, "other")


def test_a_stage_whose_code_is_edited_meanwhile_fails_and_keeps_its_checkpoint(project):
    with Job(project, *STAGE) as job:
        job.freeze_when(saved(project))
        with (project / "pipeline/training/loop.py").open("a") as source:
            source.write("# edited\n")
        job.signal_all(psutil.Process.resume)
        assert "edited while it ran" in job.finish(status=1)
    assert saved(project)()


def test_a_refusal_in_two_processes_is_said_once(project):
    run(project, "fathom", "profile", "demo", *SETTINGS, "cluster.processes=2")
    with Job(project, *STAGE, FATHOM_WEIGHTS="absent") as job:
        (line,) = job.finish(status=1).splitlines()
    assert "set FATHOM_WEIGHTS" in line


def test_two_processes_end_with_a_killed_dvc_and_then_resume(project):
    run(project, "fathom", "profile", "demo", *SETTINGS, "cluster.processes=2")
    with Job(project, *REPRO) as job:
        job.freeze_when(saved(project))
        assert sum("RANK" in process.environ() for process in job.processes()) == 2
        job.main.kill()
        job.main.wait()
        job.signal_all(psutil.Process.resume)
        wait_for(lambda: not job.processes(), pause=0.1)
    with Job(project, *REPRO) as job:
        assert "Resuming" in job.finish()
    assert (project / "models/relative/card.json").exists()


def test_two_machines_end_with_identical_weights(project, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        meeting = ("cluster.host=127.0.0.1", f"cluster.port={probe.getsockname()[1]}")
    run(project, "fathom", "profile", "demo", *SETTINGS, "cluster.machines=2", *meeting)
    clone = copy_project(project, tmp_path / "clone")
    with (
        Job(project, *REPRO, FATHOM_MACHINE="0") as first,
        Job(clone, *REPRO, FATHOM_MACHINE="1") as second,
    ):
        first.finish()
        second.finish()
    assert digest_model(project / "models/relative") == digest_model(clone / "models/relative")
