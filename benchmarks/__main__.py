"""`python -m benchmarks NAME`. The last line is JSON with `ours`, `baseline` and `ratio`."""

import argparse
import importlib
import json
import sys

from blender_gen.errors import Refusal

NAMES = ("render", "ingest", "train", "inference", "predict", "bokeh", "commands")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("name", choices=NAMES)
    try:
        print(json.dumps(importlib.import_module(f"benchmarks.{parser.parse_args().name}").run()))
    except Refusal as refusal:
        sys.exit(f"error: {refusal}")
