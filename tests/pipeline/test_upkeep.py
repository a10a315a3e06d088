"""`fathom clean`, `fathom doctor` and the feature cache's cap."""

import json
import os
import re

import pytest
import torch

from blender_gen.errors import Refusal
from blender_gen.folder import render_lock
from blender_gen.recipe import default_folder, pixel_settings
from blender_gen.work import work_folder, work_lock
from pipeline.clean import clean_work
from pipeline.doctor import estimate, examine
from pipeline.profiles import build_profile
from pipeline.profiles.params_file import write_params
from pipeline.stages.launch import PARAMS
from pipeline.stages.rehearsal import Pace
from pipeline.training.checkpoint import Checkpoint, Progress
from pipeline.training.storage import CappedFolder
from tests.pipeline.projects import commit, run


@pytest.fixture
def use_profile(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def use(name, *assignments):
        write_params(PARAMS, name, settings := build_profile(name, assignments))
        return settings

    return use


def write(name, age=0):
    path = work_folder() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("content")
    os.utime(path, (1e9 - age, 1e9 - age))
    return path


def write_checkpoint(digit, settings, finished, age=0):
    path, network = work_folder() / f"checkpoints/{digit * 16}.safetensors", torch.nn.Linear(1, 1)
    optimiser = torch.optim.SGD(network.parameters())
    Checkpoint(path, settings, network, optimiser).save(Progress(1), finished)
    os.utime(path, (1e9 - age, 1e9 - age))
    return path


def write_set(settings, **changes):
    pixels = {**pixel_settings(settings.render["synthetic"].options()), **changes}
    folder = default_folder(pixels)
    write(folder / "000000.png")
    (folder / "dataset.json").write_text(json.dumps({"settings": pixels}))
    return folder


def test_clean_removes_only_what_is_stale_and_fathoms_own(use_profile, capsys):
    settings, other = use_profile("demo"), build_profile("smoke")
    stale = [
        write_checkpoint("1", other.stage1, finished=False),
        write_checkpoint("2", settings.stage1, finished=True, age=9),
        write(f"checkpoints/.77.{'a' * 16}.safetensors"),
        write(f"features/{'a' * 16}/{'b' * 32}-64", age=10**6),
        write(f"packing/{'a' * 16}/frames-00000.safetensors").parent,
        write(f"taught/{'a' * 16}/index.json").parent,
        write(f"video/{'a' * 16}.rgb"),
    ]
    kept = [
        write_checkpoint("3", settings.stage1, finished=True),
        write_checkpoint("4", settings.stage1, finished=False, age=99),
        write(f"features/{'a' * 16}/{'c' * 32}-64"),
        write_set(settings),
        *map(write, ["video/walk.mov", "checkpoints/best.safetensors", "renders/mine/000000.png"]),
        write(f"packing/{'b' * 16}/notes.txt"),
        write(write_set(settings, seed=8) / "notes.txt"),
    ]
    unused_set, busy_set = write_set(settings, generator="older"), write_set(settings, seed=9)
    clean_work(dry_run=True, renders=True)
    assert all(path.exists() for path in (*stale, *kept, unused_set))
    assert "Would remove checkpoints: 2" in capsys.readouterr().out
    clean_work()
    assert [path for path in (*stale, *kept, unused_set) if path.exists()] == [*kept, unused_set]
    with render_lock(busy_set):
        clean_work(renders=True)
    assert all(path.exists() for path in (*kept, busy_set))
    assert not unused_set.exists()


def test_clean_spares_an_unfinished_ingestion_and_a_running_stage(use_profile):
    use_profile("demo", "video.root=walk")
    shard = write(f"packing/{'a' * 16}/frames-00000.safetensors")
    clean_work()
    assert shard.exists()
    with work_lock(shared=True), pytest.raises(Refusal, match="a stage is running"):
        clean_work()


def test_clean_spares_a_rendered_set_that_is_read_as_outside_data(use_profile):
    read, unused = (write_set(build_profile("demo"), seed=seed) for seed in (8, 9))
    use_profile("demo", f"video.root={read}")
    clean_work(renders=True)
    assert (read.exists(), unused.exists()) == (True, False)


def test_clean_spares_the_checkpoint_of_a_killed_ablation(use_profile):
    use_profile("demo")
    row = build_profile("demo", ["stage1.seed=5"])
    write("ablation/copy-1/project/params.yaml").write_text(row.model_dump_json())
    checkpoint = write_checkpoint("1", row.stage1, finished=False)
    clean_work()
    assert checkpoint.exists()


def test_clean_spares_what_a_queued_experiment_needs(use_profile, tmp_path):
    use_profile("demo")
    (tmp_path / ".dvc").mkdir()
    (tmp_path / ".dvc/config").write_text("[core]\nanalytics = false\ncheck_update = false\n")
    (tmp_path / "dvc.yaml").write_text("stages: {only: {cmd: echo, params: [stage1, render]}}")
    run(tmp_path, "git", "init")
    commit(tmp_path)
    changes = ("stage1.seed=5", "render.synthetic.seed=5")
    run(tmp_path, "dvc", "exp", "run", "--queue", "-S", changes[0], "-S", changes[1])
    queued = build_profile("demo", changes)
    needed = [write_checkpoint("1", queued.stage1, False), write_set(queued, generator="older")]
    clean_work(renders=True)
    assert all(path.exists() for path in needed)


def test_a_full_cache_drops_what_earlier_runs_used_least_recently(monkeypatch):
    monkeypatch.setenv("FATHOM_FEATURES_GB", "22e-9")  # room for three
    names = [f"encoder/{digit * 32}-64" for digit in "012345"]
    for name, age in zip(names, (30, 20, 10), strict=False):
        write(f"features/{name}", age)
    cache = CappedFolder(work_folder() / "features")
    assert cache.read(names[0]) == b"content"
    for name in names[3:]:
        cache.write(name, b"content")
    assert [name for name in names if cache.read(name)] == [names[0], *names[3:5]]


def test_the_estimate_counts_each_step_and_each_cached_view_once(monkeypatch):
    monkeypatch.setattr(estimate, "rehearse", lambda *_: Pace(step=1.0, encoding=0.01))
    each = ("steps=1000", "batch=4", "views=2", "mixed_in=none")
    stages = [f"stage{number}.{setting}" for number in "123" for setting in each]
    sets = ("render.synthetic.count=300", "render.clips.count=10", "render.clips.frames=7")
    settings = build_profile("demo", [*stages, *sets, "stage3.batch=8"])
    expected = {"stage1": 1000 + 1, "stage2": 1000 + 6, "stage3": 2000}
    assert estimate.training_seconds(settings) == pytest.approx(expected)


@pytest.mark.slow
def test_the_doctor_passes_a_ready_machine_and_names_each_fault(use_profile, capsys, monkeypatch):
    use_profile("smoke")
    assert examine()
    found = capsys.readouterr().out
    assert re.search(r"Time +about \d+ (s|min)", found)
    assert all(part in found for part in ("render synthetic", "stage1", "stage3", "distil"))
    monkeypatch.setenv("FATHOM_BLENDER", "absent")
    monkeypatch.setenv("FATHOM_WEIGHTS", "absent")
    assert not examine()
    assert re.findall(r"FAIL +(\w+)", capsys.readouterr().out) == ["Weights", "Blender"]
