"""Cheap node materials, fed by mesh attributes, and the sky."""

from __future__ import annotations

from typing import Any

import bpy

from blender_gen.backend.batches import Finish
from blender_gen.scene.description import Colour, Sky

Socket = Any

_OCCLUSION_REACH = 0.8  # metres within which a neighbour shades a surface from the fill light
_TYPICAL_ALBEDO = 0.45


class Graph:
    """Builds a node tree from nested calls. Inputs are sockets or constants, keyed as in bpy."""

    def __init__(self, owner: Any) -> None:
        owner.use_nodes = True
        self.tree = owner.node_tree
        self.tree.nodes.clear()

    def node(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        """Adds a node and returns its outputs."""
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[key])
            else:
                node.inputs[key].default_value = value
        return node.outputs

    def math(self, operation: str, *values: Any, clamp: bool = False) -> Socket:
        return self.node("Math", dict(enumerate(values)), operation=operation, use_clamp=clamp)[0]

    def vector(self, operation: str, *values: Any) -> Socket:
        return self.node("VectorMath", dict(enumerate(values)), operation=operation)[0]

    def mix(self, share: Any, first: Socket, second: Socket) -> Socket:
        return self.node("MixShader", {0: share, 1: first, 2: second})[0]

    def add(self, first: Socket, second: Socket) -> Socket:
        return self.node("AddShader", {0: first, 1: second})[0]

    def emission(self, colour: Any, strength: Any = 1.0) -> Socket:
        return self.node("Emission", {"Color": colour, "Strength": strength})[0]


def surface_material(finish: Finish, image: Any, image_mean: Colour) -> Any:
    """Only the camera sees the full shader. Other rays get a cheap glow, without the picture."""
    material = bpy.data.materials.new(finish)
    graph = Graph(material)
    paint = graph.node("Attribute", attribute_name="paint")
    albedo = paint["Color"]
    if image:
        albedo = graph.vector("MULTIPLY", albedo, graph.node("TexImage", image=image)["Color"])
    shader = _scattering(graph, finish, albedo, paint["Alpha"])
    fill = _fill_light(graph, paint["Color"], image_mean)
    shader = graph.mix(graph.node("LightPath")["Is Camera Ray"], fill, shader)
    graph.node("OutputMaterial", {"Surface": shader})
    # Sampling every glowing triangle as a lamp would cost more than the rest of the frame.
    if bpy.app.version >= (3, 5):
        material.cycles.emission_sampling = "NONE"
    else:
        material.cycles.sample_as_light = False
    return material


def _scattering(graph: Graph, finish: Finish, albedo: Socket, roughness: Socket) -> Socket:
    if finish == "metal":
        return _glossy(graph, {"Color": albedo, "Roughness": roughness})
    normal = {}
    if finish == "hair":
        normal = {"Normal": graph.node("Attribute", attribute_name="outward")["Vector"]}
    diffuse = graph.node("BsdfDiffuse", {"Color": albedo, **normal})[0]
    if finish == "matte":
        return diffuse
    if finish == "glowing":
        return graph.add(diffuse, graph.emission(albedo, strength=roughness))
    highlight = _glossy(graph, {"Color": (1, 1, 1, 1), "Roughness": roughness, **normal})
    return graph.mix(0.04 if normal else _reflectance(graph, roughness), diffuse, highlight)


def _glossy(graph: Graph, inputs: dict[str, Any]) -> Socket:
    kind = "BsdfAnisotropic" if bpy.app.version >= (4, 0) else "BsdfGlossy"
    return graph.node(kind, inputs, distribution="GGX")[0]


def _reflectance(graph: Graph, roughness: Socket) -> Socket:
    """Schlick's Fresnel term, which is the same from both sides of a face."""
    grazing = graph.math("POWER", graph.node("LayerWeight", {"Blend": 0.5})["Facing"], 5)
    return graph.math("MULTIPLY_ADD", grazing, graph.math("SUBTRACT", 0.8, roughness), 0.04)


def _fill_light(graph: Graph, colour: Socket, image_mean: Colour) -> Socket:
    """Stands in for bounced light: surfaces glow to each other, the near ones less."""
    distance = graph.node("LightPath")["Ray Length"]
    openness = graph.math("DIVIDE", distance, _OCCLUSION_REACH, clamp=True)
    own_share = tuple(0.5 * part / _TYPICAL_ALBEDO for part in image_mean)
    tint = graph.vector("MULTIPLY_ADD", colour, own_share, (0.5, 0.5, 0.5))
    level = graph.node("ObjectInfo")["Color"]
    return graph.emission(graph.vector("MULTIPLY", tint, level), openness)


def paint_sky(world: Any, sky: Sky) -> None:
    graph = Graph(world)
    direction = graph.node("TexCoord")["Generated"]
    height = graph.math("MAXIMUM", graph.node("SeparateXYZ", {0: direction})["Z"], 0)
    shader = graph.mix(
        graph.math("POWER", height, 0.5),
        graph.node("Background", {"Color": (*sky.horizon, 1)})[0],
        graph.node("Background", {"Color": (*sky.zenith, 1)})[0],
    )
    if sky.clouds > 0:
        shader = graph.mix(
            graph.node("LightPath")["Is Camera Ray"],
            shader,
            _clouded(graph, sky, shader, direction, height),
        )
    graph.node("OutputWorld", {"Surface": shader})


def _clouded(graph: Graph, sky: Sky, clear: Socket, direction: Socket, height: Socket) -> Socket:
    """Noise on a flat layer overhead, so that clouds shrink towards the horizon."""
    on_layer = graph.vector("DIVIDE", direction, graph.math("ADD", height, 0.2))
    shifted = graph.vector("ADD", on_layer, tuple(40 * part for part in sky.sun_direction))
    noise = graph.node("TexNoise", {"Vector": shifted, "Scale": 1.2, "Detail": 4.0})[0]
    cover = graph.math("MULTIPLY_ADD", noise, 7, 3.5 * sky.clouds - 4.75, clamp=True)
    brightness = graph.math("MULTIPLY_ADD", noise, -1.4, 1.85)
    grey = sum(sky.horizon) / 3
    colour = (*((part + grey) / 2 for part in sky.horizon), 1)
    cloud = graph.node("Background", {"Color": colour, "Strength": brightness})[0]
    return graph.mix(cover, clear, cloud)
