import importlib.util
import io
import os
import time
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from regnb.pages.visits import read_texts
from regnb.play import Rules, listing, open_plan
from regnb.play.app import create_app
from regnb.play.dealing import read_source
from regnb.play.lobby import Hosting, Lobby
from regnb.play.store import Store
from regnb.settings import Settings

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def bench():
    """The benchmark, for its server and its people."""
    spec = importlib.util.spec_from_file_location("bench", HERE.parents[1] / "scripts/benchmark-play.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.fixture(autouse=True)
def plain(monkeypatch):
    """The quick players, which this process and its servers can then import."""
    monkeypatch.syspath_prepend(HERE)
    monkeypatch.setenv("PYTHONPATH", str(HERE), prepend=os.pathsep)
    return importlib.import_module("plain_players")


@pytest.fixture
def photos(tmp_path, plain):
    (tmp_path / "photos").mkdir()
    for name, colour in plain.COLOURS.items():
        Image.new("RGB", (40, 30), colour).save(tmp_path / "photos" / f"secret-{name}.png")
    return tmp_path / "photos"


class Person:
    """Someone at the page, who can tell colours."""

    def __init__(self, app, colour_of, name):
        self.client, self._colour_of = app.test_client(), colour_of
        link = f"/?participant={name}"
        arrival = self.client.get(link)
        self.sitting = (arrival if arrival.location else self.client.post(link, data={"consent": "yes"})).location
        self.address = self.sitting.replace("sitting-", "game-")

    @property
    def now(self):
        return self.client.get(self.address).json

    @property
    def state(self):
        """Once the player is done."""
        for _ in range(3000):
            if not (state := self.now).get("busy"):
                return state
            time.sleep(0.005)
        raise TimeoutError(state)

    @property
    def colours(self):
        return [self._colour_of(io.BytesIO(self.client.get(address).data)) for address in self.now["pictures"]]

    def do(self, kind, value="", step=None):
        return self.client.post(self.address, data={"step": step or self.state["step"], "do": kind, "value": value})

    def play(self, trials=None):
        """Rightly, to the end or for so many trials."""
        while trials != 0 and not (state := self.state)["over"]:
            if state["may"] == ["next"]:
                self.do("next")
                continue
            if state["target"]:
                assert self.do("say", f"a {self.colours[state['target'] - 1]} square").status_code == 200
            else:
                self.do("pick", [c in state["lines"][-1]["text"] for c in self.colours].index(True) + 1)
            trials = trials and trials - 1
        return self.state

    def rate(self, rating=4):
        form = dict.fromkeys(("understood", "adapted", "natural"), rating)
        return self.client.post(self.sitting, data=form, follow_redirects=True)


@pytest.fixture
def host(photos, tmp_path, plain):
    """Starts the app in this process. A second start is a restart on the same folder."""
    clock = SimpleNamespace(now=1000.0)

    def start(
        players=("Colours",), places=10, learn=False, opened=True, source=photos, experience=(), settings=None, **rules
    ):
        given, size = read_source(str(source), None, None)
        rules = {"pictures": listing(given), "role": "both", "rounds": 2, "boards": 1, "participants": True} | rules
        plan = open_plan(tmp_path / "games", Rules(board_size=size, **rules), given)
        store = stack.enter_context(closing(Store(plan, lambda: clock.now)))
        names = [name if name == "partner" or ":" in name else f"plain_players:{name}" for name in players]
        lobby = Lobby(store, Hosting(names, places, experience, learn, settings=Settings(**settings or {})))
        app = create_app(store, lobby, read_texts(plan.folder) if plan.rules.participants else None)
        if opened:
            lobby.open(given)
        parts = {"folder": plan.folder, "store": store, "lobby": lobby, "given": given, "clock": clock, "app": app}
        return SimpleNamespace(**parts, person=lambda name="ann": Person(app, plain.colour_of, name))

    with ExitStack() as stack:
        yield start


@pytest.fixture
def two_boards(photos):
    table = photos.parent / "boards.csv"
    table.write_text("dialogue,speaker,text,context\nb1,A,hi,secret-red|secret-green\nb2,A,hi,secret-blue|secret-white")
    photos.with_name("pictures").symlink_to(photos)
    return table
