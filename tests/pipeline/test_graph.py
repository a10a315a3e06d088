"""The graph through real DVC and real Blender."""

import json
import re
import shutil
from pathlib import Path

import pytest
from PIL import Image
from ruamel.yaml import YAML

from blender_gen.errors import Refusal
from pipeline.runtime.code import PACKAGES, SOURCE_ROOT, stage_files
from pipeline.stages import launch
from tests.pipeline.projects import BIN, EVERY_STAGE, commit, copy_checkout, repro, run, stale
from tests.pipeline.trees import write_kitti, write_make3d, write_nyu, write_scannet
from tests.pipeline.vkitti_tree import write_vkitti2

NOT_BUNDLED = ":!pipeline/models/portrait"  # those weights are part of the package
GRAPH = {
    name: stage.get("do", stage)
    for name, stage in YAML(typ="safe").load(SOURCE_ROOT / "dvc.yaml")["stages"].items()
}


@pytest.mark.parametrize("kind", sorted(GRAPH.keys() - {"check", "scan"}))
def test_a_stage_depends_on_exactly_the_code_it_imports(kind):
    paths = [SOURCE_ROOT / path for path in GRAPH[kind]["deps"] if path.split("/")[0] in PACKAGES]
    listed = {file for path in paths for file in (path.rglob("*.py") if path.is_dir() else [path])}
    assert listed == set(stage_files(kind))


def test_every_stage_runs_once_and_leaves_a_usable_model(smoke, tmp_path):
    assert repro(smoke) == set()
    metrics = json.loads(run(smoke, "dvc", "metrics", "show", "--json"))
    scores = metrics[""]["data"]["reports/metrics.json"]["data"]["unseen"]
    assert list(scores) == ["stage1", "stage2", "stage3", "small"]
    assert (smoke / "models/onnx/small-int8.onnx").exists()
    assert scores["stage3"]["abs_rel_metres"] > 0
    picture = "renders/unseen/000000"
    run(
        smoke,
        "fathom",
        "predict",
        f"{picture}.png",
        "--camera",
        f"{picture}.json",
        "--out",
        tmp_path,
    )
    assert json.loads((tmp_path / "000000.json").read_text())["unit"] == "metres"


def test_no_label_of_a_clip_is_within_trainings_reach(smoke):
    assert not list((smoke / "renders/clips").rglob("*.exr"))
    assert json.loads((smoke / "data/clips/index.json").read_text())["labelled"] == []


@pytest.mark.parametrize(
    ("file", "stages"),
    [
        ("pipeline/losses/photometric.py", {"train@stage1", "train@stage2"}),
        (
            "pipeline/evaluation/protocols.py",
            {"evaluate@unseen", "assess@small-unseen", "metrics", "report"},
        ),
        ("pipeline/search/layouts/compact.yaml", {"search@small"}),
        ("pipeline/cli.py", set()),
    ],
)
def test_an_edited_source_file_outdates_only_its_users(project, file, stages):
    with (project / file).open("a") as source:
        source.write("# edited\n")
    assert stale(project) == stages


def test_a_changed_parameter_reruns_only_what_follows_from_it(project):
    run(project, "fathom", "profile", "smoke", "stage3.head=mean_ratio", "searched=[]")
    assert repro(project) == {"check", "scale", "evaluate@unseen", "metrics", "report"}


@pytest.mark.parametrize("target", ["dvc.yaml", "evaluate@unseen"])
def test_a_misspelt_key_stops_the_graph_in_one_line(project, target):
    with (project / "params.yaml").open("a") as params:
        params.write("netwrok: {}\n")
    output = run(project, "dvc", "repro", target, check=False)
    assert "unknown key 'netwrok'; did you mean 'network'?" in output
    assert "Traceback" not in output


def test_a_second_clone_is_up_to_date_after_a_pull(project, tmp_path):
    run(project, "dvc", "remote", "add", "--default", "store", tmp_path / "remote")
    run(project, "dvc", "push")
    commit(project)
    assert not re.search(r"\.(png|exr|safetensors)", run(project, "git", "ls-files", NOT_BUNDLED))
    run(tmp_path, "git", "clone", project, "clone")
    run(tmp_path / "clone", "dvc", "pull")
    assert stale(tmp_path / "clone") == {"report"}  # the page is never shared
    assert (tmp_path / "clone/renders/synthetic/000003.exr").exists()


def test_a_stage_fails_if_its_settings_change_while_it_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    launch.PARAMS.write_text("tests: [a]")
    monkeypatch.setattr(
        "pipeline.stages.metrics.run", lambda *_: launch.PARAMS.write_text("tests: [b]")
    )
    with pytest.raises(Refusal, match="edited while it ran"):
        launch.launch("metrics")


