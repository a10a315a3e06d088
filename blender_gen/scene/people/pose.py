"""Standing, walking and sitting, with the feet on the floor and the arms in a gesture."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from blender_gen.scene.chance import pick
from blender_gen.scene.description import Array
from blender_gen.scene.people.body import Body
from blender_gen.scene.people.gestures import GESTURES, GRIPS, REACHES, Reach
from blender_gen.scene.people.kit import FINGERS, SIDES
from blender_gen.scene.people.skeleton import Skeleton, frame, tilt
from blender_gen.scene.people.spec import PersonSpec
from blender_gen.scene.people.wardrobe import BOTTOMS, OUTERWEAR, TOPS
from blender_gen.scene.shapes import rotation, unit

Foot = tuple[float, float, float, float]  # x and y of the ankle, pitch, yaw

_FORWARD = np.array([0.0, -1.0, 0.0])
_LOOKING_DOWN = ("texting", "reading")


def strike_pose(
    body: Body, spec: PersonSpec, seat_height: float, rng: Generator
) -> tuple[Skeleton, dict[str, str]]:
    """The posed skeleton, and what each hand that holds something holds."""
    skeleton = Skeleton(body)
    stride = rng.uniform(0.25, 1) * pick(rng, (-1, 1)) if spec.posture == "walking" else 0.0
    if spec.posture == "sitting":
        _sit(skeleton, seat_height, _wears_skirt(spec), rng)
    elif stride:
        _walk(skeleton, stride, rng)
    else:
        _stand(skeleton, rng)
    _carry_head(skeleton, spec, rng)
    anchors, held = _anchors(body, _bulk(spec)), {}
    for side, name in zip(rng.permutation(list(SIDES)), GESTURES[spec.gesture][:2], strict=True):
        reach = REACHES[name] if name else _resting_arm(spec.posture, stride * SIDES[side])
        _place_arm(skeleton, side, reach, anchors, rng)
        if reach.holds:
            held[side] = reach.holds
    return skeleton, held


def hand_axes(body: Body, side: str) -> Array:
    """(3, 3) rest axes as columns: along the fingers, out of the palm, and across it."""
    along = body.joint(f"middle_01_{side}") - body.joint(f"hand_{side}")
    to_thumb = body.joint(f"index_01_{side}") - body.joint(f"pinky_01_{side}")
    return frame(along, SIDES[side] * frame(along, to_thumb)[:, 2])


def _wears_skirt(spec: PersonSpec) -> bool:
    return spec.outfit.top == "dress" or BOTTOMS[spec.outfit.bottom].skirt


def _bulk(spec: PersonSpec) -> float:
    """How far the clothes keep the hands from the trunk."""
    outer = OUTERWEAR[spec.outfit.outer].ease if spec.outfit.outer else 0
    return TOPS[spec.outfit.top].ease + outer + 0.015 * _wears_skirt(spec)


def _stand(skeleton: Skeleton, rng: Generator) -> None:
    shift = rng.uniform(-1, 1)  # the weight is on the left leg at 1
    width = rng.uniform(0.075, 0.14)
    feet = {}
    for side, sign in SIDES.items():
        free = max(0, -sign * shift)
        place = (
            sign * (width + 0.03 * free) - 0.045 * shift,
            0.02 - free * rng.uniform(-0.05, 0.16),
        )
        feet[side] = (*place, 0.0, sign * rng.uniform(0.05, 0.25 + 0.2 * free))
    _stand_on(skeleton, feet, tilt(roll=-0.06 * shift, yaw=rng.normal(0, 0.06)))
    _bend_spine(skeleton, rng.normal(0.02, 0.04), 0.1 * shift, rng.normal(0, 0.13))


def _walk(skeleton: Skeleton, stride: float, rng: Generator) -> None:
    """`stride` is 1 as the left heel lands and -1 as the right one does."""
    feet = {}
    for side, sign in SIDES.items():
        ahead = stride * sign
        pitch = -0.25 * ahead**2 if ahead > 0 else 0.55
        feet[side] = (sign * 0.08, 0.04 - 0.28 * ahead, pitch, sign * 0.1)
    _stand_on(skeleton, feet, tilt(0.03, yaw=-0.08 * stride))
    _bend_spine(skeleton, rng.normal(0.04, 0.03), 0, 0.16 * stride)


def _stand_on(skeleton: Skeleton, feet: dict[str, Foot], pelvis: Array) -> None:
    """Puts the pelvis as high as both legs allow."""
    body = skeleton.body
    skeleton.set("pelvis", pelvis, np.zeros(3))
    leg = 0.997 * (body.span("thigh_l", "calf_l") + body.span("calf_l", "foot_l"))
    gaps = [_ankle(body, foot) - skeleton.joint(f"thigh_{side}") for side, foot in feet.items()]
    height = min(z + np.sqrt(leg**2 - x**2 - y**2) for x, y, z in gaps)
    skeleton.set("pelvis", pelvis, np.array([0, 0, height]))
    for side, foot in feet.items():
        _place_leg(skeleton, side, foot, tilt(yaw=foot[3]) @ _FORWARD)


def _sit(skeleton: Skeleton, seat_height: float, knees_together: bool, rng: Generator) -> None:
    body = skeleton.body
    recline = rng.uniform(0.08, 0.2)
    girth = body.points[body.kit.leg_edges[:, 0], 1].max() - body.joint("thigh_l")[1]
    skeleton.set("pelvis", tilt(-recline), np.array([0, 0, seat_height + 0.05 + 0.55 * girth]))
    thigh, shin = body.span("thigh_l", "calf_l"), body.span("calf_l", "foot_l")
    drop = skeleton.joint("thigh_l")[2] - body.level("foot_l")
    farthest = np.sqrt(max((0.98 * (thigh + shin)) ** 2 - drop**2, 0))
    spread = 0.0 if knees_together else rng.uniform(0, 0.3)
    for side, sign in SIDES.items():
        ahead = min(thigh + rng.uniform(-0.06, 0.04 if knees_together else 0.2), farthest)
        foot = (sign * (0.08 + 0.3 * spread), -ahead, 0.0, sign * spread)
        _place_leg(skeleton, side, foot, np.array([sign * spread, -1, 1]))
    _bend_spine(
        skeleton, recline + rng.uniform(-0.02, 0.2), rng.normal(0, 0.04), rng.normal(0, 0.1)
    )


def _ankle(body: Body, foot: Foot) -> Array:
    """Where the ankle is when the foot rests on its ball (pitched down) or its heel."""
    x, y, pitch, _ = foot
    ankle = body.joint("foot_l")
    pivot = body.joint("ball_l") if pitch > 0 else np.array([0, ankle[1] + 0.05, 0])
    return np.array([x, y, pivot[2] + (tilt(pitch) @ (ankle - pivot))[2]])


def _place_leg(skeleton: Skeleton, side: str, foot: Foot, knee: Array) -> None:
    limb = (f"thigh_{side}", f"calf_{side}", f"foot_{side}")
    skeleton.reach(limb, _ankle(skeleton.body, foot), knee, _FORWARD)
    _, _, pitch, yaw = foot
    skeleton.set(f"foot_{side}", tilt(pitch, yaw=yaw))
    skeleton.set(f"ball_{side}", tilt(min(pitch, 0), yaw=yaw))


def _bend_spine(skeleton: Skeleton, pitch: float, roll: float, yaw: float) -> None:
    third = tilt(pitch / 3, roll / 3, yaw / 3)
    for bone in ("spine_01", "spine_02", "spine_03"):
        skeleton.bend(bone, third)


def _carry_head(skeleton: Skeleton, spec: PersonSpec, rng: Generator) -> None:
    angles = rng.normal((0, 0, 0), (0.1, 0.07, 0.33)).clip(-0.8, 0.8)
    if spec.gesture in _LOOKING_DOWN:
        angles = angles * 0.3 + (0.35, 0, 0)
    elif spec.gesture in ("thinking", "phone to ear"):
        angles *= 0.4
    skeleton.bend("neck_01", tilt(*0.35 * angles))
    skeleton.bend("head", tilt(*0.65 * angles))


def _resting_arm(posture: str, stride: float) -> Reach:
    """A walker's arm swings against the leg on its side, whose lead is `stride`."""
    if posture == "sitting":
        return REACHES["lap"]
    return REACHES["hang"]._replace(wrist=(0, -0.04 + 0.17 * stride, 0.05 * max(0, -stride)))


