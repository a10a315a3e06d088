"""People are adults and clothed, whatever is drawn, and their geometry is sound."""

from dataclasses import replace

import numpy as np
import pytest

from blender_gen.errors import Refusal
from blender_gen.scene.people import build_person, draw_person
from blender_gen.scene.people.body import SOLE, shape_body
from blender_gen.scene.people.cloth import Wearer
from blender_gen.scene.people.clothes import dress
from blender_gen.scene.people.gestures import GESTURES
from blender_gen.scene.people.hull import measure
from blender_gen.scene.people.kit import BONE, load_kit
from blender_gen.scene.people.pose import strike_pose
from blender_gen.scene.people.skeleton import skin_vertices
from blender_gen.scene.people.spec import EXPRESSIONS, HAIR_STYLES, POSTURES
from blender_gen.scene.people.wardrobe import BOTTOMS, OUTERWEAR, TOPS
from blender_gen.scene.shapes import unit
from tests.generator.rays import corners_of, first_hits


@pytest.fixture(scope="module")
def crowd():
    rng = np.random.default_rng(0)
    return [draw_person(rng, POSTURES[number % 3]) for number in range(5000)]


def wearer_of(spec, detail=1.0):
    rng = np.random.default_rng(spec.seed)
    body = shape_body(load_kit(), spec, rng)
    return Wearer(spec, body, strike_pose(body, spec, 0.45, rng)[0], detail, rng)


def test_everyone_drawn_is_a_clothed_adult(crowd):
    for spec in crowd:
        summary = spec.summary()
        assert summary["age_years"] >= 21 and 1.48 <= summary["height_m"] <= 2.02
        top, bottom = summary["garments"][:2]
        assert TOPS[top].hem > 0 and min(TOPS[top].sleeves) > 0.6
        assert BOTTOMS[bottom].hem > 1


@pytest.mark.parametrize(
    "change", [{"age_years": 20}, {"age_years": np.nan}, {"height_m": 1.2}, {"posture": "lying"}]
)
def test_a_person_out_of_range_is_refused(crowd, change):
    with pytest.raises(Refusal, match=next(iter(change))):
        replace(crowd[0], **change)


@pytest.mark.parametrize("garment", ["top", "bottom"])
@pytest.mark.parametrize("value", [None, "", "none"])
def test_clothes_cannot_be_left_off(crowd, garment, value):
    with pytest.raises(Refusal, match="always clothed"):
        replace(crowd[0].outfit, **{garment: value})


def test_the_crowd_is_varied(crowd):
    tones = np.histogram([spec.skin_tone for spec in crowd], 5, (0, 1))[0]
    assert tones.min() > 0.18 * len(crowd)
    women = [spec.height_m for spec in crowd if spec.female]
    men = [spec.height_m for spec in crowd if not spec.female]
    assert len(women) == pytest.approx(len(men), rel=0.1)
    assert (np.mean(women), np.mean(men)) == pytest.approx((1.63, 1.76), abs=0.01)
    assert {spec.hair for spec in crowd} == set(HAIR_STYLES)
    assert {spec.gesture for spec in crowd} == set(GESTURES)
    assert {spec.expression for spec in crowd} == set(EXPRESSIONS)
    assert {name for spec in crowd for name in spec.outfit.garments()} > {
        *TOPS,
        *OUTERWEAR,
        *BOTTOMS,
    }


def test_bodies_have_their_height_and_adult_proportions(crowd):
    for spec in crowd[:200]:
        body = shape_body(load_kit(), spec, np.random.default_rng(spec.seed))
        crown = body.points[body.kit.fine_skin, 2].max()
        assert crown - SOLE == pytest.approx(spec.height_m, abs=0.002)
        assert 0.48 < (body.level("thigh_l") - SOLE) / spec.height_m < 0.57
        assert 0.052 < np.linalg.norm(body.eyes[0] - body.eyes[1]) < 0.072
        assert (crown - body.eyes[0, 2]) / spec.height_m < 0.082


def check_covered(spec, detail):
    """Level rays from within the trunk and thighs all end on cloth."""
    wearer = wearer_of(spec, detail)
    skeleton, body = wearer.skeleton, wearer.body
    azimuth = np.linspace(0.1, 6.2, 12)
    around = np.column_stack([np.sin(azimuth), np.cos(azimuth), 0 * azimuth])
    starts = [(bone, body.joint(bone) * (0, 1, 1)) for bone in ("spine_01", "spine_02", "spine_03")]
    starts += [("spine_03", body.joint("upperarm_l") * (0, 1, 1) - (0, 0, 0.05))]
    for side in "lr":
        hip, knee = body.joint(f"thigh_{side}"), body.joint(f"calf_{side}")
        starts += [(f"thigh_{side}", hip + share * (knee - hip)) for share in (0.3, 0.55, 0.85)]
    origins = np.repeat([skeleton.carry(bone, point) for bone, point in starts], 12, axis=0)
    directions = np.concatenate([around @ skeleton.turn(bone).T for bone, _ in starts])
    assert first_hits(corners_of(dress(wearer).meshes), origins, directions).max() < 0.45, spec


def check_figure(spec, detail):
    figure = build_person(spec, 3, detail)
    for mesh in figure.meshes:
        assert np.isfinite(mesh.vertices).all() and mesh.faces.max() < len(mesh.vertices)
    assert all(np.isfinite(part.points).all() for part in figure.strands)
    assert {part.person for part in figure.meshes + figure.strands} == {3}
    assert figure.bounds[0, 2] == pytest.approx(0, abs=0.015), spec
    assert np.abs(figure.bounds[:, :2]).max() < 1.1
    low, high = (1.1, 1.55) if spec.posture == "sitting" else spec.height_m + np.array([-0.1, 0.04])
    assert low < figure.height < high
    assert 0.07 < figure.height - figure.head[2] < 0.13


