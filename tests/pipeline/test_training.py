import json
from contextlib import suppress

import cv2
import pytest
import torch
from torch import nn

from blender_gen.errors import Refusal
from pipeline.data.packed import PackedSet
from pipeline.models.card import Architecture, digest_model
from pipeline.models.dinov2 import DinoV2
from pipeline.models.resnet import ResNet18
from pipeline.models.saved import load_model, read_card, save_model
from pipeline.runtime.device import Hardware, find_hardware
from pipeline.stages import evaluate, scale, train
from pipeline.training import checkpoint, feature_cache, loop
from pipeline.training.batches import LabelBatches, Sampling, VideoBatches
from pipeline.training.two_optimisers import MuonAndAdam
from pipeline.training.video_loss import image_losses

PAPERS = {"encoder_lr": 1, "views": 0, "video_loss": {"pose": "network"}}


def run_training(folder, start, packed, video=True, synthetic=False, **settings):
    sources = {"video": "video" if video else "none", "synthetic": "pairs" if synthetic else "none"}
    paths = [packed / "video" if video else None, (packed / "pairs",) if synthetic else ()]
    training = train.Training(**{"batch": 2, **sources, **settings})
    train.run(training, train.Inputs(start, *paths), folder, folder / "report")
    return folder


def test_each_epoch_visits_every_sample_and_then_every_view():
    drawn = [pair for step in range(5) for pair in Sampling(4, 3, 2).draw(step, range(10))]
    assert sorted(drawn) == [(sample, view) for sample in range(10) for view in range(2)]


def test_a_second_source_gets_its_share_and_all_its_samples_are_seen(packed, monkeypatch):
    first, second, seen = PackedSet(packed / "pairs"), PackedSet(packed / "pairs"), []
    batches = LabelBatches([first, second], Architecture(), Sampling(4, 0, 2, mixed_share=0.25))
    monkeypatch.setattr(LabelBatches, "view", lambda _, *drawn: seen.append(drawn[:2]) or 0)
    for step in range(5):
        batches(step)
    assert sorted(sample for source, sample in seen if source is second) == [0, 1, 2, 3, 4]
    assert sorted(sample for source, sample in seen if source is first) == sorted(
        [0, 1, 2, 3, 4] * 3
    )


def test_without_the_canonical_camera_no_view_is_zoomed(packed):
    pairs, fixed = PackedSet(packed / "pairs"), Architecture(size=(128, 96), canonical_camera=False)
    batches = LabelBatches([pairs], fixed, Sampling(1, 0, 8))
    for view in range(0, 8, 2):
        assert (batches.view(pairs, 0, view).depth[0].numpy() == pairs.frame(0).depth).all()


def test_a_batch_is_jittered_as_opencv_would_do_each_frame(packed):
    video = PackedSet(packed / "video")
    batch = VideoBatches(video, Architecture(size=(128, 96)), Sampling(6, 0, 0), solved=False)(0)
    clean, jittered = batch.frames[:, 2], batch.jittered(2)
    assert 0 < sum(map(torch.equal, clean, jittered)) < 6
    for before, jitter, after in zip(clean.numpy(), batch.jitter.numpy(), jittered, strict=True):
        assert cv2.absdiff(cv2.transform(before, jitter), after.numpy()).max() <= 1


def test_masked_pixels_get_no_photometric_gradient(packed):
    video = PackedSet(packed / "video")
    batch = VideoBatches(video, Architecture(size=(128, 96)), Sampling(2, 0, 1), solved=True)(0)
    batch.still[..., :64] = False
    inverse_depth = torch.full((2, 1, 96, 128), 0.7, requires_grad=True)
    terms = image_losses([inverse_depth], lambda same: same, batch.transforms.unbind(1), batch)
    terms["photometric"].backward()
    assert not inverse_depth.grad[..., :62].any()
    assert inverse_depth.grad[..., 64:].any()


def test_muon_and_adam_each_take_their_own_step_after_a_reload():
    matrix, vector = nn.Parameter(torch.zeros(4, 4)), nn.Parameter(torch.zeros(4))
    optimiser = MuonAndAdam([{"params": [matrix]}], [{"params": [vector]}], 0)
    for _ in range(2):
        optimiser.load_state_dict(optimiser.state_dict())
        for group in optimiser.param_groups:
            group["lr"] = 0.1
        matrix.grad, vector.grad = torch.diag(torch.tensor([4.0, 3, 2, 1])), torch.ones(4)
        optimiser.step()
    assert vector.tolist() == pytest.approx([-0.2] * 4)
    assert matrix.diag().tolist() == pytest.approx([-0.2] * 4, rel=0.35)
    assert optimiser.state[vector]["step"] == 2


def test_three_stages_learn_a_scene_in_metres(packed, tmp_path):
    first = run_training(tmp_path / "1", Architecture(size=(128, 96)), packed, steps=30)
    second = run_training(tmp_path / "2", first, packed, synthetic=True, steps=100)
    third, inputs = tmp_path / "3", scale.Inputs(second, (packed / "pairs",))
    scale.run(scale.Scaling(steps=60, batch=2, lr=3e-4), inputs, third, third / "report")
    evaluate.run({"1": first, "2": second, "3": third}, packed / "pairs", tmp_path)
    scores = json.loads((tmp_path / "pairs.json").read_text())
    constant = scores["constant"]["metres"]["abs_rel"]
    assert scores["1"]["median_scaled"]["abs_rel"] < 0.5 * constant
    assert scores["3"]["metres"]["abs_rel"] < 0.5 * constant
    assert "metres" not in scores["2"]
    for part in ("encoder.safetensors", "decoder.safetensors"):
        assert (second / part).read_bytes() == (third / part).read_bytes()
    licences = ("facebook/dinov2-small: Apache-2.0", "pairs: CC0", "video: mine")
    assert read_card(third).licences == licences


