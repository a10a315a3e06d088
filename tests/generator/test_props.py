import shutil

import numpy as np
import pytest

from blender_gen.dataset import render_dataset
from blender_gen.errors import Refusal
from blender_gen.options import RenderOptions, prop_files
from blender_gen.recipe import pixel_settings


@pytest.fixture(scope="module")
def props(run_in_blender, tmp_path_factory):
    folder = tmp_path_factory.mktemp("props")
    run_in_blender("tests/generator/make_props.py", folder)
    run_in_blender("tests/generator/show_props.py", folder)
    return folder


@pytest.mark.parametrize("suffix", ["glb", "fbx", "blend"])
def test_a_prop_stands_where_it_is_put_at_its_size_and_in_its_texture(props, suffix):
    shown = np.load(props / f"crate.{suffix}.npz")
    np.testing.assert_allclose(shown["size"], (0.8, 0.4, 0.6), atol=1e-4)
    expected = np.full((48, 48), np.inf)
    expected[9:24, 14:34] = 1.8
    np.testing.assert_allclose(shown["depth"], expected, atol=1e-3)
    colour = shown["radiance"][12:21, 17:31].mean(axis=(0, 1))
    albedo = np.array([0.604, 0.033, 0.033])  # sRGB 0.8, 0.2, 0.2
    np.testing.assert_allclose(colour, 0.96 * albedo + 0.04, atol=0.03)  # with a 4% highlight


def test_embedded_scripts_and_drivers_never_run(props):
    assert not (props / "ran").exists()


def test_a_changed_texture_makes_another_set(props, tmp_path):
    options = RenderOptions(props=shutil.copytree(props, tmp_path / "copy"))
    assert pixel_settings(options) == pixel_settings(RenderOptions(props=props))
    (options.props / "paint.png").write_bytes(b"repainted")
    assert pixel_settings(options) != pixel_settings(RenderOptions(props=props))


def test_what_macos_leaves_beside_a_model_is_no_prop(tmp_path):
    (tmp_path / "chair.gltf").mkdir()
    for name in ("chair.glb", "._chair.glb"):
        (tmp_path / "chair.gltf" / name).write_text("a model")
    assert prop_files(tmp_path) == [tmp_path / "chair.gltf/chair.glb"]


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["glb", "fbx", "blend"])
def test_a_damaged_prop_is_refused_by_name(tmp_path, suffix):
    (tmp_path / f"broken.{suffix}").write_text("not a model")
    with pytest.raises(Refusal, match=f"broken.{suffix}: Blender cannot read it"):
        render_dataset(RenderOptions(tmp_path / "set", count=1, props=tmp_path))
