import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.inference.network_input import network_input, resampling_matrix
from pipeline.inference.upsample import upsample


def disc_scene(size, shift=0):
    """A red disc at 2 m before a grey wall at 6 m; a network's soft view of it, `shift` px off."""
    rows, columns = np.indices((size, size))
    disc = np.hypot(rows - size / 2, columns - size / 2) < size / 3
    image = np.where(disc[..., None], (190, 60, 50), 120).astype(np.uint8)
    seen = np.roll(np.where(disc, 2, 6), shift, axis=1).astype(np.float32)
    return image, disc, cv2.resize(seen, (64, 64), interpolation=cv2.INTER_AREA)


@pytest.mark.parametrize(("size", "shift"), [(500, 0), (500, 8), (2400, 30)])
def test_a_step_moves_onto_the_pictures_edge_with_nothing_between(size, shift):
    image, disc, coarse = disc_scene(size, shift)
    depth = upsample(coarse, image)
    assert not ((depth > 2.1) & (depth < 5.7)).any()
    outline = 2 * np.pi * size / 3
    assert np.sum((depth < 4) != disc) < 0.5 * outline


def test_without_a_colour_edge_a_step_and_a_thin_pole_stay_where_they_are():
    _, disc, coarse = disc_scene(512)
    coarse[:, 2:4] = 3
    depth = upsample(coarse, np.zeros((512, 512, 3), np.uint8))
    assert np.mean((depth < 2.5) != disc) < 0.005
    assert depth[:, 18:30] == pytest.approx(3)


def test_a_patterned_floor_stays_a_plane():
    def floor(rows):
        return np.tile(1 / (0.05 + (np.arange(rows)[:, None] + 0.5) / rows), (1, rows))

    pattern = np.random.default_rng(0).integers(0, 256, (480, 480, 3), np.uint8)
    depth = upsample(floor(120).astype(np.float32), pattern)
    assert np.abs(depth / floor(480) - 1)[2:-2].max() < 1e-4


@given(st.tuples(*[st.integers(1, 150)] * 4))
def test_any_size_gives_depth_in_the_coarse_range_and_a_linear_input(sides):
    height, width, rows, columns = sides
    random = np.random.default_rng(0)
    image = random.integers(0, 256, (height, width, 3), np.uint8)
    depth = upsample(random.uniform(1, 9, (rows, columns)).astype(np.float32), image)
    assert depth.shape == (height, width)
    assert 0.999 < depth.min() <= depth.max() < 9.001
    product = resampling_matrix(height, rows) @ image[..., 1] @ resampling_matrix(width, columns).T
    assert np.abs(network_input(image, (columns, rows))[..., 1] - product / 255).max() < 1e-5