@pytest.mark.parametrize("recipe", [PAPERS, {}], ids=["the paper's", "frozen"])
def test_an_interrupted_run_ends_as_an_unbroken_one(
    recipe, packed, untrained, tmp_path, monkeypatch
):
    def run(name):
        start = untrained / "relative"
        return run_training(tmp_path / name, start, packed, synthetic=True, steps=3, **recipe)

    unbroken, steps_seen = run("unbroken"), []

    def interrupt_once(done, history):
        steps_seen.append(done)
        if done == 2:
            raise KeyboardInterrupt

    monkeypatch.setenv("FATHOM_WORK", str(tmp_path / "other work"))
    monkeypatch.setattr(checkpoint, "INTERVAL_SECONDS", 0)
    monkeypatch.setattr(train, "ProgressBar", lambda *_: interrupt_once)
    with suppress(KeyboardInterrupt):
        run("broken")
    assert digest_model(run("broken")) == digest_model(unbroken)
    assert steps_seen == [1, 2, 3]
    curves = [
        (tmp_path / name / "report/curves.csv").read_text() for name in ("broken", "unbroken")
    ]
    assert curves[0] == curves[1]


def test_synthetic_batches_leave_the_videos_statistics_unless_asked(packed, untrained, tmp_path):
    def statistics(name, **settings):
        start = untrained / "relative"
        folder = run_training(tmp_path / name, start, packed, steps=1, encoder_lr=1, **settings)
        return load_model(folder).encoder.bn1.running_mean

    of_video = statistics("video")
    assert torch.equal(statistics("joint", synthetic=True), of_video)
    assert not torch.equal(statistics("both", synthetic=True, synthetic_statistics=True), of_video)


def test_no_steps_and_no_head_pass_the_model_on(packed, untrained, tmp_path):
    start = untrained / "relative"
    assert digest_model(run_training(tmp_path / "2", start, packed, steps=0)) == digest_model(start)
    inputs = scale.Inputs(start, (packed / "pairs",))
    scale.run(scale.Scaling(steps=5, head="none"), inputs, tmp_path / "3", tmp_path)
    assert digest_model(tmp_path / "3") == digest_model(start)


def test_collapsed_depth_publishes_no_model(packed, untrained, tmp_path):
    model = load_model(untrained / "relative")
    model.decoder.heads[0].bias.data.fill_(-40)
    save_model(model, tmp_path / "flat")
    with pytest.raises(Refusal, match="collapsed"):
        run_training(tmp_path / "out", tmp_path / "flat", packed, steps=1)
    assert not (tmp_path / "out/card.json").exists()


class Spiked(loop.Objective):
    def __init__(self, bad_steps):
        self.networks, self.bad_steps = nn.BatchNorm1d(2), bad_steps

    def __getitem__(self, step):
        return torch.eye(2) * (torch.nan if step in self.bad_steps else 1)

    def losses(self, batch):
        return {"total": (self.networks(batch) - 1).square().mean()}


def test_one_nan_batch_is_skipped_and_many_stop_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "INTERVAL_SECONDS", 0)
    schedule, objective = loop.Schedule(steps=30), Spiked({3})
    assert len(loop.train(objective, schedule, find_hardware(), tmp_path / "one")) == 29
    assert all(value.isfinite().all() for value in objective.networks.state_dict().values())
    with pytest.raises(Refusal, match="NaN 10 times"):
        loop.train(Spiked(range(5, 30)), schedule, find_hardware(), tmp_path / "many")
    resumed = loop.train(Spiked(()), schedule, find_hardware(), tmp_path / "many")
    assert [row["step"] for row in resumed] == list(range(1, 31))


def test_a_long_run_saves_between_its_curves_points(tmp_path, monkeypatch):
    def run(name, bad_steps=()):
        return loop.train(
            Spiked(bad_steps), loop.Schedule(steps=40), find_hardware(), tmp_path / name
        )

    monkeypatch.setattr(checkpoint, "INTERVAL_SECONDS", 0)
    monkeypatch.setattr(loop, "CURVE_POINTS", 2)
    with pytest.raises(Refusal):
        run("broken", range(5, 40))
    assert run("broken", range(5)) == run("unbroken")  # those five are not taken again


def test_cached_features_survive_damage_and_keep_precisions_apart(tmp_path):
    encoder, pixels = ResNet18(), torch.randint(256, (1, 32, 32, 3), dtype=torch.uint8)
    exact, reduced = (
        feature_cache.FeatureCache(encoder, Hardware(torch.device("cpu"), dtype), tmp_path)
        for dtype in (torch.float32, torch.bfloat16)
    )
    fresh = exact(pixels)
    (entry,) = tmp_path.glob("*/*")
    entry.write_bytes(entry.read_bytes()[:1000])
    assert torch.equal(exact(pixels)[-1], fresh[-1])
    assert reduced(pixels)[-1].dtype == torch.bfloat16


def test_cached_features_equal_fresh_ones_and_stay_under_the_cap(tmp_path, monkeypatch):
    monkeypatch.setenv("FATHOM_FEATURES_GB", "0.00012")
    cache = feature_cache.FeatureCache(DinoV2(), find_hardware(), tmp_path)
    pixels = torch.randint(256, (4, 64, 64, 3), dtype=torch.uint8)
    fresh, again = cache(pixels), cache(pixels.flip(0))
    assert all(torch.equal(a, b.flip(0)) for a, b in zip(fresh, again, strict=True))
    assert 0 < sum(path.stat().st_size for path in tmp_path.glob("*/*")) <= 120_000
