import math
from dataclasses import replace

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from regnb import RegnbError
from regnb.situated import Pose, Scene, Thing, first_mention, frame_of, realise

# Whole numbers put things exactly on the edge of the view and in line with each other, where rounding could tell.
coordinates = st.integers(-6, 6)
poses = st.builds(
    Pose,
    coordinates,
    coordinates,
    st.integers(-36, 36).map(lambda n: 5 * n),
    coordinates,
    st.just(0) | st.integers(-90, 90),
)
looks = (
    st.sampled_from(["button", "door"]),
    coordinates,
    coordinates,
    coordinates,
    st.sampled_from(["", "red", "orange"]),
)
things = st.lists(st.tuples(*looks), min_size=1, max_size=8).map(
    lambda rows: [Thing(f"t{n}", *row) for n, row in enumerate(rows)]
)
scenes = st.builds(Scene, poses, things, st.sampled_from([90, 100, 170]))
shifts = st.floats(-1000, 1000)


def moved(scene, turn, dx, dy, dz):
    def move(item):
        place = complex(item.x, item.y) * complex(math.cos(math.radians(turn)), math.sin(math.radians(turn)))
        return replace(item, x=place.real + dx, y=place.imag + dy, z=item.z + dz)

    pose = replace(move(scene.pose), heading=scene.pose.heading + turn)
    return Scene(pose, [move(thing) for thing in scene.things], scene.field_of_view)


@given(scenes, st.floats(-720, 720), shifts, shifts, shifts)
def test_moving_or_turning_the_whole_scene_changes_no_feature(scene, turn, dx, dy, dz):
    before, after = (first_mention(s, "t0").iloc[0].to_dict() for s in (scene, moved(scene, turn, dx, dy, dz)))
    assert after == pytest.approx(before, abs=1e-6, nan_ok=True)


@pytest.mark.parametrize(
    "pose, distance, angle, visible",
    [
        (Pose(0, 0, heading=90), 5, 0, "yes"),
        (Pose(0, 0, heading=140), 5, 50, "yes"),
        (Pose(0, 0, heading=39), 5, 51, "no"),
        (Pose(0, 0, heading=-90), 5, 180, "no"),
        (Pose(0, 0, heading=90, z=5), 50**0.5, 45, "yes"),
        (Pose(0, 0, heading=90, z=5, pitch=-45), 50**0.5, 0, "yes"),
        (Pose(0, 0, heading=90, room="store"), 5, 0, "no"),
    ],
)
def test_distance_angle_and_visibility(pose, distance, angle, visible):
    row = first_mention(Scene(pose, [Thing("b", "button", 0, 5, room="hall")]), "b").iloc[0]
    assert (row["distance"], row["angle"], row["visible"]) == (pytest.approx(distance), pytest.approx(angle), visible)


def test_distractors_are_the_other_things_in_view():
    rows = [("button", 0, 5), ("button", 1, 5), ("button", 2, 5, 0, "red"), ("door", -1, 5), ("button", 0, -5)]
    row = first_mention(Scene(Pose(0, 0, 90), [Thing(str(n), *row) for n, row in enumerate(rows)]), "0").iloc[0]
    assert (row["distractors"], row["same_distractors"]) == (3, 1)


def test_impossible_scenes_are_refused():
    button = Thing("b", "button", 0, 5)
    with pytest.raises(RegnbError, match="same id"):
        Scene(Pose(0, 0, 0), [button, button])
    with pytest.raises(RegnbError, match="field_of_view is 0"):
        Scene(Pose(0, 0, 0), [button], 0)
    with pytest.raises(RegnbError, match="no thing 'c'"):
        first_mention(Scene(Pose(0, 0, 0), [button]), "c")


ROW = [("button", x, 6) for x in (-2, 0, 2)]
SQUARE = [("button", x, 6, z) for z in (1, 0) for x in (-1, 1)]


@pytest.mark.parametrize(
    "frame, rows, target, text, rivals",
    [
        ("the/noun/yes", ROW, 0, "the button on the left", ""),
        ("that/noun/yes", ROW, 2, "that button on the right", ""),
        ("the/one/yes", [("button", x, 20) for x in (-2, 0, 2)], 1, "the one in the middle", ""),
        ("the/none/yes", ROW, 2, "the rightmost", ""),
        ("the/noun/yes", [*ROW, ("button", 4, 6)], 2, "the second button from the right", ""),
        ("the/noun/yes", SQUARE, 0, "the leftmost button at the top", ""),
        ("the/noun/yes", [("button", 0, 3), ("button", 0, 9)], 1, "the button farthest from you", ""),
        ("a/noun/yes", [("button", 0, 6, 0, "orange"), ("button", 2, 6, 0, "red")], 0, "an orange button", ""),
        ("the/noun/yes", [*ROW, ("button", 0, -6)], 3, "the button behind you", ""),
        ("the/noun/yes", [ROW[0], ("door", -4, 6)], 0, "the button in front of you", ""),
        ("the/one/yes", [ROW[0], ("door", -4, 6)], 0, "the one on the right", ""),
        ("the/noun/yes", [*ROW, ("button", 2.1, 6)], 3, "the button on the right", "2"),
        ("the/noun/no", [ROW[0], ("door", 0, 6), ("button", 0, -6)], 0, "the button", ""),
        ("a/one/no", ROW, 0, "another one", "12"),
        ("none/it/no", ROW, 1, "it", "02"),
    ],
)
def test_words(frame, rows, target, text, rivals):
    scene = Scene(Pose(0, 0, 90), [Thing(str(n), *row) for n, row in enumerate(rows)])
    said = realise(frame, scene, str(target))
    assert (said.text, said.rivals, said.singles_out) == (text, tuple(rivals), not rivals)


def test_left_is_the_listeners_left():
    buttons = [Thing(str(n), *row) for n, row in enumerate(ROW)]
    assert realise("the/noun/yes", Scene(Pose(0, 12, -90), buttons), "0").text == "the button on the right"


@given(scenes, st.sampled_from(["the", "that", "a"]), st.sampled_from(["noun", "one"]), st.sampled_from(["yes", "no"]))
def test_the_words_have_the_frame_that_was_asked_for(scene, det, head, mod):
    assert frame_of(realise(f"{det}/{head}/{mod}", scene, "t0").text) == (det, head, mod)


@given(scenes)
def test_words_that_single_out_one_visible_thing_are_never_said_of_another(scene):
    assume(len(scene.visible) > 1)
    said = [realise("the/noun/yes", scene, thing.id) for thing in scene.visible]
    assert all([other.text for other in said].count(one.text) == 1 for one in said if one.singles_out)


def test_a_frame_that_nobody_says_is_refused():
    with pytest.raises(RegnbError, match="No English phrase has the frame the/it/no"):
        realise("the/it/no", Scene(Pose(0, 0, 0), [Thing("b", "button", 1, 0)]), "b")
