"""The reader and the link rules, on made-up games in the corpus's format."""

import hashlib
import json
import tarfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from regnb import RegnbError
from regnb.situated import download, load_log, tabulate
from regnb.situated.log import Log
from regnb.situated.minecraft import FILE, log_files, mdc_folder, read_game
from regnb.situated.minecraft.links import link

NAME = "B1-A2-C3-4"
ROW = [("red", 0, 1, 0), ("red", 1, 1, 0), ("blue", 2, 1, 0)]
ABOVE, BESIDE, GONE = ("green", 0, 2, 0), ("green", 0, 1, 1), (None, 0, 1, 0)


def states(*events, position=None):
    """A state for each event, all within one second. An event is a message, or a colour and a cell."""
    position = position or {"X": 0.5, "Y": 1.0, "Z": -3.5, "Yaw": 0.0, "Pitch": 0.0}
    chat, grid, logged = [], {}, []
    for event in ("<Builder> Mission has started.", *events):
        if isinstance(event, str):
            chat = [*chat, event if event.startswith("<") else f"<Architect> {event}"]
        else:
            grid[event[1:]] = event[0]
        blocks = [
            {"AbsoluteCoordinates": dict(zip("XYZ", cell, strict=True)), "Type": f"cwc_minecraft_{colour}_rn"}
            for cell, colour in grid.items()
            if colour
        ]
        logged.append(
            {
                "Timestamp": "2018-04-01 10:00:00",
                "BuilderPosition": position,
                "ChatHistory": chat,
                "BlocksInGrid": blocks,
            }
        )
    return logged


def table_of(logged):
    return tabulate(Log("made up", (link(read_game(NAME, logged)),)), min_count=1)


@pytest.mark.parametrize(
    "phrase", ["it", "that", "this one", "the block", "the last one", "the red", "the blue block", "a brick"]
)
@pytest.mark.parametrize(
    "wording, actions, rule",
    [
        ("now get rid of {}, please", [GONE], "removed"),
        ("Move {} towards you", [GONE, ("red", 0, 1, -1)], "moved"),
        ("{} should be higher", [("red", 0, 2, 0), GONE], "moved"),
        ("stack a green block on top of {}", [ABOVE], "built against"),
        ("behind {} place two green blocks", [BESIDE, ("green", 0, 1, 2)], "built against"),
    ],
)
def test_a_link_follows_the_actions_whatever_the_phrase(phrase, wording, actions, rule):
    [row] = table_of(states(*ROW, wording.format(phrase), *actions)).to_dict("records")
    assert (row["text"], row["object"], row["rule"], row["speaker"]) == (phrase, "b1", rule, "A2")


@pytest.mark.parametrize(
    "text, actions, excluded",
    [
        ("remove it", [], ["vague"]),
        ("remove it", [GONE, (None, 1, 1, 0)], ["vague"]),
        ("remove it", ["and be quick", GONE], ["vague"]),
        ("two more on top of that", [ABOVE, ("green", 1, 2, 0)], ["vague"]),
        ("one more under that", [ABOVE], ["vague"]),
        ("one more on top of the row", [ABOVE], ["set"]),
        ("remove those two", [GONE], ["set"]),
        ("remove the", [GONE], ["abandoned"]),
        ("one more on top of red", [ABOVE], ["empty"]),
        ("one more on the left", [BESIDE], []),
        ("one more on top of the block behind it", [ABOVE], ["", "vague"]),
    ],
)
def test_what_the_actions_leave_unclear_is_no_target(text, actions, excluded):
    assert list(table_of(states(*ROW, text, *actions))["excluded"]) == excluded


@pytest.mark.parametrize(
    "text, phrase",
    [
        ("remove the one you just placed, thanks", "the one you just placed"),
        ("remove the block in the corner and wait", "the block in the corner"),
        ("remove that one to make room", "that one"),
    ],
)
def test_a_phrase_includes_what_follows_its_head(text, phrase):
    assert table_of(states(*ROW, text, GONE))["text"][0] == phrase


