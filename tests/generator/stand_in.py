"""A program that takes Blender's place, paints noise in no time, and fails on request.

STAND_IN names a folder. `plan.json` there lists sample indices by fault; `log` gets a line
"pid index attempt" for every scene drawn.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from blender_gen import sample
from blender_gen.frame import Frame
from blender_gen.pinhole import Intrinsics
from blender_gen.scene.description import Scene, View

FOLDER = Path(os.environ["STAND_IN"])
PLAN = json.loads((FOLDER / "plan.json").read_text())


def planned(fault, index):
    return index in PLAN.get(fault, [])


def draw_scene(spec, index, attempt):
    log = FOLDER / "log"
    first_visit = f" {index} 0\n" not in log.read_text()
    with log.open("a") as lines:
        print(os.getpid(), index, attempt, file=lines)
    if planned("crash", index) or (planned("crash_once", index) and first_visit):
        os.kill(os.getpid(), signal.SIGKILL)
    time.sleep(600 if planned("stall", index) else PLAN.get("seconds", 0))
    camera = spec.camera or Intrinsics(30, 30, 15.5, 15.5, spec.width, spec.height)
    people = [{"age_years": 30 + index, "garments": ["shirt", "jeans"]}]
    drawn = {"place": "noise", "key": [spec.seed, index, attempt], "people": people}
    return Scene([], [View(camera, np.eye(4))] * spec.frames, drawn=drawn)


def render(scene):
    _, index, attempt = scene.drawn["key"]
    shape = (scene.views[0].camera.height, scene.views[0].camera.width)
    radiance = np.random.default_rng(scene.drawn["key"]).random((*shape, 3))
    depth, person = np.full(shape, 2.0), np.ones(shape)
    radiance *= not (planned("black", index) and attempt == 0)
    depth *= 0.05 if planned("in_a_wall", index) and attempt < 2 else 1
    person *= not planned("nobody", index)
    return [Frame(radiance, depth, person)] * len(scene.views)


sample.draw_scene = draw_scene
sys.modules["blender_gen.backend.props"] = SimpleNamespace(load_prop=None)
sys.modules["blender_gen.backend.renderer"] = SimpleNamespace(
    BLENDER_VERSION="stand-in", Renderer=lambda *settings: SimpleNamespace(render=render)
)
exec(sys.argv[-1])
