"""What arms do. Vectors are (outwards, backwards, up), so one entry serves either arm."""

from __future__ import annotations

from typing import NamedTuple

from numpy.random import Generator

from blender_gen.scene.chance import pick_weighted
from blender_gen.scene.description import Point


class Reach(NamedTuple):
    anchor: str  # a landmark of the body: "side", "hip", "belly", "shoulder", "ear" or "thigh"
    wrist: Point  # metres from the anchor
    elbow: Point  # where the elbow points
    palm: Point  # where the palm faces
    grip: str = "relaxed"
    fingers: Point | None = None  # where the hand points; by default along the forearm
    play: float = 0.012  # standard deviation of the wrist's position
    holds: str | None = None


# How far each finger bends, in radians a joint, from the thumb to the little finger.
GRIPS = {
    "relaxed": (0.1, 0.15, 0.25, 0.32, 0.38),
    "open": (-0.1, -0.08, -0.08, -0.05, -0.05),
    "flat": (0.1, 0.02, 0.04, 0.06, 0.08),
    "fist": (0.5, 1.05, 1.1, 1.1, 1.1),
    "point": (0.45, -0.1, 1.05, 1.1, 1.1),
    "two fingers": (0.6, -0.12, -0.1, 1.1, 1.1),
    "thumb": (-0.25, 1.05, 1.1, 1.1, 1.1),
    "cupped": (0.15, 0.35, 0.4, 0.42, 0.45),
}

_IN, _FORWARD, _BACK = (-1, 0, 0), (0, -1, 0), (0, 1, 0)
_UP, _DOWN, _TUCKED = (0, 0, 1), (0, 0, -1), (0.45, 0.3, -1)

REACHES = {
    "hang": Reach("side", (0, -0.04, 0), (0.35, 1, 0), (-1, 0.35, 0)),
    "carry": Reach("side", (0.06, 0, 0), (0.3, 1, 0), _IN, "fist", holds="shopping bag"),
    "hip": Reach("hip", (0.035, 0.02, 0.15), (1, 0.45, 0), _IN, "flat", (-0.2, -0.8, -0.6), 0.004),
    "pocket": Reach("hip", (0.005, -0.06, 0.06), (0.7, 1, 0), _IN, "flat", (-0.6, 0.1, -1), 0.003),
    "behind": Reach("hip", (-0.05, 0.18, 0.03), (1, 0.8, 0), _BACK),
    "clasp": Reach("belly", (0.09, -0.02, -0.1), (1, 0, 0), _BACK, play=0.004),
    "clasp over": Reach("belly", (0.08, -0.06, -0.07), (1, 0, 0), _BACK, play=0.004),
    "fold": Reach("belly", (-0.07, -0.035, 0.0), (1, -0.5, -0.8), _BACK, "cupped", play=0.002),
    "fold over": Reach(
        "belly", (-0.06, -0.075, 0.07), (1, -0.6, -0.7), _BACK, "cupped", (-1, 0.6, 0), 0.002
    ),
    "explain": Reach("belly", (0.22, -0.14, 0.02), _TUCKED, (-0.6, 0, 1), play=0.04),
    "wave": Reach("shoulder", (0.2, -0.16, 0.12), _TUCKED, _FORWARD, "open", (0.1, -0.1, 1), 0.04),
    "sign": Reach("shoulder", (0.08, -0.22, 0.0), _TUCKED, _FORWARD, "two fingers", _UP, 0.02),
    "approve": Reach("belly", (0.17, -0.15, 0.1), _TUCKED, _IN, "thumb", (-0.3, -1, 0.2), 0.03),
    "raise": Reach("shoulder", (0.2, -0.08, 0.38), (1, -0.4, -0.2), _FORWARD, "open", play=0.04),
    "point": Reach("shoulder", (0.22, -0.42, 0), _TUCKED, (-0.5, 0, -1), "point", play=0.08),
    "reach": Reach("shoulder", (0.04, -0.44, -0.1), _TUCKED, (-1, 0, -0.6), "open", play=0.06),
    "spread": Reach("shoulder", (0.38, -0.14, -0.2), (0, 1, -1), (0, -1, 0.5), "open", play=0.05),
    "chin": Reach("ear", (-0.04, -0.14, -0.2), (0.3, -0.3, -1), _BACK, "fist", _UP, 0.003),
    "call": Reach(
        "ear", (0.035, -0.07, -0.13), (0.4, -0.6, -1), _IN, "flat", (0, 0.45, 1), 0.002, "phone"
    ),
    "text": Reach(
        "belly", (0.1, -0.12, 0.08), _TUCKED, (0, 0.6, 1), "flat", (-0.5, -1, 0.6), 0.02, "phone"
    ),
    "photograph": Reach(
        "shoulder", (-0.03, -0.36, 0.02), _TUCKED, _BACK, "flat", (-0.3, -0.2, 1), 0.03, "phone"
    ),
    "drink": Reach(
        "belly", (0.15, -0.1, 0.05), _TUCKED, _IN, "cupped", (-0.5, -1, 0), 0.025, "cup"
    ),
    "read": Reach(
        "belly", (0.1, -0.12, 0.03), _TUCKED, (0, 0.5, 1), "flat", (-0.6, -1, 0.5), 0.02, "book"
    ),
    "shelter": Reach(
        "belly", (0.16, -0.1, 0.12), _TUCKED, _IN, "fist", (-0.2, -1, 0.1), holds="umbrella"
    ),
    "lap": Reach("thigh", (0.015, 0, 0.045), (0.7, 1, 0), _DOWN, "flat", (-0.25, -1, -0.1), 0.006),
}

# Each gesture's two arms and how often it is drawn. None is an arm at rest.
GESTURES: dict[str, tuple[str | None, str | None, float]] = {
    "at rest": (None, None, 7),
    "hand on hip": ("hip", None, 1),
    "hands on hips": ("hip", "hip", 1),
    "hand in a pocket": ("pocket", None, 0.8),
    "hands in pockets": ("pocket", "pocket", 1),
    "hands behind": ("behind", "behind", 0.7),
    "hands clasped": ("clasp", "clasp over", 1),
    "arms crossed": ("fold", "fold over", 1.5),
    "explaining": ("explain", None, 1.2),
    "explaining with both hands": ("explain", "explain", 1),
    "waving": ("wave", None, 1),
    "peace sign": ("sign", None, 0.4),
    "thumbs up": ("approve", None, 0.4),
    "hand raised": ("raise", None, 0.3),
    "hands raised": ("raise", "raise", 0.3),
    "pointing": ("point", None, 0.8),
    "reaching": ("reach", None, 0.8),
    "arms spread": ("spread", "spread", 0.4),
    "thinking": ("chin", None, 0.5),
    "phone to ear": ("call", None, 0.8),
    "texting": ("text", None, 1),
    "taking a photograph": ("photograph", None, 0.4),
    "holding a cup": ("drink", None, 1),
    "reading": ("read", None, 0.7),
    "under an umbrella": ("shelter", None, 0.25),
    "carrying a bag": ("carry", None, 0.9),
}
_NOT_SEATED = {"hip", "pocket", "behind", "clasp", "shelter", "carry"}
_WALKING = {None, "pocket", "explain", "wave", "call", "text", "drink", "shelter", "carry"}


def draw_gesture(rng: Generator, posture: str) -> str:
    weights = {
        name: weight
        for name, (arm, _, weight) in GESTURES.items()
        if (posture != "sitting" or arm not in _NOT_SEATED)
        and (posture != "walking" or arm in _WALKING)
    }
    return pick_weighted(rng, weights)
