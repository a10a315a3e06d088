"""The generator's command line, shared by `fathom render`, `render.py` and `python -m`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from blender_gen.calibration import read_camera
from blender_gen.dataset import render_dataset
from blender_gen.errors import Refusal
from blender_gen.options import SCENES, RenderOptions
from blender_gen.progress import ProgressBar
from blender_gen.verify import verify


def main(argv: Sequence[str]) -> int:
    try:
        arguments = vars(_parser().parse_args(argv))
        if "verify" in arguments:
            return _report_problems(arguments["verify"])
        print(render_dataset(RenderOptions(**arguments), ProgressBar()))
    except Refusal as refusal:
        print(f"error: {refusal}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nStopped. Finished samples are kept; run again to go on.", file=sys.stderr)
        return 130
    return 0


def _report_problems(folder: Path) -> int:
    count, problems = verify(folder, ProgressBar())
    print(*problems, f"{count} samples checked, {len(problems)} with problems", sep="\n")
    return 1 if problems else 0


def _two_numbers(separator: str) -> Callable[[str], tuple[int, int]]:
    def parse(text: str) -> tuple[int, int]:
        first, _, second = text.lower().partition(separator)
        if not (first.isdecimal() and second.isdecimal()):
            raise argparse.ArgumentTypeError(f"{text} is not two numbers joined by {separator}")
        return int(first), int(second)

    return parse


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fathom render",
        description="Render pictures with depth and person masks. A rerun makes what is missing.",
        argument_default=argparse.SUPPRESS,
    )
    add = parser.add_argument
    add("--out", type=Path, metavar="DIR", help="default: a folder under work/renders")
    add("--count", type=int, metavar="N", help=f"samples (default {RenderOptions.count})")
    add("--verify", type=Path, metavar="DIR", help="render nothing; check every sample of a set")

    add = parser.add_argument_group("what is rendered").add_argument
    add("--scene", choices=SCENES, help=f"default {RenderOptions.scene}")
    add("--size", type=_two_numbers("x"), metavar="WxH", help="default: the camera's, or 512x512")
    add("--seed", type=int, metavar="S", help=f"default {RenderOptions.seed}")
    add("--frames", type=int, metavar="N", help="make clips of N frames instead of pairs")
    add("--camera", type=lambda name: read_camera(Path(name)), metavar="FILE",
        help="JSON with fx, fy, cx, cy, width and height")  # fmt: skip
    add("--camera-height", type=float, metavar="METRES", help="above the ground")
    add("--props", type=Path, metavar="DIR", help="glTF, FBX or .blend models to put in scenes")
    add("--samples", type=int, metavar="N", help="paths per pixel, for cleaner pictures")

    add = parser.add_argument_group("how it runs").add_argument
    add("--workers", type=int, metavar="N", help="Blender processes (default: one a core, up to 8)")
    add("--cpu", action="store_true", help="do not use a GPU")
    add("--timeout", type=float, metavar="SECONDS", help="for one frame (default 300)")
    add("--shard", type=_two_numbers("/"), metavar="I/N", help="part I of N, counted from 0")
    add("--scheduler", metavar="ADDRESS", help="render on this Dask scheduler's workers")
    return parser
