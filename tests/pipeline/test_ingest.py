"""Scanning and packing, whatever the kind of data."""

import json
import os
import pickle
import shutil
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from blender_gen.errors import Refusal
from pipeline.data import packing
from pipeline.data.packed import PackedSet
from pipeline.data.rgbd import RgbdFolder
from pipeline.data.samples import Frame, Source
from pipeline.data.video.dataset import Videos
from pipeline.geometry.camera import Camera
from pipeline.profiles import build_profile
from pipeline.stages import check, ingest, scan
from tests.pipeline.trees import write_kitti, write_scannet


def lens(focal):
    return json.dumps(asdict(Camera.from_focal_px(focal, 80, 60)))


def manifest(root, **settings):
    scan.run(RgbdFolder(root=str(root), **settings), root.parent / "manifest.json")
    return json.loads((root.parent / "manifest.json").read_text())


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "tree/inner").mkdir(parents=True)
    for name in ("a.jpg", "inner/b.jpg"):
        (tmp_path / "tree" / name).write_text(name)
    return tmp_path / "tree"


def test_copying_touching_and_litter_leave_the_manifest_as_it_was(tree, tmp_path):
    before = manifest(tree)
    (tree / "a.jpg").touch()
    (tree / ".DS_Store").write_text("litter")
    assert manifest(tree) == manifest(shutil.copytree(tree, tmp_path / "copy")) == before


def _replace_unnoticeably(path):
    status = path.stat()
    path.write_text(path.read_text().upper())
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize(
    "change",
    [
        lambda tree: (tree / "inner/c.jpg").write_text("new"),
        lambda tree: (tree / "inner/b.jpg").unlink(),
        lambda tree: (tree / "a.jpg").rename(tree / "c.jpg"),
        lambda tree: _replace_unnoticeably(tree / "a.jpg"),
        lambda tree: (tree.parent / "camera.json").write_text(lens(90)),
    ],
    ids=["added", "removed", "renamed", "replaced", "recalibrated"],
)
def test_a_real_change_changes_the_manifest(tree, change):
    (tree.parent / "camera.json").write_text(lens(80))
    before = manifest(tree, camera=str(tree.parent / "camera.json"))
    change(tree)
    assert manifest(tree, camera=str(tree.parent / "camera.json")) != before


def test_choosing_another_calibration_inside_the_root_changes_the_manifest(tree):
    (tree / "walk.mp4").touch()
    (tree / "wide.json").write_text(lens(50))
    (tree / "long.json").write_text(lens(90))
    for name in ("wide", "long"):
        scan.run(Videos(root=str(tree), camera=f"{tree}/{name}.json"), tree.parent / name)
    assert (tree.parent / "wide").read_text() != (tree.parent / "long").read_text()


def test_a_drive_or_clip_in_both_training_and_a_test_is_refused(tmp_path, walk):
    write_kitti(tmp_path)
    lists = [f"kitti.{part}={tmp_path}/train_files.txt" for part in ("train", "test")]
    with pytest.raises(Refusal, match="also in training"):
        check.run(build_profile("street", [f"kitti.root={tmp_path}", *lists]))
    drive = next(tmp_path.glob("*/*_sync/image_02/data"))
    assert drive.parents[1].name in Videos(root=str(drive)).recordings()
    (tmp_path / "walk").mkdir()
    for index in range(3):
        Image.fromarray(walk.frame(index).image).save(tmp_path / f"walk/{index}.jpg")
    with pytest.raises(Refusal, match="walk is also in training"):
        check.run(build_profile("demo", [f"{k}.root={tmp_path}/walk" for k in ("video", "rgbd")]))


def test_video_of_a_scannet_test_room_is_refused(tmp_path):
    write_scannet(tmp_path)
    scene = next(tmp_path.glob("scans_test/scene*"))
    (scene / "walk.mp4").touch()
    with pytest.raises(Refusal, match="also in training"):
        check.run(build_profile("demo", [f"scannet.root={tmp_path}", f"video.root={scene}"]))


def test_packing_resumes_and_gives_the_same_files(walk, tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "LONGEST_SHARD", 2)
    source, read = walk.source(labelled=False), []
    packing.pack(source, tmp_path / "unbroken")
    with pytest.raises(ZeroDivisionError):
        packing.pack(
            replace(source, frames=[*source.frames[:4], lambda: 1 / 0]), tmp_path / "resumed"
        )
    counted = [lambda i=i: read.append(i) or source.frames[i]() for i in range(5)]
    packing.pack(replace(source, frames=counted), tmp_path / "resumed")
    assert read == [0, 4]  # the first tells the size of a frame
    unbroken, resumed = (
        {p.name: p.read_bytes() for p in (tmp_path / n).iterdir()} for n in ("unbroken", "resumed")
    )
    assert unbroken == resumed


def test_two_runs_ingest_the_same_data_at_once(walk, tmp_path):
    def slowly():
        time.sleep(0.4)
        return walk.frame(0)

    dataset = SimpleNamespace(read=lambda: Source([slowly], "none"))
    (tmp_path / "manifest").touch()
    outs = [tmp_path / "first", tmp_path / "second"]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(partial(ingest.run, dataset, tmp_path / "manifest"), outs))
    for out in outs:
        assert (PackedSet(out).frame(0).image == walk.frame(0).image).all()


def test_a_damaged_shard_is_refused_by_name(packed, tmp_path):
    folder = shutil.copytree(packed / "pairs", tmp_path / "pairs")
    os.truncate(folder / "frames-00000.safetensors", 5000)
    with pytest.raises(Refusal, match="frames-00000"):
        PackedSet(folder).frame(0)


@pytest.mark.slow
def test_100000_frames_make_a_few_hundred_files_in_bounded_memory(tmp_path):
    def read():
        return Frame("a", np.zeros((16, 16, 3), np.uint8), Camera.from_fov(60, 16, 16))

    tracemalloc.start()
    packing.pack(Source([read] * 100_000, "none"), tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(list(tmp_path.iterdir())) < 300
    assert peak < 10e6  # the pixels alone are 77 MB
    assert PackedSet(tmp_path).frame(99_999).image.shape == (16, 16, 3)


def test_a_set_that_has_been_read_can_be_sent_to_another_process(packed):
    pairs = PackedSet(packed / "pairs")
    depth = pairs.frame(1).depth
    assert np.array_equal(pickle.loads(pickle.dumps(pairs)).frame(1).depth, depth)