def _anchors(body: Body, bulk: float) -> dict[str, tuple[str, Array]]:
    """The left side's landmarks at rest, each with the bone that carries it."""
    trunk = body.points[body.kit.trunk_edges[:, 0]]
    hip, chest, shoulder = body.level("thigh_l"), body.level("spine_03"), body.joint("upperarm_l")
    width = trunk[np.abs(trunk[:, 2] - hip) < 0.08, 0].max() + bulk
    front = trunk[(trunk[:, 2] > hip) & (trunk[:, 2] < chest + 0.1), 1].min() - bulk
    arm = body.span("upperarm_l", "lowerarm_l") + body.span("lowerarm_l", "hand_l")
    thigh = 0.6 * body.joint("thigh_l") + 0.4 * body.joint("calf_l")
    lap = trunk[np.abs(trunk[:, 2] - thigh[2]) < 0.03, 1].min() - bulk / 2
    return {
        "side": ("pelvis", np.array([width + 0.045, shoulder[1], shoulder[2] - 0.975 * arm])),
        "hip": ("pelvis", np.array([width - 0.02, 0, hip])),
        "belly": ("spine_02", np.array([0, front, chest - 0.03])),
        "shoulder": ("spine_03", shoulder),
        "ear": ("head", body.eyes.mean(0) + np.array([0.08, 0.07, -0.02])),
        "thigh": ("thigh_{}", np.array([thigh[0], lap, thigh[2]])),
    }


