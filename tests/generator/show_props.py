"""Run in Blender: renders each prop in the folder named last, 2 m ahead of a level camera."""

import os
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2]))

from blender_gen.backend.props import load_prop
from blender_gen.backend.renderer import Renderer
from blender_gen.options import prop_files
from blender_gen.pinhole import Intrinsics
from blender_gen.scene.description import Prop, Scene, Sky, View
from blender_gen.scene.shapes import placement

paths = prop_files(Path(sys.argv[-1]))
models = [load_prop(path) for path in paths]
renderer = Renderer(threads=1, props=models)
level = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
view = View(Intrinsics(45, 45, 23.5, 23.5, 48, 48), level)
for index, path in enumerate(paths):
    props = [Prop(index, placement((0, 2, 0)))]
    [frame] = renderer.render(Scene([], [view], props=props, sky=Sky((1, 1, 1), (1, 1, 1))))
    np.savez(f"{path}.npz", size=models[index].size, **vars(frame))
os._exit(0)  # the bpy wheel can hang at exit once an importer or exporter has run
