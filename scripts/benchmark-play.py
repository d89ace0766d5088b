"""Made-up people against a real `regnb play`: one alone, and then many at once. The game's tests use its parts."""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
import requests

from regnb.errors import RegnbError
from regnb.play import read_plan
from regnb.play.store import Store

POLL = 0.2  # as the page's, while it waits for the player
WORDS = (
    "the|I mean the|it is the|now the|take the|that",
    "red|blue|green|yellow|black|big|small",
    "house|boat|balloon|one|picture",
    "in the middle|under a clear sky|on the water|on the grass|with white parts|again|",
)


class Server:
    """`regnb play` on a loopback port."""

    def __init__(self, process: subprocess.Popen) -> None:
        self.process, self.said = process, []
        self._reader = threading.Thread(target=lambda: [self.said.append(line) for line in process.stderr or ()])
        self._reader.start()

    @property
    def address(self) -> str:
        return self.until(r"Serving at (\S+)")[1]

    def until(self, pattern: str) -> re.Match[str]:
        """Wait until it says this."""
        while True:
            alive = self._reader.is_alive()
            if found := re.search(pattern, "".join(self.said)):
                return found
            if not alive:
                raise RegnbError(f"The server stopped:\n{''.join(self.said)}")
            time.sleep(0.02)


@contextmanager
def running(*arguments: object, port: int | None = 0) -> Iterator[Server]:
    """It is killed at the end, not asked to stop."""
    command = [sys.executable, "-c", "import sys, regnb.cli; sys.exit(regnb.cli.main())", "play", "--port", str(port)]
    with subprocess.Popen([*command, *map(str, arguments)], stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process)
        finally:
            process.kill()
            process.wait()


class Person:
    """Does what the page would, writes and picks at random, and times each wait for the player."""

    def __init__(self, address: str, name: str) -> None:
        self.name, self._session = name, requests.Session()
        self.acknowledged: list[str] = []
        self.seconds: list[float] = []
        sitting = self._session.post(address, {"consent": "yes"}, params={"participant": name}).url
        self._address = sitting.replace("/sitting-", "/game-")
        self._state = self._wait(self._session.get(self._address).json())

    def play(self, moves: int, every: float) -> None:
        for _ in range(moves):
            if self._state["over"]:
                return
            start, picking = time.perf_counter(), self._state["matching"]
            text = " ".join(random.choice(choices.split("|")) for choices in WORDS).strip()
            value = random.randint(1, len(self._state["pictures"])) if picking else text
            move = {"step": self._state["step"], "do": "pick" if picking else "say", "value": value}
            if not (response := self._session.post(self._address, move)).ok:
                raise RegnbError(f"The server answered {response.status_code}: {response.text[-300:]}")
            self.acknowledged.append("" if picking else text)
            self._state = self._wait(response.json())
            if not picking or self._state["matching"]:  # or else it was no turn of the player's
                self.seconds.append(time.perf_counter() - start)
            time.sleep(max(0, start + every - time.perf_counter()))

    def _wait(self, state: dict[str, Any]) -> dict[str, Any]:
        while not (state.get("may") or state.get("over")):
            time.sleep(POLL)
            state = self._session.get(self._address).json()
        if "retry" in state["may"]:
            raise RegnbError("The player failed.")
        return state


def waits(label: str, people: list[Person]) -> dict[str, float]:
    seconds = np.concatenate([person.seconds for person in people])
    report = {f"{label}_p{n}_s": round(float(np.percentile(seconds, n)), 2) for n in (50, 95, 100)}
    return {f"{label}_replies": len(seconds)} | report


def measure(folder: Path, photos: str, player: str, games: int, every: float, moves: int) -> dict[str, Any]:
    """A move is lost unless it is in the database, once and in its place, after the server is killed."""
    start, memory = time.perf_counter(), [0]
    with running(photos, "--output", folder, "--participants", "--player", player, "--places", games + 1) as server:
        requests.get(server.address).raise_for_status()
        report = {"cores": os.cpu_count(), "player": player, "first_page_s": round(time.perf_counter() - start, 1)}
        server.until("Ready")
        report |= {"ready_s": round(time.perf_counter() - start, 1), "games": games, "every_s": every}

        def take_part(number: int) -> Person:
            person = Person(server.address, f"made-up-{number}")
            person.play(number % 8, every=1.1)  # so that both roles are under way
            person.seconds.clear()
            time.sleep(random.uniform(0, every))
            person.play(moves, every)
            return person

        alone = Person(server.address, "alone")
        alone.play(8 * moves, every=1.1)
        with ThreadPoolExecutor(games) as threads:
            working = [threads.submit(take_part, number) for number in range(games)]
            while not all(work.done() for work in working):
                memory.append(psutil.Process(server.process.pid).memory_info().rss)
                time.sleep(POLL)
        crowd = [work.result() for work in working]
    with closing(Store(read_plan(folder))) as store:
        played = {visit.person: store.game(*store.entries(visit.sitting)) for visit in store.visits()}
    stored = {name: [action.text for action in game.actions if action.side == "A"] for name, game in played.items()}
    report |= waits("alone", [alone]) | waits("together", crowd) | {"memory_gb": round(max(memory) / 1e9, 2)}
    people = [alone, *crowd]
    report |= {"moves": sum(len(person.acknowledged) for person in people)}
    return report | {"games_with_a_loss": sum(person.acknowledged != stored[person.name] for person in people)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", default="sample")
    parser.add_argument("--player", default="partner")
    parser.add_argument("--games", type=int, default=10)
    parser.add_argument("--every", type=float, default=20, help="seconds between one game's moves (default: 20)")
    parser.add_argument("--moves", type=int, default=5, help="in each game, and 8 times as many alone (default: 5)")
    with TemporaryDirectory(dir=".") as folder:  # the system's folder may be in memory, where commits cost nothing
        print(json.dumps(measure(Path(folder), **vars(parser.parse_args()))))


if __name__ == "__main__":
    main()
