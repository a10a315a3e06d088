"""Runs a training stage, in this process or in several that torchrun starts."""

from __future__ import annotations

import json
import logging
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import torch
from torch import distributed

from blender_gen.errors import Refusal
from blender_gen.pools import cores
from pipeline.runtime.cluster import Cluster
from pipeline.runtime.device import find_hardware, requested_device
from pipeline.runtime.gpu import enough_gpu_memory, training_hardware

_REFUSED = "refused: "


def run_training(run: Callable[[], None], cluster: Cluster, command: list[str]) -> None:
    """`command` is the stage's kind and name, with which each process comes back here."""
    if "TORCHELASTIC_RUN_ID" in os.environ:
        _run_as_member(run, command)
        return
    training_hardware(cluster.processes)
    if cluster.size > 1:
        _start_team(cluster, command)
        return
    with enough_gpu_memory(command[-1]):
        run()


def _run_as_member(run: Callable[[], None], command: list[str]) -> None:
    if requested_device() != "cpu" and torch.cuda.is_available():
        torch.cuda.set_device(distributed.get_node_local_rank() % torch.cuda.device_count())
    on_gpus = find_hardware().device.type == "cuda"
    distributed.init_process_group(
        "nccl" if on_gpus and distributed.is_nccl_available() else "gloo"
    )
    try:
        with enough_gpu_memory(command[-1]):
            run()
    except (Refusal, OSError) as error:  # the launcher says it once for all
        report = json.dumps({"message": f"{_REFUSED}{error}", "timestamp": 0})
        Path(os.environ["TORCHELASTIC_ERROR_FILE"]).write_text(report, encoding="utf-8")
        sys.exit(1)
    distributed.destroy_process_group()


def _start_team(cluster: Cluster, command: list[str]) -> None:
    from torch.distributed import run as torchrun
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError

    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, cores() // cluster.processes)))
    logging.getLogger("torch.distributed.elastic").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory(prefix="fathom-") as logs:
        options = [f"--nproc-per-node={cluster.processes}", f"--log-dir={logs}", *_meeting(cluster)]
        try:
            torchrun.run(torchrun.parse_args([*options, "--module", "pipeline.stages", *command]))
        except ChildFailedError as error:
            rank, failure = error.get_first_failure()
            if failure.message.startswith(_REFUSED):
                raise Refusal(failure.message.removeprefix(_REFUSED)) from None
            raise Refusal(
                f"{command[-1]}: process {rank} ended with status {failure.exitcode}; "
                "run it again to resume"
            ) from None
        except distributed.DistError as error:
            raise Refusal(
                f"cluster: the machines did not meet ({str(error).splitlines()[0]}); "
                "check host and port, and start this stage on all of them"
            ) from None


def _meeting(cluster: Cluster) -> list[str]:
    if cluster.machines == 1:
        return ["--standalone", "--local-addr=127.0.0.1"]
    return [
        f"--nnodes={cluster.machines}",
        f"--node-rank={cluster.machine_number()}",
        f"--master-addr={cluster.host}",
        f"--master-port={cluster.port}",
    ]
