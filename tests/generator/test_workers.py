"""Crashes, stalls, bad scenes, full disks, rival runs and clusters (cases G8 to G12)."""

import errno
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from blender_gen import workers
from blender_gen.dataset import render_dataset
from blender_gen.errors import Refusal
from blender_gen.options import RenderOptions
from blender_gen.sample import ATTEMPTS
from tests.waiting import wait_for


@pytest.fixture
def options(tmp_path):
    return RenderOptions(out=tmp_path, count=4, size=(32, 32), workers=1)


def samples(folder):
    """The indices there, each of which must be whole."""
    stems = [path.stem for path in folder.glob("0*")]
    assert all(stems.count(stem) == 3 for stem in stems)
    return sorted(set(map(int, stems)))


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def running(*arguments):
    with subprocess.Popen([sys.executable, "-m", *arguments]) as process:
        try:
            yield process
        finally:
            process.kill()


def test_one_crash_costs_one_more_try(stand_in, options):
    stand_in.plan(crash_once=[1])
    assert samples(render_dataset(options)) == [0, 1, 2, 3]
    assert stand_in.drawn() == [0, 1, 1, 2, 3]
    assert not any(map(alive, stand_in.pids()))


@pytest.mark.parametrize(
    ("fault", "cause", "tries"),
    [("crash", "exited with status -9", workers.TRIES),
     ("nobody", "nobody in view", ATTEMPTS),
     pytest.param("stall", "took over 3 s", workers.TRIES, marks=pytest.mark.slow)],
)  # fmt: skip
def test_a_hopeless_sample_is_named_and_the_rest_kept(stand_in, options, fault, cause, tries):
    stand_in.plan(**{fault: [2]})
    with pytest.raises(Refusal, match=f"Sample 000002 failed: .*{cause}"):
        render_dataset(replace(options, timeout=3 if fault == "stall" else 60))
    assert samples(options.out) == [0, 1, 3]
    assert stand_in.drawn().count(2) == tries
    assert not any(map(alive, stand_in.pids()))
    stand_in.plan()
    render_dataset(options)
    assert stand_in.drawn() == [2]


def test_a_blender_that_cannot_start_ends_the_run_early_with_its_own_words(stand_in, options):
    (stand_in.folder / "blender").write_text("#!/bin/sh\necho no libXi.so.6 >&2; exit 127\n")
    with pytest.raises(Refusal, match=r"Sample 000000 failed: .*127 \(no libXi"):
        render_dataset(replace(options, count=100_000))


def test_a_wrong_blender_path_is_refused(options, monkeypatch):
    monkeypatch.setenv("FATHOM_BLENDER", str(options.out / "absent"))
    with pytest.raises(Refusal, match="FATHOM_BLENDER"):
        render_dataset(options)


def test_unusable_frames_are_drawn_again(stand_in, options):
    stand_in.plan(black=[1], in_a_wall=[2])
    records = sorted(render_dataset(options).glob("0*.json"))
    assert [json.loads(path.read_text())["attempt"] for path in records] == [0, 1, 2, 0]


def test_old_workers_are_replaced(stand_in, options, monkeypatch):
    monkeypatch.setattr(workers, "LIFETIME", 2)
    render_dataset(options)
    assert len(stand_in.pids()) == 2


def test_a_full_disk_leaves_no_half_written_sample(stand_in, options, monkeypatch):
    write_bytes = Path.write_bytes

    def filling_up(path, data):
        if path.name == "000002.exr":
            write_bytes(path, data[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        write_bytes(path, data)

    with monkeypatch.context() as patch, pytest.raises(Refusal, match="No space left"):
        patch.setattr(Path, "write_bytes", filling_up)
        render_dataset(options)
    kept = samples(options.out)
    assert not list(options.out.rglob("000002.*"))
    stand_in.plan()
    render_dataset(options)
    assert sorted(kept + stand_in.drawn()) == [0, 1, 2, 3]


def test_a_second_run_is_refused_and_workers_die_with_their_parent(stand_in, options):
    stand_in.plan(stall=[2, 3])
    arguments = [f"--out={options.out}", "--count=4", "--size=32x32", "--workers=2"]
    with running("blender_gen", *arguments):
        wait_for(lambda: len(stand_in.log()) == 4 and len(list(options.out.glob("0*"))) == 6)
        for shard in [(0, 1), (0, 2)]:
            with pytest.raises(Refusal, match="another run"):
                render_dataset(replace(options, shard=shard))
    wait_for(lambda: not any(map(alive, stand_in.pids())))
    stand_in.plan()
    render_dataset(options)
    assert stand_in.drawn() == [2, 3]


def test_shards_share_a_folder_but_not_a_part(stand_in, options):
    stand_in.plan(stall=[0])
    with running("blender_gen", f"--out={options.out}", "--count=2", "--size=32x32", "--shard=0/2"):
        wait_for(stand_in.log)
        assert samples(render_dataset(replace(options, shard=(1, 2)))) == [1, 3]
        with pytest.raises(Refusal, match="another run"):
            render_dataset(replace(options, shard=(0, 2)))


@pytest.mark.slow
def test_a_cluster_finishes_the_set_after_losing_a_worker(stand_in, options):
    from distributed import LocalCluster

    stand_in.plan(seconds=0.3)
    with ExitStack() as stack:
        cluster = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
        address = stack.enter_context(cluster).scheduler_address
        flags = ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        flags += ["--dashboard-address=127.0.0.1:0"]
        machines = [stack.enter_context(running("dask", "worker", address, *flags)) for _ in "ab"]
        cluster.wait_for_workers(2)
        thread = stack.enter_context(ThreadPoolExecutor(1))
        run = thread.submit(render_dataset, replace(options, count=20, scheduler=address))
        wait_for(lambda: len(stand_in.pids()) == 2)
        machines[0].kill()
        assert samples(run.result(timeout=120)) == list(range(20))
        wait_for(lambda: not any(map(alive, stand_in.pids())))