def _place_arm(
    skeleton: Skeleton,
    side: str,
    reach: Reach,
    anchors: dict[str, tuple[str, Array]],
    rng: Generator,
) -> None:
    body, mirror = skeleton.body, np.array([SIDES[side], 1, 1])
    axes = skeleton.turn("head" if reach.anchor == "ear" else "spine_03") * mirror
    bone, anchor = anchors[reach.anchor]
    wrist = skeleton.carry(bone.format(side), anchor * mirror)
    wrist = wrist + axes @ rng.normal(reach.wrist, reach.play)
    limb = (f"upperarm_{side}", f"lowerarm_{side}", f"hand_{side}")
    skeleton.bend(f"clavicle_{side}", np.eye(3))
    hinge = 2 * body.joint(limb[1]) - body.joint(limb[0]) - body.joint(limb[2])
    skeleton.reach(limb, wrist, axes @ reach.elbow, hinge)
    forearm = unit(skeleton.joint(limb[2]) - skeleton.joint(limb[1]))
    fingers = forearm if reach.fingers is None else axes @ reach.fingers
    _turn_hand(skeleton, side, forearm, frame(fingers, axes @ reach.palm))
    _curl_fingers(skeleton, side, reach.grip, rng)


def _turn_hand(skeleton: Skeleton, side: str, forearm: Array, axes: Array) -> None:
    """The forearm takes half of the hand's roll, so that neither wrist nor elbow is wrung."""
    hand = axes @ hand_axes(skeleton.body, side).T
    lower = skeleton.turn(f"lowerarm_{side}")
    change = hand @ lower.T
    spin: Array = (change - change.T)[[2, 0, 1], [1, 2, 0]]
    half_roll = float(np.arctan2(spin @ forearm, 1 + np.trace(change)))
    skeleton.set(f"lowerarm_{side}", rotation(forearm, half_roll) @ lower)
    skeleton.set(f"hand_{side}", hand)


def _curl_fingers(skeleton: Skeleton, side: str, grip: str, rng: Generator) -> None:
    along, palm, across = hand_axes(skeleton.body, side).T
    closing = 0.0 if grip in ("open", "two fingers") else 0.16  # the fingers rest splayed
    for number, (finger, curl) in enumerate(zip(FINGERS, GRIPS[grip], strict=True)):
        axis = across if number else SIDES[side] * -along + 0.6 * SIDES[side] * -palm
        bend = rotation(axis, curl + rng.normal(0, 0.04))
        inwards = -0.5 if grip == finger == "thumb" else closing * (2.2 - number)
        gather = rotation(palm, -SIDES[side] * inwards)
        skeleton.bend(f"{finger}_01_{side}", bend @ gather)
        skeleton.bend(f"{finger}_02_{side}", bend)
        skeleton.bend(f"{finger}_03_{side}", bend)
