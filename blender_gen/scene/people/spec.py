"""Who a person is, as plain values that need no body kit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from blender_gen.errors import Refusal
from blender_gen.scene.chance import pick_weighted
from blender_gen.scene.people.gestures import GESTURES, REACHES, draw_gesture
from blender_gen.scene.people.kit import OLDEST, YOUNGEST
from blender_gen.scene.people.wardrobe import Outfit, draw_outfit

POSTURES = ("standing", "walking", "sitting")
SHORTEST, TALLEST = 1.48, 2.02

# How often each hair style is drawn for men and for women.
HAIR_STYLES = {
    "bald": (1.2, 0),
    "buzz": (2, 0.2),
    "short": (4, 0.8),
    "side part": (3.5, 0.6),
    "curly": (1.2, 1.2),
    "afro": (0.5, 0.7),
    "bob": (0.4, 2.2),
    "long": (0.4, 4.5),
    "ponytail": (0.2, 2),
    "bun": (0.2, 1.5),
    "braids": (0.2, 1),
}
# The weights of the kit's facial actions.
EXPRESSIONS = {
    "neutral": {},
    "smiling": {"mouthSmile": 0.8, "eyeSquint": 0.2},
    "laughing": {"mouthSmile": 1.0, "jawOpen": 0.15, "mouthUpperUp": 0.7, "eyeSquint": 0.5},
    "talking": {"jawOpen": 0.1, "mouthUpperUp": 0.4, "mouthPucker": 0.1, "browOuterUp": 0.3},
    "surprised": {"jawOpen": 0.15, "browInnerUp": 0.8, "browOuterUp": 0.8, "eyeBlink": -0.1},
    "frowning": {"mouthFrown": 0.6, "browDown": 0.8, "eyeBlink": 0.1},
}


@dataclass(frozen=True)
class PersonSpec:
    seed: int  # of the small things: features, colours, folds, strands, the exact pose
    age_years: int
    female: bool
    height_m: float  # barefoot and upright
    weight: float  # 0 thin, 0.5 average, 1 heavy
    muscle: float  # likewise
    skin_tone: float  # 0 lightest, 1 darkest
    expression: str
    hair: str
    facial_hair: str | None  # "stubble", "moustache" or "beard"
    glasses: bool
    outfit: Outfit
    posture: str
    gesture: str

    def __post_init__(self) -> None:
        if not YOUNGEST <= self.age_years <= OLDEST:
            raise Refusal(f"age_years: people are adults; give {YOUNGEST} to {OLDEST}")
        if not SHORTEST <= self.height_m <= TALLEST:
            raise Refusal(f"height_m: people are adults; give {SHORTEST} to {TALLEST}")
        if self.posture not in POSTURES:
            raise Refusal(f"posture: {self.posture!r} is unknown; give {', '.join(POSTURES)}")

    def summary(self) -> dict[str, Any]:
        arm = GESTURES[self.gesture][0]
        carried = (self.glasses and "glasses", self.outfit.bag, arm and REACHES[arm].holds)
        return {
            "age_years": self.age_years,
            "sex": "female" if self.female else "male",
            "height_m": round(self.height_m, 3),
            "weight": round(self.weight, 2),
            "skin_tone": round(self.skin_tone, 2),
            "expression": self.expression,
            "hair": self.hair,
            "facial_hair": self.facial_hair,
            "garments": self.outfit.garments(),
            "accessories": [name for name in carried if name],
            "pose": self.posture,
            "gesture": self.gesture,
        }


def draw_person(rng: Generator, posture: str) -> PersonSpec:
    female = bool(rng.random() < 0.5)
    height = rng.normal(1.63, 0.065) if female else rng.normal(1.76, 0.07)
    hair = pick_weighted(rng, {name: shares[female] for name, shares in HAIR_STYLES.items()})
    facial_hair = pick_weighted(rng, {None: 4, "stubble": 2.5, "moustache": 0.6, "beard": 2})
    return PersonSpec(
        seed=int(rng.integers(2**32)),
        age_years=int(rng.integers(YOUNGEST, OLDEST + 1 if rng.random() < 0.5 else 60)),
        female=female,
        height_m=float(np.clip(height, SHORTEST, TALLEST)),
        weight=rng.uniform(0.2, 1),
        muscle=rng.uniform(0.2, 0.85),
        skin_tone=rng.random(),
        expression=pick_weighted(rng, dict.fromkeys(EXPRESSIONS, 1) | {"neutral": 4, "smiling": 4}),
        hair=hair,
        facial_hair=None if female else facial_hair,
        glasses=bool(rng.random() < 0.28),
        outfit=draw_outfit(rng, female, hat_fits=hair not in ("afro", "curly", "bun")),
        posture=posture,
        gesture=draw_gesture(rng, posture),
    )
