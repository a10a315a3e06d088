from dataclasses import dataclass

import cv2
import numpy as np
import pytest
import torch

from pipeline.data.packing import pack
from pipeline.data.samples import Frame, Source
from pipeline.geometry.camera import Camera
from pipeline.models.card import Architecture, Card
from pipeline.models.depth import DepthModel
from pipeline.models.saved import save_model
from tests.pipeline.projects import EVERY_STAGE, commit, copy_checkout, copy_project, repro, run

CAMERA = Camera(110.0, 104.0, 60.0, 50.0, 128, 96)


@pytest.fixture(scope="session", autouse=True)
def own_dvc_state(tmp_path_factory):
    """Or DVC would leave a folder of hashes in the system's cache for every project made here."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path_factory.mktemp("dvc")))
        yield


@pytest.fixture(autouse=True)
def own_work_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FATHOM_WORK", str(tmp_path / "work"))
    monkeypatch.setenv("FATHOM_DEVICE", "cpu")


@dataclass
class Walk:
    """A camera stepping sideways past a board at 2 m, in front of a wall at 4 m."""

    camera: Camera = CAMERA
    step: float = 0.1

    def frame(self, index, labelled=False):
        camera = self.camera
        pixels = np.stack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)), axis=-1)
        rays, offset = camera.rays(pixels), np.array([self.step * index, 0])
        on_board = (np.abs(rays * 2 + offset - (0.2, 0)) < 0.5).all(axis=2)
        depth = np.where(on_board, 2, 4).astype(np.float32)
        texels = (
            (rays * depth[..., None] + offset) * 24 / depth[..., None]
            + 32
            + 40 * on_board[..., None]
        )
        texture = np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8)
        image = cv2.remap(texture, texels.astype(np.float32), None, cv2.INTER_CUBIC)
        return Frame(str(index), image, camera, depth if labelled else None)

    def source(self, labelled):
        frames = [lambda index=index: self.frame(index, labelled) for index in range(5)]
        triplets = [] if labelled else [(0, 1, 2), (1, 2, 3), (2, 3, 4)]
        return Source(frames, "pairs: CC0" if labelled else "video: mine", triplets)


@pytest.fixture
def walk():
    return Walk()


@pytest.fixture(scope="session")
def packed(tmp_path_factory):
    """A folder with the packed sets `video` and `pairs`."""
    folder = tmp_path_factory.mktemp("packed")
    pack(Walk().source(labelled=False), folder / "video")
    pack(Walk().source(labelled=True), folder / "pairs")
    return folder


@pytest.fixture(scope="session")
def untrained(tmp_path_factory):
    """A folder with the small random models `relative` and `metric`."""
    folder = tmp_path_factory.mktemp("models")
    torch.manual_seed(0)
    model = DepthModel(Card(architecture=Architecture(encoder="resnet18", size=(64, 64))))
    save_model(model, folder / "relative")
    model.add_scale_head("mean_ratio").start_at(10.0)
    save_model(model, folder / "metric")
    return folder


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    """A copy of the checkout in which the smoke profile has run. Leave it as it is."""
    folder = copy_checkout(tmp_path_factory.mktemp("smoke"))
    run(folder, "fathom", "profile", "smoke")
    assert repro(folder) == EVERY_STAGE
    commit(folder)
    return folder


@pytest.fixture
def project(smoke, tmp_path):
    """A copy of `smoke` to change."""
    return copy_project(smoke, tmp_path / "project")
