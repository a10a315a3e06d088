"""The report: its figures and pictures, and the page in a real browser."""

import base64
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from pipeline.data.packed import PackedSet
from pipeline.data.packing import pack
from pipeline.data.samples import Source
from pipeline.evaluation.score_files import STAGE_MODELS, caveats
from pipeline.inference.prediction import Prediction
from pipeline.profiles import build_profile
from pipeline.report.gallery import Gallery
from pipeline.report.pictures import evenly
from pipeline.report.sheet import Sheet
from pipeline.stages import evaluate, metrics, report
from pipeline.training.monitor import write_curves
from tests.pipeline.browser import chromium
from tests.pipeline.conftest import Walk

NAMES = ["<script>.jpg", '"><img src=x onerror=alert(1)>', "</section>é&amp;", "3", "4"]


@pytest.fixture(scope="module")
def reported(tmp_path_factory, packed, untrained):
    """A project whose test pictures have awkward names, after its last three stages."""
    folder = tmp_path_factory.mktemp("reported")
    frames = [replace(Walk().frame(i, True), name=name) for i, name in enumerate(NAMES)]
    pack(Source([lambda frame=frame: frame for frame in frames], "<b>mine"), folder / "data/mine")
    (folder / "data/video").symlink_to(packed / "video")
    (folder / "models").mkdir()
    models = {name: folder / path for name, path in STAGE_MODELS.items()}
    for (name, path), source in zip(
        models.items(), ("relative", "relative", "metric"), strict=True
    ):
        path.symlink_to(untrained / source)
        history = [{"step": step, "total": 1 / step, "points": 0.1} for step in (1, 2, 3)]
        write_curves([] if name == "stage2" else history, folder / f"reports/{name}/curves.csv")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FATHOM_WORK", str(folder / "work"))
        evaluate.run(models, folder / "data/mine", folder / "reports/scores")
    metrics.run(["mine"], [], [], folder / "reports/scores", folder / "reports/metrics.json")
    uses = {"video": ["Stage 1 video"], "mine": ["Test"]}
    report.run(report.Contents(["mine"], uses, [], []), folder)
    return folder


class Scaled:
    """Predicts each frame's truth, too large by a tenth for every step along the walk."""

    def predict_coarse(self, image, camera):
        frames = (Walk().frame(index, True) for index in range(5))
        frame = next(frame for frame in frames if np.array_equal(frame.image, image))
        return Prediction(frame.depth * np.float32(1 + int(frame.name) / 10), "metres", camera)


@pytest.fixture
def gallery(packed, tmp_path):
    evaluate.score_predictors({"stage3": Scaled()}, packed / "pairs", tmp_path)
    return Gallery(PackedSet(packed / "pairs"), {"stage3": Scaled()}, tmp_path)


def pixels(uri):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(uri.partition(",")[2]))))


def test_evenly_never_repeats_an_item():
    assert evenly(range(10), 2) == [2, 7]
    assert evenly("ab", 5) == ["a", "b"]


def test_the_best_and_worst_cases_are_ranked_by_their_error(gallery):
    best, worst = ([case.panels[2].error for case in f()] for f in (gallery.best, gallery.worst))
    assert best == pytest.approx([0, 0.1], abs=1e-5)
    assert worst == pytest.approx([0.4, 0.3, 0.2], abs=1e-5)


def test_a_right_prediction_has_the_truths_colours_and_a_black_error(gallery):
    _, truth, depth, error = (pixels(panel.uri) for panel in gallery.best()[0].panels)
    assert np.array_equal(truth, depth)
    assert error.max() < 10 < pixels(gallery.worst()[0].panels[3].uri).mean()


def test_a_cloud_holds_the_board_and_the_wall_in_metres(gallery):
    cloud = gallery.clouds()[0]
    positions = np.frombuffer(base64.b64decode(cloud.positions), "<i2").reshape(-1, 3)
    depths = np.unique(positions[:, 2]) * cloud.step * cloud.median
    assert depths == pytest.approx([2.2, 4.4], abs=1e-3)


