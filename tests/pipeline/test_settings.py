import subprocess
import sys

import pytest

from blender_gen.errors import Refusal
from pipeline.profiles import NAMES, build_profile
from pipeline.profiles.params_file import write_params
from pipeline.runtime.code import SOURCE_ROOT
from pipeline.runtime.settings import read_params
from pipeline.stages import check


def read(path):
    return check.arguments(read_params(path))[0]


@pytest.fixture
def params(tmp_path):
    write_params(tmp_path / "params.yaml", "demo", build_profile("demo", ["stage1.lr=0.0001"]))
    return tmp_path / "params.yaml"


def test_the_commands_that_only_read_settings_load_no_large_library():
    modules = "sys, pipeline.clean, pipeline.project, pipeline.stages.scan"
    script = f"import {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"torch", "onnxruntime", "av", "h5py", "dvc"} & set(loaded)


def test_the_checked_out_settings_are_valid():
    assert read(SOURCE_ROOT / "params.yaml").tests


@pytest.mark.parametrize("name", NAMES)
def test_each_profile_reads_back_as_written(name, tmp_path):
    settings = build_profile(name, ["rgbd.root=/a folder/with: #signs é", "stage1.lr=1e-5"])
    write_params(tmp_path / "params.yaml", name, settings)
    assert read(tmp_path / "params.yaml") == settings


def test_exponents_crlf_and_a_bom_are_read_as_meant(params):
    clean = read(params)
    text = params.read_text().replace("lr: 0.0001", "lr: 1e-4").replace("\n", "\r\n")
    params.write_bytes(text.encode("utf-8-sig"))
    assert read(params) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  steps:", "  stpes:", "stage1: unknown key 'stpes'; did you mean 'steps'"),
        ("stage3:", "stage_3:", "unknown key 'stage_3'; did you mean 'stage3'"),
        ("lr: 0.0001", "lr: -1", "stage1.lr: .*greater than 0"),
        ("lr: 0.0001", "lr: .nan", "stage1.lr"),
        ("lr: 0.0001", "lr: 0,001", "stage1.lr: .*'0,001'"),
        ("lr: 0.0001", "lr: 0.1\n  lr: 0.2", "duplicate key"),
        ("video: clips", "video: clip", "stage1.video: .*clips, none"),
        ("synthetic: synthetic", "synthetic: clips", "stage2.synthetic"),
        ("seed: 2", "seed: 0", "'unseen' shows the scenes of 'synthetic'"),
        ('["unseen"]', "[clips]", "tests: 'clips' is not a source of that kind"),
    ],
)
def test_a_mistake_is_refused_in_one_line(params, old, new, message):
    params.write_text(params.read_text().replace(old, new, 1))
    with pytest.raises(Refusal, match=message) as refusal:
        read(params)
    assert "\n" not in str(refusal.value)


def test_a_profile_replaces_another_but_never_the_users_edits(params):
    write_params(params, "smoke", build_profile("smoke"))
    edited = params.read_text().replace("steps: 3", "steps: 4")
    params.write_text(edited)
    with pytest.raises(Refusal, match="--force"):
        write_params(params, "demo", build_profile("demo"))
    assert params.read_text() == edited
    write_params(params, "demo", build_profile("demo"), force=True)
    assert read(params) == build_profile("demo")


@pytest.mark.parametrize("name", ["street", "kitti", "nyu", "scannet"])
def test_a_missing_data_set_is_refused_with_what_to_get(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = build_profile(name)
    with pytest.raises(Refusal) as refusal:
        check.run(settings)
    assert next(iter(settings.data.values())).how_to_get in str(refusal.value)


def test_naming_a_root_puts_the_data_to_use():
    settings = build_profile(
        "portrait", ["video.root=a", "video.fov=70", "vkitti2.root=b", "rgbd.root=c"]
    )
    assert (settings.stage1.video, settings.stage2.video) == ("video", "video")
    assert (settings.data["video"].root, settings.data["video"].fov) == ("a", 70)
    assert "clips" not in settings.render
    assert (settings.stage2.synthetic, settings.stage2.mixed_in) == ("synthetic", "vkitti2")
    assert settings.tests == ("unseen", "rgbd")


@pytest.mark.parametrize("kind", ["kitti", "make3d", "nyu", "scannet"])
def test_an_added_benchmark_is_a_test_set(kind):
    assert build_profile("demo", [f"{kind}.root=a"]).tests == ("unseen", kind)


def test_clips_that_no_stage_would_read_are_refused():
    with pytest.raises(Refusal, match="trains on no video"):
        build_profile("probe", ["video.root=a"])


def test_the_kitti_profile_is_the_papers_recipe():
    settings = build_profile("kitti")
    network = {"encoder": "resnet18", "size": "640x192", "depth_range": (0.1, 100)}
    assert settings.network.model_dump() == {**network, "canonical_camera": False}
    assert not settings.render
    assert not settings.searched
    for stage, epochs, lr in ((settings.stage1, 20, 1e-4), (settings.stage2, 10, 1e-5)):
        assert (stage.steps * stage.batch, stage.batch, stage.lr) == (39810 * epochs, 12, lr)
        assert (stage.decay, stage.views, stage.encoder_lr, stage.weight_decay) == ("step", 0, 1, 0)
        assert not stage.camera_effects
        assert tuple(dict(stage.video_loss).values()) == ("network", 1, 1e-3, 0)
    assert {name for name, weight in settings.stage2.synthetic_loss if weight} == {"gradient"}
    assert (settings.stage2.synthetic, settings.stage3.source) == ("vkitti2", "vkitti2")
    assert settings.tests == ("kitti_test", "make3d")
