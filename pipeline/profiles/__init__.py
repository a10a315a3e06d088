"""Named starting points for params.yaml: each an overlay on `demo`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from blender_gen.errors import Refusal
from pipeline.data.kinds import KINDS
from pipeline.runtime.settings import NO_SOURCE, Params, parse, read_params
from pipeline.stages.check import AllSettings

FOLDER = Path(__file__).parent
NAMES = sorted(path.stem for path in FOLDER.glob("*.yaml"))
_PATH_KEYS = ("root", "train", "test", "improved", "camera", "props", "start_file", "latency_table")


def build_profile(name: str, assignments: Sequence[str] = ()) -> AllSettings:
    """`assignments` are KEY=VALUE, with dots in the key and the value in YAML.

    A key that starts with a kind of data, such as `kitti.root`, goes to each entry of that kind.
    """
    if name not in NAMES:
        raise Refusal(f"'{name}' is not a profile; use one of: {', '.join(NAMES)}")
    params = _merged(read_params(FOLDER / "demo.yaml"), read_params(FOLDER / f"{name}.yaml"))
    overlays = [_overlay(assignment) for assignment in assignments]
    for kind in KINDS:  # first, so that the other assignments can overrule the wiring
        for overlay in overlays:
            if kind in overlay:
                params = _with_data(params, kind, overlay.pop(kind))
    for overlay in overlays:
        params = _merged(params, overlay)
    return parse(AllSettings, params, file=f"profile {name}")


def _with_data(params: Params, kind: str, values: Any) -> Params:
    names = [name for name, entry in params["data"].items() if entry["kind"] == kind]
    if not isinstance(values, dict):
        raise Refusal(f"{kind}: takes settings, not a value; write {kind}.root=PATH")
    if not names:
        params, names = _merged(params, _wiring(params, kind)), [kind]
    return _merged(params, {"data": {name: {"kind": kind, **values} for name in names}})


def _wiring(params: Params, kind: str) -> Params:
    """What data that the profile lacks is used for."""
    if kind == "video":
        stages = [stage for stage in ("stage1", "stage2") if params[stage]["video"] != NO_SOURCE]
        if not stages:
            raise Refusal("video: this profile trains on no video; use `portrait` or `demo`")
        users = {stage: {"video": kind} for stage in (*stages, "lessons")}
        return {"render": {"clips": None}, **users}
    if kind == "vkitti2":
        stages = [
            stage for stage in ("stage1", "stage2") if params[stage].get("synthetic") == "synthetic"
        ]
        return {stage: {"mixed_in": kind} for stage in (*stages, "stage3", "lessons")}
    part = {"kitti": {"part": "test"}, "nyu": {"split": "test"}, "scannet": {"split": "test"}}
    return {"tests": [*params["tests"], kind], "data": {kind: part.get(kind, {})}}


def _merged(base: Params, overlay: Params) -> Params:
    merged = dict(base)
    for key, value in overlay.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if nested else value
    return {key: value for key, value in merged.items() if value is not None}


def _overlay(assignment: str) -> Params:
    dotted, _, text = assignment.partition("=")
    if not text:
        raise Refusal(f"'{assignment}' sets nothing; write KEY=VALUE, such as stage1.steps=500")
    keys = dotted.strip().split(".")
    try:
        is_path = keys[-1] in _PATH_KEYS or text[0] in "/~"
        value: Any = str(Path(text).expanduser()) if is_path else YAML(typ="safe").load(text)
    except YAMLError:
        raise Refusal(f"{dotted}: {text} is not a YAML value; check its quotes") from None
    for key in reversed(keys):
        value = {key: value}
    return value
