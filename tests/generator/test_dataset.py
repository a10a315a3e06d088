"""Options, resuming, sharding and publishing, with a stand-in for Blender."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from blender_gen.cli import main
from blender_gen.dataset import publish, render_dataset
from blender_gen.errors import Refusal
from blender_gen.formats import encode_exr
from blender_gen.options import RenderOptions
from blender_gen.pinhole import Intrinsics
from blender_gen.recipe import default_folder, pixel_settings

TINY = RenderOptions(count=8, size=(32, 32), workers=1)
CAMERA = {"fx": 50, "fy": 60, "cx": 31.5, "cy": 11.5, "width": 64, "height": 32}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".run" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_set_has_its_files_splits_and_sheets(stand_in, tmp_path):
    progress = []
    render_dataset(replace(TINY, out=tmp_path), lambda *step: progress.append(step))
    manifest = json.loads((tmp_path / "dataset.json").read_text())
    assert manifest["splits"]["validation"] == ["000003"]
    assert manifest["splits"]["test"] == ["000007"]
    assert len(manifest["splits"]["train"]) == 6
    assert (manifest["blender"], manifest["licence"]) == (["stand-in"], "CC0-1.0")
    assert len(contents(tmp_path)) == 3 * 8 + 3
    assert Image.open(tmp_path / "contact_sheet.png").size == (8 * 66, 34)
    assert "| age_years | 30 | 30.4 | 31.8 | 33.5 |" in (tmp_path / "data_sheet.md").read_text()
    assert progress == [(done, 8) for done in range(9)]


def test_raising_the_count_renders_only_the_new_samples(stand_in, tmp_path, monkeypatch):
    monkeypatch.setenv("DVC_ROOT", str(tmp_path))
    monkeypatch.delenv("FATHOM_WORK", raising=False)
    assert main(["--count", "20", "--size", "32x32"]) == 0
    [folder] = (tmp_path / "work" / "renders").iterdir()
    before = {name: data for name, data in contents(folder).items() if name[0] == "0"}
    stand_in.plan()
    assert render_dataset(replace(TINY, count=30)) == folder
    assert stand_in.drawn() == list(range(20, 30))
    assert before.items() <= contents(folder).items()


def test_shards_and_workers_change_nothing(stand_in, tmp_path):
    render_dataset(replace(TINY, out=tmp_path / "whole"))
    stand_in.plan()
    render_dataset(replace(TINY, out=tmp_path / "parts", shard=(1, 2), workers=2))
    assert stand_in.drawn() == [1, 3, 5, 7]
    render_dataset(replace(TINY, out=tmp_path / "parts", shard=(0, 2)))
    assert contents(tmp_path / "parts") == contents(tmp_path / "whole")


def test_a_clip_that_lost_a_file_is_made_again(stand_in, tmp_path):
    options = replace(TINY, out=tmp_path, count=2, frames=3)
    before = contents(render_dataset(options))
    (tmp_path / "000001/002.exr").unlink()
    assert contents(render_dataset(options)) == before


def test_other_settings_get_their_own_folder_and_leave_a_set_untouched(stand_in, tmp_path):
    before = contents(render_dataset(replace(TINY, out=tmp_path, count=1)))
    changes = {"seed": 1, "size": (32, 48), "scene": "street", "frames": 2, "samples": 9}
    changes |= {"camera_height": 1.2, "camera": Intrinsics(40, 40, 16, 16, 32, 32)}
    for name, value in changes.items():
        changed = replace(TINY, **{name: value})
        assert default_folder(pixel_settings(changed)) != default_folder(pixel_settings(TINY))
        with pytest.raises(Refusal, match=f"rendered with {name} "):
            render_dataset(replace(changed, out=tmp_path))
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["holiday.jpg", "000000.png", "dataset.json"])
def test_foreign_files_are_refused_untouched(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(Refusal, match=name):
        render_dataset(replace(TINY, out=tmp_path))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_publishing_links_exactly_the_first_samples(stand_in, tmp_path):
    folder = render_dataset(replace(TINY, out=tmp_path / "all"))
    fewer = replace(TINY, count=5, out=tmp_path / "five")
    publish(folder, fewer, tmp_path / "published")
    assert contents(tmp_path / "published") == contents(render_dataset(fewer))
    assert (tmp_path / "published/000004.exr").samefile(folder / "000004.exr")


def test_clips_published_as_video_carry_no_label(stand_in, tmp_path):
    options = replace(TINY, out=tmp_path / "all", count=1, frames=2)
    publish(render_dataset(options), options, tmp_path / "video", labels=False)
    files = contents(tmp_path / "video")
    frames = [f"000000/00{frame}.{suffix}" for frame in (0, 1) for suffix in ("json", "png")]
    assert sorted(files) == [*frames, "dataset.json"]
    assert list(json.loads(files["000000/001.json"])) == ["camera"]


def test_the_users_camera_is_scaled_to_the_size(stand_in, tmp_path):
    (tmp_path / "camera.json").write_text(json.dumps(CAMERA))
    half = {"fx": 25, "fy": 30, "cx": 15.5, "cy": 5.5, "width": 32, "height": 16}
    for name, size, expected in [("own", [], CAMERA), ("half", ["--size", "32x16"], half)]:
        main([f"--out={tmp_path / name}", "--count=1", f"--camera={tmp_path}/camera.json", *size])
        assert json.loads((tmp_path / name / "000000.json").read_text())["camera"] == expected


@pytest.mark.parametrize(
    "option",
    ["--count=0", "--seed=-1", "--size=4x4", "--shard=2/2", "--frames=0", "--timeout=nan",
     "--camera-height=165", "--camera=absent.json", "--camera=flat.json", "--camera=list.json",
     "--props=absent", "--out=flat.json", "--verify=."],
)  # fmt: skip
def test_bad_options_get_one_line(option, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "flat.json").write_text(json.dumps({**CAMERA, "fx": 0}))
    (tmp_path / "list.json").write_text("[1]")
    assert main(["--out=set", option]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert not (tmp_path / "set").exists()


def test_streets_refuse_props_instead_of_ignoring_them(tmp_path):
    with pytest.raises(Refusal, match="people scenes only"):
        RenderOptions(scene="street", props=tmp_path)


def test_verify_names_each_damaged_sample(stand_in, tmp_path, capsys):
    render_dataset(replace(TINY, out=tmp_path))
    assert main(["--verify", str(tmp_path)]) == 0
    (tmp_path / "000001.png").write_bytes((tmp_path / "000001.png").read_bytes()[:200])
    (tmp_path / "000002.json").unlink()
    for name, depth, person in [("000004", np.nan, 1), ("000005", 2, 0), ("000006", 2, 5)]:
        labels = {"Z": np.full((32, 32), depth), "person": np.full((32, 32), person)}
        (tmp_path / f"{name}.exr").write_bytes(encode_exr(labels))
    capsys.readouterr()
    assert main(["--verify", str(tmp_path)]) == 1
    named = [line[:6] for line in capsys.readouterr().out.splitlines()[:-1]]
    assert named == ["000001", "000002", "000004", "000005", "000006"]


def test_a_smaller_run_leaves_a_larger_sets_summary_whole(stand_in, tmp_path):
    for count in (3, 1):
        render_dataset(RenderOptions(tmp_path / "set", count, size=(32, 32)))
    assert json.loads((tmp_path / "set/dataset.json").read_text())["count"] == 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [({}, "another shape"), ({"fx": 4.2, "fy": 4.2}, "millimetres"), ({"k1": -0.1}, "distortion"),
     ({"cx": 0.5, "cy": 0.5}, "normalised"), ({"cx": 2000}, "outside its picture")],
)  # fmt: skip
def test_a_calibration_that_cannot_be_meant_is_refused(change, cause, tmp_path, capsys):
    fields = {"fx": 1400, "fy": 1400, "cx": 960, "cy": 540, "width": 1920, "height": 1080}
    (tmp_path / "camera.json").write_text(json.dumps({**fields, **change}))
    assert main(["--camera", str(tmp_path / "camera.json"), "--size", "64x64"]) == 1
    assert cause in capsys.readouterr().err
