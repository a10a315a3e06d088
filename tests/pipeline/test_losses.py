import math

import pytest
import torch

from benchmarks.reference import plain_loss
from pipeline.data.packed import PackedSet
from pipeline.losses.labelled import LABEL_LOSSES, Comparison
from pipeline.losses.names import METRIC_LOSSES
from pipeline.models.card import Architecture, Card
from pipeline.models.depth import DepthModel
from pipeline.models.pose import PoseNetwork
from pipeline.runtime.device import Hardware
from pipeline.training.batches import Sampling, VideoBatches, as_images
from pipeline.training.depth_objective import DepthObjective
from pipeline.training.forward import Forward
from pipeline.training.recipe import Recipe
from pipeline.training.video_loss import image_losses, match_points

RANGE = (0.1, 100.0)
ARCHITECTURE = Architecture(encoder="resnet18", size=(128, 96))


@pytest.fixture
def label():
    return 1 + 4 * torch.rand(2, 1, 16, 16, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("name", sorted(LABEL_LOSSES.keys() - set(METRIC_LOSSES)))
def test_aligned_losses_ignore_the_scale_and_unknown_pixels(name, label):
    inverse = 3 / label
    label[..., 2:7, 3:9] = 0
    assert LABEL_LOSSES[name](Comparison(inverse, label, RANGE)).item() == pytest.approx(
        0, abs=1e-6
    )
    assert (
        LABEL_LOSSES[name](
            Comparison(inverse.flip(3) * label.amax((1, 2, 3), True) ** 9, label, RANGE)
        )
        > 1e-3
    )


@pytest.mark.parametrize("name", sorted(LABEL_LOSSES.keys() - set(METRIC_LOSSES)))
def test_aligned_losses_do_not_pull_on_the_scale(name, label):
    scale = torch.ones((), requires_grad=True)
    LABEL_LOSSES[name](Comparison(scale / label.flip(3), label, RANGE)).backward()
    assert scale.grad.item() == pytest.approx(0, abs=1e-5)


def test_metric_losses_have_known_values():
    pair = Comparison(torch.full((1, 1, 8, 8), 1 / 4), torch.full((1, 1, 8, 8), 2.0), RANGE)
    assert LABEL_LOSSES["l1"](pair).item() == pytest.approx(2)
    assert LABEL_LOSSES["silog"](pair).item() == pytest.approx(0.5 * math.log(2) ** 2)


def test_the_gradient_loss_of_a_missed_step():
    label = torch.ones(1, 1, 16, 16)
    label[..., 8:, 8:] = 2
    # The step is 0.5 high and spans half the rows and columns at each of the four scales.
    expected = sum(2 * 0.5 / 2 / (side - 1) for side in (16, 8, 4, 2)) / 4
    loss = LABEL_LOSSES["gradient"](Comparison(torch.ones_like(label), label, RANGE))
    assert loss.item() == pytest.approx(expected)


@pytest.mark.parametrize("name", ["aligned_l1", "aligned_log", "aligned_relative", "l1", "silog"])
def test_sky_is_pushed_away_and_unknown_is_left_alone(name, label):
    inverse = (1 / label).requires_grad_()
    label[..., :3, :], label[..., -3:, :] = torch.inf, 0
    LABEL_LOSSES[name](Comparison(inverse, label, RANGE)).backward()
    assert (inverse.grad[..., :3, :] > 0).all()
    assert (inverse.grad[..., -3:, :] == 0).all()


@pytest.mark.parametrize("name", LABEL_LOSSES)
def test_a_picture_of_sky_alone_gives_a_finite_gradient(name, label):
    inverse = (1 / label).requires_grad_()
    LABEL_LOSSES[name](Comparison(inverse, label * torch.inf, RANGE)).backward()
    assert inverse.grad.isfinite().all()


@pytest.mark.parametrize("flipped", [False, True])
def test_the_true_depth_at_any_scale_explains_the_video(packed, walk, flipped):
    batches = VideoBatches(PackedSet(packed / "video"), ARCHITECTURE, Sampling(1, 0, 2), True)
    batch = torch.utils.data.default_collate([batches.view(0, int(flipped))])
    truth = 1 / torch.from_numpy(walk.frame(1, labelled=True).depth)[None, None]
    truth = truth.flip(3) if flipped else truth

    def losses(inverse):
        points, transforms = match_points(inverse, batch)
        photometric = image_losses([inverse], lambda sigma: sigma, transforms, batch)["photometric"]
        return torch.stack([points, photometric])

    assert losses(truth).tolist() == pytest.approx(losses(7 * truth).tolist(), abs=1e-3)
    assert (losses(truth) < 0.5 * losses(torch.ones_like(truth))).all()


def test_the_papers_loss_and_gradients_match_the_plain_reference(packed):
    torch.manual_seed(0)
    model, pose = DepthModel(Card(architecture=ARCHITECTURE)), PoseNetwork()
    recipe = Recipe(steps=1, batch=2, encoder_lr=1)
    video = VideoBatches(PackedSet(packed / "video"), ARCHITECTURE, recipe.sampling, solved=False)
    forward = Forward(model, Hardware(torch.device("cpu"), torch.float32), None)
    objective, batch = DepthObjective(forward, recipe, video, None, pose), video(0)
    pose.decoder[-1].bias.data[3:] = torch.tensor([-0.8, 0.1, 0.1])
    frames = [as_images(frame) for frame in batch.frames.unbind(1)]
    jittered = [as_images(batch.jittered(frame)) for frame in range(3)]
    ours = objective.losses({"video": batch})["total"]
    plain = plain_loss(model, pose, frames, jittered, batch.intrinsics)
    assert ours.item() == pytest.approx(plain.item(), rel=1e-4)
    for network in (model, pose):
        found, expected = (
            torch.cat(
                [
                    g.flatten()
                    for g in torch.autograd.grad(loss, [*network.parameters()], retain_graph=True)
                ]
            )
            for loss in (ours, plain)
        )
        assert (found - expected).norm() < 0.03 * expected.norm()  # the tie-breaking noise differs


@pytest.mark.parametrize(("alignment", "expected"), [("median", 1), ("mean", 2)])
def test_a_label_is_aligned_by_its_median_or_its_geometric_mean(alignment, expected):
    label = torch.full((1, 1, 16, 16), 3.0)
    label[..., 12:] = 48
    pair = Comparison(torch.ones_like(label), label, RANGE, alignment)
    assert pair.aligned[0, 0, 0, 0].item() == pytest.approx(expected)


def test_the_relative_loss_charges_more_for_too_far_than_for_too_near():
    def loss(factor):
        inverse = torch.ones(1, 1, 16, 16)
        inverse[..., :4] /= factor
        return LABEL_LOSSES["aligned_relative"](
            Comparison(inverse, torch.ones_like(inverse), RANGE)
        )

    assert loss(2).item() == pytest.approx((1.03 / 0.53 - 1) / 4)
    assert loss(0.5).item() == pytest.approx((1 - 1.03 / 2.03) / 4)
