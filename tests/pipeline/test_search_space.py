"""Layouts: that they build, what they cost, and that the published ones are as printed."""

from random import Random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from blender_gen.errors import Refusal
from pipeline.geometry.camera import Camera
from pipeline.inference.predictor import Predictor
from pipeline.models.blocks import build_block, normalised
from pipeline.models.card import Architecture
from pipeline.models.saved import load_model, save_model
from pipeline.models.searched import build_blocks
from pipeline.search import space
from pipeline.search.costs import count_macs, count_parameters
from pipeline.search.course import Lessons
from pipeline.search.student import new_student
from tests.pipeline.published_tables import TABLES

ARCHITECTURE = Lessons().architecture(Architecture(size=(64, 64)))


@st.composite
def layouts(draw):
    rng = Random(draw(st.integers(0, 10_000)))
    layout = space.sample(rng)
    for _ in range(draw(st.integers(0, 8))):
        layout = space.mutate(layout, rng)
    return layout


def bundled(name):
    return space.read_layout(space.bundled_file(name))


def built(layout):
    return new_student(layout, ARCHITECTURE, 0).eval().requires_grad_(False)


@settings(max_examples=15)
@given(layouts(), st.sampled_from([(304, 228), (75, 97), (33, 17)]))
def test_counted_costs_are_torchs(layout, size):
    model = built(layout)
    with FlopCounterMode(display=False) as counter:
        depth = model(torch.zeros(1, 3, size[1], size[0]))
    assert depth.shape == (1, 1, size[1], size[0])
    assert count_macs(layout, size) * 2 == counter.get_total_flops()
    assert count_parameters(layout) == sum(p.numel() for p in model.parameters())


def test_a_kernel_has_no_gradient_where_it_meets_only_padding():
    conv = normalised(128, 96, kernel=5)[0].to(memory_format=torch.channels_last)
    row = torch.randn(8, 128, 1, 3).contiguous(memory_format=torch.channels_last)
    for _ in range(3):
        with torch.autocast("cpu"):
            conv(row).float().square().sum().backward()
    assert not conv.weight.grad[:, :, [0, 1, 3, 4]].any()
    torch.testing.assert_close(conv(row), conv.eval()(row))


@settings(max_examples=8)
@given(layouts())
def test_any_layout_gives_every_weight_a_gradient_at_an_odd_size(layout):
    model = new_student(layout, ARCHITECTURE, 0)
    depth = model(torch.rand(2, 3, 29, 38))
    depth.log().mean().backward()
    assert depth.shape == (2, 1, 29, 38)
    assert all(p.grad.isfinite().all() for p in model.parameters())


@given(layouts(), st.integers(0, 100))
def test_a_mutation_changes_the_layout_and_its_name(layout, seed):
    child = space.mutate(layout, Random(seed))
    assert child != layout
    assert child.name != layout.name
    assert child == space.mutate(layout, Random(seed))


@pytest.mark.parametrize("limit", [2_000, 50_000])
def test_samples_keep_to_a_tight_budget(limit):
    drawn = {space.sample(Random(n), lambda it: count_parameters(it) <= limit) for n in range(4)}
    assert len(drawn) == 4
    assert max(map(count_parameters, drawn)) <= limit


def test_no_layout_is_cheaper_than_the_smallest():
    rng = Random(0)
    for _ in range(100):
        near = space.mutate(space.mutate(space.SMALLEST, rng), rng)
        assert count_macs(near, (64, 64)) >= count_macs(space.SMALLEST, (64, 64))


def built_rows(layout, size):
    """For each block as it runs: operation, SE, n, t, k, channels in and out, and resolution."""
    model, rows = built(layout), {}
    heads = [build_blocks(layout, n, "head").eval() for n in range(1, len(layout.scales))]

    def watch(name, block):
        def note(_, inputs, output):
            convs = [m for m in block[-1].steps if isinstance(m, nn.Conv2d)]
            op = {1: "Conv", 2: "Sep", 3: "MB"}[len(convs)]
            op += "+SE" * any(isinstance(m, nn.Sigmoid) for m in block.modules())
            t = convs[-1].in_channels // convs[0].in_channels
            k = max(conv.kernel_size[0] for conv in convs)
            channels = (inputs[0].shape[1], output.shape[1])
            rows[name] = (op, len(block), t, k, *channels, output.shape[3], output.shape[2])

        block.register_forward_hook(note)

    for n, scale in enumerate(model.encoder.scales, start=1):
        blocks = {"1": scale[-1][0], "2": scale[-1][1]}
        blocks |= {"3": model.decoder.scales[n - 1][0], "4": model.decoder.scales[n - 1][1]}
        blocks["5"] = [model.decoder.head, *heads][n - 1][0]
        if n > 1:
            blocks |= {"6": scale[1][0], "7": model.decoder.ups[n - 2][0]}
        for place, block in blocks.items():
            watch(f"{n}{place}", block)
    decoded = model.decoder.decode(model.encoder(torch.empty(0, 3, *size[::-1])))  # shapes, no work
    for head, features in zip([model.decoder.head, *heads], decoded, strict=True):
        head(features)
    return rows


@pytest.mark.parametrize("name", TABLES)
def test_every_printed_row_is_what_is_built(name):
    size, printed = TABLES[name]
    rows = built_rows(bundled(name), size)
    assert len(rows) == 33
    for row in printed.strip().splitlines():
        block, op, *numbers = row.split()
        halvings = int(block[0]) - 1 - block.endswith("7")
        resolution = (-(-side // 2**halvings) for side in size)
        assert rows[block] == (op, *map(int, numbers), *resolution), block


@pytest.mark.parametrize(("name", "millions"), [("lidnas-n", 2.2), ("lidnas-k", 1.8)])
def test_the_published_networks_have_their_known_sizes(name, millions):
    blocks = map(build_block, bundled(name).placed())  # with every head
    total = sum(p.numel() for block in blocks for p in block.parameters())
    assert total / 1e6 == pytest.approx(millions, abs=0.06)


@given(layouts())
@settings(max_examples=5)
def test_a_layout_reads_back_as_written(tmp_path_factory, layout):
    path = tmp_path_factory.mktemp("layout") / "mine.yaml"
    space.write_layout(layout, path)
    assert space.read_layout(path) == layout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("down: {width: 32}", "down: {widht: 32}", "scales.1.down: unknown key 'widht'"),
        ("down: {width: 32}", "down: null", "every scale but the first"),
        ("stride: 4", "stride: 3", "stride: .*1, 2, 4 or 8"),
    ],
)
def test_a_mistake_in_a_layout_file_is_named(old, new, message, tmp_path):
    text = space.bundled_file("compact").read_text()
    (tmp_path / "mine.yaml").write_text(text.replace(old, new))
    with pytest.raises(Refusal, match=f"mine.yaml: .*{message}"):
        space.read_layout(tmp_path / "mine.yaml")


def test_a_searched_model_is_an_ordinary_folder_whose_metres_follow_the_lens(walk, tmp_path):
    save_model(new_student(bundled("compact"), ARCHITECTURE, 0), tmp_path)
    assert load_model(tmp_path).card.layout == bundled("compact")
    predictor, image = Predictor.open(tmp_path), walk.frame(0).image
    wide, long = (predictor.predict(image, Camera.from_focal_px(f, 128, 96)) for f in (100, 200))
    assert wide.unit == "metres"
    assert long.depth == pytest.approx(2 * wide.depth, rel=1e-4)  # full-size depth is rounded