@pytest.mark.parametrize("detail", [0.0, 0.4, 1.0])
def test_figures_are_covered_and_stand_on_the_floor(crowd, detail):
    for spec in crowd[round(100 * detail) :][:18]:
        check_covered(spec, detail)
        check_figure(spec, detail)


@pytest.mark.slow
def test_a_thousand_figures_are_covered_and_stand_on_the_floor(crowd):
    for number, spec in enumerate(crowd[:1000]):
        check_covered(spec, number % 11 / 10)
        check_figure(spec, number % 11 / 10)


@pytest.mark.parametrize("seat_height", [0.4, 0.5])
def test_a_sitter_rests_on_the_seat(crowd, seat_height):
    for spec in crowd[2:30:3]:
        figure = build_person(spec, 1, 0.5, seat_height)
        below = np.array([(x, y, 0) for x in (-0.08, 0.08) for y in (-0.06, 0, 0.04)], float)
        lowest = first_hits(corners_of(figure.meshes), below, np.eye(3)[2]).min()
        assert -0.08 < lowest - seat_height < 0.015  # loose cloth sinks into the seat
        assert figure.bounds[0, 2] == pytest.approx(0, abs=0.015)


def test_elbows_and_wrists_stay_outside_the_trunk(crowd):
    for spec in crowd[:150]:
        wearer = wearer_of(spec)
        body, skeleton = wearer.body, wearer.skeleton
        low, high = body.level("spine_01"), body.level("upperarm_l")
        trunk = measure(body.points[body.kit.trunk_edges], low, high, 0.02)
        joints = [
            skeleton.joint(f"{bone}_{side}") for bone in ("lowerarm", "hand") for side in "lr"
        ]
        points = skeleton.to_rest("spine_03", np.array(joints))
        front, back = trunk.depth_range(points)
        inside = (front < points[:, 1]) & (points[:, 1] < back)
        assert not (inside & (low < points[:, 2]) & (points[:, 2] < high)).any(), spec


def test_skin_under_a_collar_stays_under_it(crowd):
    for spec in crowd[:12]:
        wearer, (skin, *cloth) = wearer_of(spec), build_person(spec, 1).meshes
        rest = wearer.skeleton.to_rest("spine_03", skin.vertices) - wearer.body.joint("neck_01")
        shoulders = (np.abs(np.abs(rest[:, 0]) - 0.12) < 0.01) & (np.abs(rest[:, 1]) < 0.04)
        points = skin.vertices[shoulders & (rest[:, 2] < -0.03) & (rest[:, 2] > -0.12)]
        up = wearer.skeleton.turn("spine_03")[:, 2]
        assert len(points) and np.isfinite(first_hits(corners_of(cloth), points, up)).all(), spec


def test_hair_keeps_off_the_eyes_nose_and_mouth(crowd):
    for style in HAIR_STYLES:
        for spec in crowd[:4]:
            spec = replace(spec, hair=style, facial_hair=None)
            wearer = wearer_of(spec)
            points = np.concatenate(
                [s.points.reshape(-1, 3) for s in build_person(spec, 1).strands]
            )
            x, y, z = (wearer.skeleton.to_rest("head", points) - wearer.body.eyes.mean(0)).T
            assert np.mean((np.abs(x) < 0.04) & (y < 0.03) & (z > -0.1) & (z < 0)) < 0.001, spec


def test_skinning_is_rigid_where_one_bone_holds_all_the_weight(crowd):
    wearer = wearer_of(crowd[0])
    head = np.flatnonzero(wearer.body.kit.weights[:, BONE["head"]] == 1)
    posed = skin_vertices(wearer.body, wearer.skeleton.transforms, head)
    assert posed == pytest.approx(wearer.skeleton.carry("head", wearer.body.points[head]), abs=1e-5)


def test_a_hull_bridges_a_hollow_and_hangs():
    corners = np.array([(-1, -1), (0, -0.2), (1, -1), (1, 1), (-1, 1)])
    wires = np.array([[(*corner / 2, -0.1), (*corner, 1.0)] for corner in corners])
    hull = measure(wires, 0, 1, 0.1)
    assert hull.surface(1.0, 0.0) == pytest.approx((0, -1, 1))
    assert hull.hung(1, 0.25).surface(0.0, 0.0) == pytest.approx((0, -0.75, 0))
    assert unit(hull.surface(1.0, np.pi / 2) * (1, 1, 0)) == pytest.approx((1, 0, 0))


def test_the_same_spec_gives_the_same_figure_and_detail_only_thins_it(crowd):
    first, second, far = (build_person(crowd[0], 1, detail) for detail in (1, 1, 0.1))
    for one, other in zip(first.meshes, second.meshes, strict=True):
        assert np.array_equal(one.vertices, other.vertices)
    assert far.head == pytest.approx(first.head)
    near_count, far_count = (sum(len(m.faces) for m in f.meshes) for f in (first, far))
    assert far_count < near_count / 4


@pytest.mark.parametrize("content", [None, b"", b"PK\x03\x04 cut short", b"something else"])
def test_a_missing_or_broken_kit_names_the_remedy(crowd, tmp_path, monkeypatch, content):
    path = tmp_path / "kit.npz"
    if content is not None:
        path.write_bytes(content)
    monkeypatch.setenv("FATHOM_BODY_KIT", str(path))
    with pytest.raises(Refusal, match=r"kit\.npz.*fathom setup"):
        build_person(crowd[0], 1)
