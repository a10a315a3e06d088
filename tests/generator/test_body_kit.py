"""The kit holds nothing from which a child or a bare body could be made."""

import numpy as np
import pytest
import torch

from blender_gen.scene.materials import WHITE
from blender_gen.scene.people.kit import BONE, BONES, KIT_VERSION, YOUNGEST, load_kit
from blender_gen.scene.shapes import sheet
from pipeline.data import body_kit
from pipeline.data.simplify import simplified


@pytest.fixture(scope="module")
def kit():
    return load_kit()


@pytest.mark.parametrize("sex", ["boys", "girls"])
def test_the_youngest_shape_is_adult_by_annys_own_calibration(sex):
    saved = torch.load(body_kit.asset(f"shape_calibration/{sex}.pth"), weights_only=True)
    mapping = saved["morphological_age_mapping"]
    age = (2 + body_kit.old_share(YOUNGEST)) / 3
    years = np.interp(age, mapping["anny_age_anchors"], mapping["morphological_age_anchors"])
    assert years == pytest.approx(21)


@pytest.mark.parametrize("level", ["fine_skin", "medium_skin", "coarse_skin"])
def test_there_is_no_skin_between_the_collarbones_and_the_knees(kit, level):
    joints = kit.face_space[-len(BONES) - 2 :]
    x, _, z = kit.face_space[getattr(kit, level)].reshape(-1, 3).T
    between = (z >= joints[BONE["calf_l"], 2]) & (z < joints[BONE["clavicle_l"], 2] - 0.04)
    assert np.abs(x[between]).min() > joints[BONE["upperarm_l"], 0]  # only arms
    assert not (between & (z < joints[BONE["thigh_l"], 2])).any()


def test_skin_weights_sum_to_one(kit):
    assert kit.weights[np.unique(kit.fine_skin)].sum(1) == pytest.approx(1, abs=1e-5)


def test_a_simplified_square_keeps_its_area_and_facing():
    steps = np.linspace(0, 1, 12)
    square = sheet(np.stack([*np.meshgrid(steps, steps), np.zeros((12, 12))], axis=-1), WHITE)
    (faces,) = simplified(square.vertices, square.faces, [100], longest_edge=0.5)
    first, second, third = square.vertices[faces].transpose(1, 0, 2)
    areas = np.cross(second - first, third - first)[:, 2] / 2
    assert len(faces) == 100 and areas.min() > 0 and areas.sum() == pytest.approx(1)


@pytest.mark.slow
def test_baking_again_gives_the_same_kit_and_leaves_one_file(kit, tmp_path, monkeypatch):
    monkeypatch.setenv("FATHOM_BODY_KIT", str(tmp_path / "kit.npz"))
    assert [body_kit.ensure_body_kit()] == list(tmp_path.iterdir())
    for name, array in vars(load_kit()).items():
        assert np.array_equal(array, getattr(kit, name)), name


def test_the_kit_is_the_one_that_its_version_stands_for(kit):
    """Renders are keyed by the version, so a kit that changes needs a new one."""
    arrays = vars(kit).values()
    level = sum(np.abs(array).mean(dtype=float) for array in arrays if array.dtype.kind == "f")
    assert (KIT_VERSION, level) == pytest.approx((1, 0.9947636), abs=1e-6)