def test_the_data_sheet_measures_a_source(packed):
    pairs, video = (Sheet(PackedSet(packed / name), []).facts() for name in ("pairs", "video"))
    assert (pairs["Frames"], pairs["Size"], pairs["Field of view"]) == ("5", "128×96", "60°")
    assert (pairs["Depth"], pairs["Pixels"]) == ("2 to 4 m, median 4 m", "0% sky, 0% unknown")
    assert video["Triplets"].startswith("3 (") and "Depth" not in video


def test_the_sheet_lists_only_what_was_used():
    params = build_profile("probe").model_dump()
    assert report.arguments(params)[0].uses == {"synthetic": ["Stage 1 labels"], "unseen": ["Test"]}
    assert "Small model" in report.arguments(build_profile("demo").model_dump())[0].uses["clips"]


def test_scores_on_kitti_warn_of_cloned_drives():
    assert "Scene01" in caveats(build_profile("kitti").model_dump())[0]
    assert caveats(build_profile("street").model_dump()) == []


def test_the_metrics_are_a_few_of_the_scores(reported):
    few = json.loads((reported / "reports/metrics.json").read_text())["mine"]
    every = json.loads((reported / "reports/scores/mine.json").read_text())
    assert sum(map(len, few.values())) == 4
    expected = every["stage3"]["metres"]["abs_rel"]
    assert few["stage3"] == {"abs_rel_metres": pytest.approx(expected, abs=1e-4)}


def test_a_model_is_scored_once_wherever_it_lies(reported):
    assert len(list(reported.glob("work/scores/*"))) == 2


def test_shared_files_hold_no_name_of_a_picture(reported):
    shared = [*reported.glob("reports/scores/*"), reported / "reports/metrics.json"]
    assert not any("script" in path.read_text() for path in shared)


def test_names_are_escaped_and_the_page_is_the_same_each_time(reported):
    page = (reported / "reports/index.html").read_text(encoding="utf-8")
    assert page.count("<script>") == 1 and "&lt;script&gt;.jpg" in page
    assert all(uri.startswith(("data:", "#")) for uri in re.findall(r'(?:src|href)="(.*?)"', page))
    report.run(
        report.Contents(["mine"], {"video": ["Stage 1 video"], "mine": ["Test"]}, [], []), reported
    )
    assert (reported / "reports/index.html").read_text(encoding="utf-8") == page


@pytest.mark.slow
@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_works_in_a_browser(reported, width, tmp_path):
    path = reported / "reports/index.html"
    with chromium(tmp_path) as page:
        page.open(path, width)
        assert page.each("nav a", "hash") == [f"#{name}" for name in page.each("section", "id")]
        assert set(page.each("#cases .name")) == set(NAMES)
        assert "<b>mine" in page.each("#data dd")
        assert page.each("#stages .strip:last-child b") == [
            *("Picture", "Truth", "Stage 1", "Stage 2", "Stage 3")
        ]
        assert len(page.each("#curves img")) == 2
        assert all(page.each("img", "naturalWidth"))
        assert page.value("document.documentElement.scrollWidth") <= width

        first, second = page.each("canvas", "toDataURL()")
        page.drag("canvas", 60)
        turned, untouched = page.each("canvas", "toDataURL()")
        assert turned != first and untouched == second

        assert page.errors == []
        assert page.requests == [path.as_uri()]


def test_the_graphs_page_shows_the_search_and_the_small_model(smoke):
    page = (smoke / "reports/index.html").read_text(encoding="utf-8")
    trials = json.loads((smoke / "reports/scores/search/summary.json").read_text())["trials"]
    assert f"{trials} networks trained" in page
    assert "<b>Small</b>" in page and "<b>Distillation</b>" in page
