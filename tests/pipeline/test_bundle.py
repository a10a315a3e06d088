from pathlib import Path

import pytest
import torch

from benchmarks import lenses
from blender_gen.errors import Refusal
from pipeline.bundle import bundle
from pipeline.data.rendered import RENDERED
from pipeline.models.card import Architecture, Card
from pipeline.models.depth import DepthModel
from pipeline.models.pretrained import load_pretrained
from pipeline.models.saved import BUNDLED, load_model, read_card, save_model


@pytest.fixture
def model():
    model = DepthModel(Card(architecture=Architecture())).eval()
    model.card = model.card.descended_from(load_pretrained(model.encoder), f"{RENDERED}: CC0")
    return model


@torch.no_grad()
def test_a_bundle_predicts_as_its_model_without_holding_the_encoder(model, tmp_path):
    save_model(model, tmp_path / "trained")
    bundle(tmp_path / "trained", tmp_path / "bundle")
    assert not (tmp_path / "bundle/encoder.safetensors").exists()
    image = torch.rand(1, 3, 64, 96)
    torch.testing.assert_close(
        load_model(tmp_path / "bundle")(image), model(image), rtol=0.01, atol=0
    )


def test_a_model_that_saw_outside_data_or_changed_its_encoder_is_not_bundled(model, tmp_path):
    model.card = model.card.descended_from("KITTI")
    save_model(model, tmp_path / "trained")
    with pytest.raises(Refusal, match="learnt from KITTI"):
        bundle(tmp_path / "trained", tmp_path / "bundle")
    model.encoder.norm.bias.data += 1
    save_model(model, tmp_path / "trained")
    with pytest.raises(Refusal, match="not the published"):
        bundle(tmp_path / "trained", tmp_path / "bundle")


def test_the_packages_model_is_small_metric_and_from_renders_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    card = read_card(Path("portrait"))
    assert card.unit == "metres"
    assert [name.partition(":")[0] for name in card.licences] == [RENDERED, "facebook/dinov2-small"]
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) <= 5e6


@pytest.mark.slow
def test_people_at_three_metres_are_placed_within_a_tenth_through_either_lens():
    for found in lenses.compare("portrait", scenes=32).values():
        assert found["people"] >= 4
        assert found["median_error"] < 0.1
