import json

import numpy as np
import pytest

from blender_gen.errors import Refusal
from pipeline.data.make3d import Make3d
from pipeline.data.packed import PackedSet
from pipeline.data.packing import pack
from pipeline.stages import evaluate
from tests.pipeline.trees import write_make3d


@pytest.fixture
def make3d(tmp_path):
    return Make3d(root=str(write_make3d(tmp_path / "make3d")))


def test_frames_are_the_central_band_through_the_training_camera(make3d):
    source = make3d.read()
    frame = source.frames[0]()
    assert (len(source.frames), source.protocol) == (3, "make3d")
    assert frame.image.shape == (192, 640, 3)
    assert frame.image[..., 1].min() > 180
    assert frame.depth.shape == (21, 305)
    assert frame.depth[:, 100].tolist() == list(range(17, 38))
    assert frame.camera.fx == pytest.approx(721.5 * 640 / 1242, rel=1e-3)


@pytest.mark.parametrize("pattern", ["Test134/img-op1*", "Gridlaserdata/*-op1*"])
def test_a_corrupt_file_is_named_and_the_rest_is_used(make3d, pattern, capsys):
    (path,) = make3d.located().glob(pattern)
    path.write_bytes(path.read_bytes()[:5000])
    assert len(make3d.read().frames) == 2
    assert f"Skipped {path}" in capsys.readouterr().err


def test_a_copy_with_no_readable_pair_is_refused(make3d):
    for path in make3d.located().glob("Gridlaserdata/*"):
        path.unlink()
    with pytest.raises(Refusal, match="no readable pair"):
        make3d.read()


def test_truth_of_another_size_than_the_picture_is_packed_and_scored(make3d, untrained, tmp_path):
    pack(make3d.read(), tmp_path / "packed")
    assert PackedSet(tmp_path / "packed").frame(0).depth.shape == (21, 305)
    evaluate.run({"stage3": untrained / "metric"}, tmp_path / "packed", tmp_path)
    scores = json.loads((tmp_path / "packed.json").read_text())
    errors = np.log10(np.arange(17, 38) / 27)
    assert scores["constant"]["metres"]["rmse_log10"] == pytest.approx(
        np.sqrt(np.mean(errors**2)), abs=1e-4
    )
    assert scores["stage3"]["metres"]["rmse_log10"] > 0
