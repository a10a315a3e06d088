"""The one way from a torch network into ONNX Runtime."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Callable
from pathlib import Path

import onnx
import onnxruntime
import torch
from torch import Tensor, nn

OPSET = 18  # the exporter's oldest; the runtimes on phones lag behind the newest


def trace(
    network: nn.Module,
    inputs: dict[str, Tensor],
    output: str = "depth",
    translations: dict[Callable, Callable] | None = None,
) -> onnx.ModelProto:
    """The network in evaluation mode, for inputs of just these shapes.

    `translations` replace the exporter's own for some of torch's operators.
    """
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it misses torchvision, at length
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            network.eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=[output],
            opset_version=OPSET,
            custom_translation_table=translations,
            verbose=False,
        )
    assert program is not None
    graph = program.model_proto
    for node in graph.graph.node:
        del node.metadata_props[:]  # stack traces, with this machine's paths
    return graph


def open_session(graph: onnx.ModelProto | Path, threads: int = 0) -> onnxruntime.InferenceSession:
    """On the CPU. `threads` of 0 means one a core."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    source = graph if isinstance(graph, Path) else graph.SerializeToString()
    return onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])
