import json

import numpy as np
import pytest
import torch
from onnxruntime.tools.mobile_helpers.usability_checker import analyze_model
from PIL import Image

import pipeline
from blender_gen.errors import Refusal
from pipeline.data.images import read_image
from pipeline.geometry.camera import Camera
from pipeline.inference.export import export_model
from pipeline.inference.exported import Exported
from pipeline.inference.onnx_graph import open_session
from pipeline.models.card import Architecture, Card
from pipeline.models.depth import DepthModel
from pipeline.models.saved import save_model
from pipeline.runtime.code import SOURCE_ROOT
from pipeline.search.space import bundled_file, read_layout

SLOW = ("dinov2", "resnet18", "lidnas-n", "lidnas-k", "lidnas-s")


def lively_model(name, folder, image):
    """Untrained, but with batch norms set by `image`, so that its depth is no constant."""
    torch.manual_seed(0)
    layout = None if name in ("dinov2", "resnet18") else read_layout(bundled_file(name))
    architecture = Architecture(encoder="searched" if layout else name, size=(96, 64))
    model = DepthModel(Card(architecture=architecture, layout=layout, licences=("mine: CC0",)))
    model.add_scale_head("scalenet")
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
            module.bias.data.fill_(2)  # else a deep random network is chaotic, even against itself
    with torch.no_grad():
        model(torch.tensor(np.stack([image, image[::-1]])).permute(0, 3, 1, 2) / 255)
    save_model(model, folder)
    return folder


@pytest.mark.parametrize(
    "name", ["compact", *(pytest.param(n, marks=pytest.mark.slow) for n in SLOW)]
)
def test_the_file_gives_predicts_depth_from_a_picture_file_and_suits_phones(name, walk, tmp_path):
    image = walk.frame(0).image
    folder, file = lively_model(name, tmp_path / "model", image), tmp_path / "a.onnx"
    export_model(folder, file)
    Image.fromarray(image[:64, :96]).save(tmp_path / "a.jpg")
    session, pixels = open_session(file), np.asarray(Image.open(tmp_path / "a.jpg"))
    (depth,) = session.run(["depth"], {"image": pixels[None], "focal_px": np.float32([130])})
    camera = Camera.from_focal_px(130, 96, 64)
    expected = pipeline.load(folder).predict(read_image(tmp_path / "a.jpg"), camera).depth
    assert np.ptp(np.log(expected)) > 0.01
    assert np.abs(depth[0] / expected - 1).max() < 1e-3
    card = json.loads(session.get_modelmeta().custom_metadata_map["card"])
    assert (card["unit"], card["licences"]) == ("metres", ["mine: CC0"])
    assert str(SOURCE_ROOT).encode() not in file.read_bytes()
    assert analyze_model(file)


def test_another_size_is_resized_inside_and_int8_stays_close(untrained, walk, tmp_path):
    frames = [walk.frame(index) for index in range(3)]
    image, camera = frames[1].image, frames[1].camera
    expected = pipeline.load(untrained / "metric").predict_coarse(image, camera)
    for int8, tolerance in ((False, 1e-3), (True, 1e-2)):
        file = tmp_path / f"{int8}.onnx"
        export_model(untrained / "metric", file, (128, 96), int8, [f.image for f in frames[::2]])
        found = Exported(file).predict_coarse(image, camera)
        assert found.camera == expected.camera
        assert np.abs(found.depth / expected.depth - 1).max() < tolerance
    assert file.stat().st_size < 0.3 * (tmp_path / "False.onnx").stat().st_size
    assert analyze_model(file)


@pytest.mark.slow
def test_a_transformers_int8_file_needs_no_pictures_and_stays_close(walk, tmp_path):
    frame, file = walk.frame(0), tmp_path / "a.onnx"
    folder = lively_model("dinov2", tmp_path / "model", frame.image)
    export_model(folder, file, (128, 96), int8=True)
    models = pipeline.load(folder), Exported(file)
    expected, found = (model.predict_coarse(frame.image, frame.camera).depth for model in models)
    assert np.abs(found / expected - 1).max() < 0.01
    assert file.stat().st_size < 0.3 * sum(part.stat().st_size for part in folder.iterdir())
    assert analyze_model(file)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.onnx", {"int8": True}, "--calibration"),
        ("a.onnx", {"size": (0, 100)}, "use sides of"),
        ("a.jpg", {}, r"end it in \.onnx"),
    ],
)
def test_what_cannot_be_exported_is_refused(untrained, tmp_path, name, options, message):
    with pytest.raises(Refusal, match=message):
        export_model(untrained / "metric", tmp_path / name, **options)
