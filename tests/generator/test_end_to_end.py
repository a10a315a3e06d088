"""The whole generator with real Blenders."""

import json
import subprocess
from pathlib import Path

import numpy as np
import psutil
import pytest

from blender_gen import workers
from blender_gen.cli import main
from blender_gen.dataset import render_dataset
from blender_gen.formats import decode_exr
from blender_gen.options import RenderOptions

pytestmark = pytest.mark.slow
SCRIPT = Path(__file__).parents[2] / "render.py"


@pytest.mark.parametrize("scene", ["people", "street"])
def test_samples_do_not_depend_on_their_order_or_worker(tmp_path, scene):
    common = [f"--scene={scene}", "--count=4", "--size=96x64", "--cpu"]
    assert main([*common, f"--out={tmp_path}/whole", "--workers=1"]) == 0
    for shard in (1, 0):
        assert main([*common, f"--out={tmp_path}/parts", f"--shard={shard}/2"]) == 0
    assert main(["--verify", f"{tmp_path}/parts"]) == 0
    for path in (tmp_path / "whole").glob("[!.]*"):
        assert path.read_bytes() == (tmp_path / "parts" / path.name).read_bytes(), path.name


@pytest.mark.parametrize("other", ["program", "other wheel"])
def test_every_blender_gives_the_same_labels(run_in_blender, tmp_path, other):
    for blender in (other, "usual"):
        arguments = [f"--out={tmp_path / blender}", "--count=4", "--size=96x96"]
        run_in_blender("render.py", *arguments, blender=blender)
    for index in range(4):
        ours, theirs = (
            decode_exr((tmp_path / blender / f"{index:06d}.exr").read_bytes())
            for blender in ("usual", other)
        )
        assert np.isclose(ours["Z"], theirs["Z"], rtol=1e-3).mean() > 0.995
        assert np.mean(ours["person"] == theirs["person"]) > 0.998


def test_render_py_fails_loudly_inside_blender(blenders, tmp_path, monkeypatch):
    if "program" not in blenders:
        pytest.skip("no Blender program here")
    monkeypatch.setenv("FATHOM_BODY_KIT", str(tmp_path / "absent.npz"))
    monkeypatch.setenv("FATHOM_WORK", str(tmp_path))
    bare = [blenders["program"](SCRIPT)[0], "--background", "-P", SCRIPT]
    result = subprocess.run(bare, capture_output=True, text=True)
    assert result.returncode == 1
    assert "0/3000" in result.stderr
    assert "fathom setup" in result.stderr
    [manifest] = tmp_path.glob("renders/*/dataset.json")
    assert json.loads(manifest.read_text())["settings"]["size"] == [512, 512]


def test_memory_and_time_per_frame_hold_over_500_scenes(tmp_path, monkeypatch):
    """One worker, never replaced. Scenes differ in cost, so long stretches are compared."""
    monkeypatch.setattr(workers, "LIFETIME", 1000)
    memory, seconds = [], []

    def watch(done, total):
        if done >= 100:  # by now most textures are in their cache
            [worker] = [p for p in psutil.Process().children() if "serve()" in "".join(p.cmdline())]
            memory.append(worker.memory_info().rss / 2**20)
            seconds.append(sum(worker.cpu_times()[:2]))

    render_dataset(RenderOptions(tmp_path, count=500, size=(48, 48), workers=1), watch)
    for unit, series in [("MB", memory), ("CPU seconds", np.diff(seconds))]:
        early, late = map(np.mean, np.array_split(series, 2))
        print(f"{early:.3f}, then {late:.3f} {unit}")
        assert late < 1.1 * early
