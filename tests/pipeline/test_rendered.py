"""The generator and the trainer must mean the same thing by a camera."""

import json

import numpy as np
import pytest
import torch

from blender_gen.dataset import render_dataset
from pipeline.data.depth_files import read_depth
from pipeline.data.images import read_image
from pipeline.geometry.camera import Camera
from pipeline.geometry.warp import sample, warp
from pipeline.stages import render

SKEWED = Camera(150.0, 135.0, 85.0, 54.0, 160, 128)


@pytest.mark.parametrize("scene", ["people", "street"])
def test_true_depth_and_pose_warp_one_rendered_frame_into_the_next(scene, tmp_path):
    (tmp_path / "camera.json").write_text(json.dumps(vars(SKEWED)))
    wanted = render.RenderSet(
        scene=scene, count=1, frames=3, size="160x128", camera=str(tmp_path / "camera.json")
    )
    render.run(wanted, tmp_path / "clips")
    clip = render_dataset(wanted.options()) / "000000"
    records = [json.loads((clip / f"00{n}.json").read_text()) for n in (0, 1)]
    target, source = (
        torch.tensor(read_image(clip / f"00{n}.png")).permute(2, 0, 1)[None] / 255 for n in (0, 1)
    )
    inverse = 1 / torch.tensor(read_depth(clip / "000.exr"))[None, None]
    transform = np.linalg.inv(records[1]["pose"]) @ np.array(records[0]["pose"])
    intrinsics = Camera(**records[0]["camera"]).matrix
    arrays = (np.mgrid[:128, :160][[1, 0]], transform, intrinsics)  # first, each pixel's x and y
    places, *geometry = (torch.tensor(array).float()[None] for array in arrays)
    pixels = warp(places, inverse, *geometry).permute(0, 2, 3, 1)
    inside = ((pixels > 0.01) & (pixels < torch.tensor([158.99, 126.99]))).all(dim=3)

    def error(offset):
        return (sample(source, pixels + torch.tensor(offset)) - target).abs().mean(1)[inside].mean()

    assert error((0, 0)) < 0.6 * (source - target).abs().mean()
    # Occlusions and resampling leave some pixels wrong, but not the typical one.
    assert (sample(source, pixels) - target).abs().mean(1)[inside].median() < 0.02
    assert all(error((0, 0)) < error(step) for step in ((0.5, 0), (-0.5, 0), (0, 0.5), (0, -0.5)))

    published = (tmp_path / "clips/000000").iterdir()
    assert {path.suffix for path in published} == {".png", ".json"}
    assert list(json.loads((tmp_path / "clips/000000/000.json").read_text())) == ["camera"]
