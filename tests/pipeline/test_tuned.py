"""Each shortcut of the tuned path against the plain way to the same numbers."""

import pytest
import torch

from benchmarks.reference import plain_error
from pipeline.geometry.warp import warp
from pipeline.losses import photometric
from pipeline.models.pyramid_decoder import PyramidDecoder


def assert_same_values_and_gradients(found, expected, inputs):
    torch.testing.assert_close(found, expected)
    weights = [torch.randn_like(output) for output in expected]
    torch.testing.assert_close(
        *(torch.autograd.grad(outputs, inputs, weights) for outputs in (found, expected))
    )


@pytest.mark.parametrize("size", [(2, 2), (3, 5), (9, 8)])
def test_the_photometric_error_and_its_written_out_derivative(size, monkeypatch):
    monkeypatch.setattr(photometric, "CPU_PIXELS", 150)
    torch.manual_seed(0)
    image, target = torch.rand(2, 3, 3, *size, dtype=torch.float64)
    image.requires_grad_()
    found = photometric.PhotometricError(target)(image)
    assert_same_values_and_gradients([found], [plain_error(image, target)], [image])


def test_the_decoder_gives_the_same_in_training_as_its_plain_layers():
    torch.manual_seed(0)
    channels = (4, 5, 6, 7, 8)
    decoder = PyramidDecoder(channels)
    features = [
        torch.randn(1, count, 32 >> level, 48 >> level, requires_grad=True)
        for level, count in enumerate(channels)
    ]
    outputs = [decoder.train(training)(None, features) for training in (True, False)]
    means = [[logits / logits.numel() ** 0.5 for logits in scales] for scales in outputs]
    assert_same_values_and_gradients(*means, [*features, *decoder.parameters()])


def test_a_nan_depth_or_pose_gives_a_nan_gradient_and_no_crash():
    inverse_depth = torch.full((1, 1, 8, 32), torch.nan, requires_grad=True)
    transform = torch.eye(4)[None].requires_grad_()
    warp(torch.rand(1, 3, 8, 32), inverse_depth, transform, torch.eye(3)[None]).sum().backward()
    assert transform.grad.isnan().any()