def test_the_users_pictures_are_tracked_by_content_and_never_shared(project, walk, tmp_path):
    frames = project / "my walk"
    frames.mkdir()
    for index in range(5):
        Image.fromarray(walk.frame(index).image).save(frames / f"{index}.png")
    run(project, "fathom", "profile", "smoke", "video.root=my walk", "video.focal_px=110")
    run(project, "dvc", "exp", "run")
    assert (project / "data/video/index.json").exists()
    committed = run(project, "git", "log", "--all", "--name-only", "--", NOT_BUNDLED)
    assert "params.yaml" in committed
    assert not re.search(r"\.(png|safetensors)|index\.html", committed)
    run(project, "dvc", "remote", "add", "--default", "store", tmp_path / "remote")
    run(project, "dvc", "push")
    pushed = {path.read_bytes() for path in (tmp_path / "remote").rglob("*") if path.is_file()}
    private = [*frames.iterdir(), *project.glob("data/video/*"), *project.glob("reports/**/*.png")]
    private += project.glob("work/taught/*/*.safetensors")
    private.append(project / "reports/index.html")
    assert not any(path.read_bytes() in pushed for path in private)
    assert (project / "models/metric/scale.safetensors").read_bytes() in pushed

    (frames / "0.png").touch()
    assert repro(project) == {"scan@video"}
    for index in range(5, 9):
        Image.fromarray(walk.frame(index).image).save(frames / f"{index}.png")
    assert "ingest@video" in run(project, "dvc", "repro", "ingest@video").split("Running stage")[-1]
    assert {"train@stage1", "train@stage2"} <= stale(project)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("profile", "writers", "tests"),
    [
        (
            "kitti",
            {"kitti": write_kitti, "vkitti2": write_vkitti2, "make3d": write_make3d},
            {"kitti_test", "make3d"},
        ),
        ("nyu", {"nyu": write_nyu}, {"nyu_test"}),
        ("scannet", {"scannet": write_scannet}, {"scannet_test"}),
    ],
)
def test_a_benchmarks_profile_runs_on_its_official_layout(profile, writers, tests, tmp_path):
    folder = copy_checkout(tmp_path)
    for name, write in writers.items():
        (folder / "datasets" / name).mkdir(parents=True)
        write(folder / "datasets" / name)
    stages = ("stage1", "stage2", "stage3") if profile == "kitti" else ("stage1", "stage3")
    short = [f"{stage}.{key}=2" for stage in stages for key in ("steps", "batch")]
    short += ["vkitti2.scenes=[1,18]", "vkitti2.variations=[clone]"] if profile == "kitti" else []
    short += ["search.parents=1", "search.iterations=0", "distil.steps=2", "distil.batch=2"]
    short += ["search.trial.steps=2", "search.trial.pictures=16"]
    run(folder, "fathom", "profile", profile, "network.size=128x64", *short)
    repro(folder)
    metrics = json.loads((folder / "reports/metrics.json").read_text())
    assert metrics.keys() == tests
    assert all(metrics[test]["stage3"]["abs_rel_metres"] > 0 for test in tests)
    assert all(("small" in metrics[test]) == (profile != "kitti") for test in tests)


@pytest.mark.slow
def test_the_graph_takes_over_the_pairs_that_render_py_made(tmp_path):
    folder = copy_checkout(tmp_path)
    run(folder, "python", "render.py", "--count", "20", "--size", "64x64")
    before = {path.name: path.stat().st_mtime_ns for path in folder.glob("work/renders/*/0*.png")}
    wanted = ("render.synthetic.count=30", "render.synthetic.size=64x64")
    run(folder, "fathom", "profile", "smoke", *wanted)
    run(folder, "dvc", "repro", "render@synthetic")
    after = {path.name: path.stat().st_mtime_ns for path in folder.glob("work/renders/*/0*.png")}
    assert (len(before), len(after)) == (20, 30)
    assert before.items() < after.items()
    assert {path.name for path in folder.glob("renders/synthetic/0*.png")} == after.keys()


@pytest.mark.slow
def test_an_experiment_in_a_temporary_copy_renders_nothing_anew(project):
    before = {path: path.stat().st_mtime_ns for path in project.glob("work/renders/*/0*.png")}
    run(project, "dvc", "exp", "run", "--temp", "--name", "longer", "-S", "render.unseen.count=3")
    after = {path: path.stat().st_mtime_ns for path in project.glob("work/renders/*/0*.png")}
    assert before.items() < after.items()
    assert len(after) == len(before) + 1
    assert "longer" in run(project, "dvc", "exp", "list")
    score = next(iter(json.loads((project / "reports/metrics.json").read_text())))
    assert score in run(project, "dvc", "metrics", "diff", "HEAD", "longer")
    assert score in run(project, "dvc", "exp", "show", "--csv", "--only-changed")
    run(project, "dvc", "plots", "show")
    assert "Stage 2 loss" in (project / "dvc_plots/index.html").read_text()


def installed_files(site):
    paths = (path for name in PACKAGES for path in (site / name).rglob("*") if path.is_file())
    return {path.relative_to(site): path.read_bytes() for path in paths}


@pytest.mark.slow
def test_an_installed_copy_runs_the_same_graph(smoke, tmp_path):
    source = copy_checkout(tmp_path / "source")
    commit(source)
    run(tmp_path, "pip", "wheel", "--no-deps", source)
    # A new environment with Fathom alone in it, which borrows this one's libraries.
    run(tmp_path, "python", "-m", "venv", "env")
    tools, site = tmp_path / "env/bin", next(tmp_path.glob("env/lib/*/site-packages"))
    install = (tools / "pip", "install", "--no-deps", "--no-compile")
    run(tmp_path, *install, next(tmp_path.glob("*.whl")))
    run(tmp_path, *install, "--target", "from_git", f"git+{source.as_uri()}")
    assert installed_files(tmp_path / "from_git") == installed_files(site)
    (site / "libraries.pth").write_text(str(Path(pytest.__file__).parents[1]))
    (tools / "dvc").symlink_to(BIN / "dvc")
    shutil.rmtree(source)
    run(tmp_path, "fathom", "init", "mine", tools=tools)
    mine = tmp_path / "mine"
    run(mine, "fathom", "profile", "smoke", tools=tools)
    assert repro(mine, tools=tools) == EVERY_STAGE
    assert repro(mine, tools=tools) == set()
    metrics = [(folder / "reports/metrics.json").read_text() for folder in (mine, smoke)]
    assert metrics[0] == metrics[1]

    with (site / "pipeline/stages/report.py").open("a") as upgraded:
        upgraded.write("# upgraded\n")
    run(mine, "fathom", "init", ".", tools=tools)
    assert repro(mine, tools=tools) == {"report"}