def test_history_follows_a_block_that_is_placed_shown_and_moved():
    events = ["place a red block", ROW[0], "<Builder> this one?", "move it back", GONE, ("red", 0, 1, 3)]
    first, second = table_of(states(*events, "put a green on it", ("green", 0, 2, 3))).to_dict("records")
    assert (first["count"], first["prev_speaker"], first["prev2_det"], first["words"]) == (2, "other", "a", 3)
    assert (second["count"], second["prev_head"], second["object"]) == (3, "it", first["object"])
    assert second["distractors"] == 0, "the green block came later within the same second"


@pytest.mark.parametrize(
    "position", [{"X": 0.5, "Z": -3.5, "Yaw": 0}, {"X": 4.5, "Z": 0.5, "Yaw": 90}, {"X": -3.5, "Z": 0.5, "Yaw": -450}]
)
def test_a_builder_who_looks_straight_at_a_block(position):
    logged = states(ROW[0], "remove it", GONE, position=position | {"Y": 3.88, "Pitch": 45})
    assert table_of(logged).loc[0, ["distance", "angle"]].tolist() == pytest.approx([32**0.5, 0], abs=1e-6)


def test_the_builders_left_is_the_scenes_left():
    """Looking along Z, Minecraft has X on the left."""
    scene = link(read_game(NAME, states(*ROW))).scene(1)
    assert [round(scene.pose.locate(thing)[1]) for thing in scene.things] == [0, 1, 2]


def test_a_state_without_a_pose_keeps_the_blocks():
    logged = states(*ROW, "remove it", GONE)
    logged[-2] |= {"BuilderPosition": None, "BlocksInGrid": []}
    assert table_of(logged).loc[0, ["object", "distractors"]].tolist() == ["b1", 2]


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A publisher on loopback. Yields its one log and the paths asked of it."""
    path, asked = tmp_path / "site" / "day" / NAME / FILE, []
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"WorldStates": states(*ROW, "remove it", GONE)}))

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "site")) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        logs = {f"day/{NAME}": hashlib.sha256(path.read_bytes()).hexdigest()}
        (tmp_path / "sources.json").write_text(
            json.dumps({"url": f"http://127.0.0.1:{server.server_port}", "logs": logs})
        )
        monkeypatch.setattr(download, "SOURCES", tmp_path / "sources.json")
        monkeypatch.setenv("REGNB_DATA", str(tmp_path / "data"))
        yield path, asked
        server.shutdown()


def test_fetch_gets_what_is_absent_or_damaged(site, tmp_path):
    with pytest.raises(RegnbError, match="Run `regnb fetch mdc`"):
        load_log("mdc")
    assert download.fetch_mdc() == download.fetch_mdc() == {"folder": str(tmp_path / "data" / "mdc"), "files": 1}
    assert len(site[1]) == 1

    (mdc_folder() / "day" / NAME / FILE).write_text('{"WorldStates": [')
    with pytest.raises(RegnbError, match=f"{NAME}/{FILE} is not a whole Minecraft log"):
        load_log("mdc")
    download.fetch_mdc()
    assert list(tabulate(load_log("mdc"))["text"]) == ["it"]


def test_a_changed_or_lost_file_is_refused(site):
    site[0].write_text("{}")
    with pytest.raises(RegnbError, match="Cannot get .* does not match"):
        download.fetch_mdc()
    site[0].unlink()
    with pytest.raises(RegnbError, match="Cannot get .*404"):
        download.fetch_mdc()
    assert not list(mdc_folder().rglob("*.json"))


def test_an_archive_of_the_repository_is_read_as_it_is(site):
    mdc_folder().mkdir(parents=True)
    with tarfile.open(archive := mdc_folder() / "models.tar.gz", "w:gz") as tar:
        tar.add(site[0].parents[1], "models/data/logs/day")
    assert [episode.id for episode in load_log("mdc").episodes] == [NAME]

    archive.write_bytes(archive.read_bytes()[:200])
    with pytest.raises(RegnbError, match="models.tar.gz cannot be read as an archive"):
        load_log("mdc")


def test_the_pinned_checksums_are_those_of_the_corpus(has_mdc):
    found = {"/".join(path.split("/")[-4:-1]): hashlib.sha256(log).hexdigest() for path, log in log_files(mdc_folder())}
    assert found == json.loads(download.SOURCES.read_bytes())["logs"]
