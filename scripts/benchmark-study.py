"""Many participants at once against a real `regnb study serve`. The study's tests use its parts."""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode, urlsplit

import numpy as np
import pandas as pd
from PIL import Image

from regnb.corpus import load_corpus
from regnb.errors import RegnbError
from regnb.method.pipeline import human
from regnb.study.build import PIXELS, build_study
from regnb.study.folder import Study
from regnb.study.store import Store

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@contextmanager
def running(folder: Path) -> Iterator[tuple[subprocess.Popen, str]]:
    """`regnb study serve` on a free loopback port, and its address. It is killed at the end, not asked to stop."""
    command = [sys.executable, "-c", "import sys, regnb.cli; sys.exit(regnb.cli.main())"]
    with subprocess.Popen(
        [*command, "study", "serve", folder, "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            said = ""
            for line in server.stderr or ():
                said += line
                if address := re.search(r"Serving at (\S+)", line):
                    yield server, address[1]
                    return
            raise RegnbError(f"The server did not start:\n{said}")
        finally:
            server.kill()


class Participant:
    """Does what a browser would, chooses at random, and times every request."""

    def __init__(self, address: str, name: str) -> None:
        self.name = name
        self.acknowledged: list[str] = []
        self.seconds: list[float] = []
        self._connection = HTTPConnection(urlsplit(address).netloc, timeout=60)
        self._cached: set[str] = set()
        self._cookie: dict[str, str] = {}

    def take_part(self, pause: float = 0) -> None:
        """`pause` is the mean time between seeing a question and answering it."""
        link = "?" + urlencode({"participant": self.name, "SESSION_ID": self.name})
        with closing(self._connection):
            self._open(link)
            sitting = self._request(link, {"consent": "yes"})
            while step := re.search(r'name="step" value="(\d+)"', page := self._open(sitting)):
                time.sleep(random.uniform(0, 2 * pause))
                picture = random.choice(re.findall(r'name="picture" value="([^"]+)"', page))
                self._request(sitting, {"step": step[1], "picture": picture})
                self.acknowledged.append(picture)

    def _open(self, path: str) -> str:
        page = self._request(path)
        for asset in set(re.findall(r'"((?:static|pictures)/[^"]+)"', page)) - self._cached:
            self._request(asset)
            self._cached.add(asset)
        return page

    def _request(self, path: str, form: dict[str, str] | None = None) -> str:
        """The page, or where the server redirects to."""
        start = time.perf_counter()
        headers = self._cookie | (FORM if form else {})
        self._connection.request("POST" if form else "GET", f"/{path}", urlencode(form or {}), headers)
        response = self._connection.getresponse()
        body = response.read()
        self.seconds.append(time.perf_counter() - start)
        if cookie := response.getheader("Set-Cookie"):
            self._cookie = {"Cookie": cookie.partition(";")[0]}
        if response.status >= 400:
            raise RegnbError(f"The server answered {response.status} to /{path}.")
        return response.getheader("Location") or body.decode(errors="replace")


def made_up_study(folder: Path, messages: int = 120) -> Study:
    """As large as the paper's: 15 dialogues and 3 sources, with 90 questions over nine pictures in each."""
    (folder / "pictures").mkdir()
    for number in range(9):
        Image.effect_noise((PIXELS // 2,) * 2, 60).resize((PIXELS,) * 2).save(folder / "pictures" / f"{number}.png")
    texts = [
        f"a made-up message of usual length about {f'[this one]({n % 9})' if n % 4 else 'nothing'}"
        for n in range(messages)
    ]
    rows = [(dialogue, dialogue % 5, "AB"[n % 2], text) for dialogue in range(15) for n, text in enumerate(texts)]
    pd.DataFrame(rows, columns=["dialogue", "set", "speaker", "text"]).to_csv(folder / "chat.csv", index=False)
    corpus = load_corpus(folder / "chat.csv")
    choices = pd.concat(human(corpus.targets).assign(system=system) for system in ("one", "another"))
    return build_study(choices, corpus, folder / "study")


def measure(study: Study, participants: int, pause: float) -> dict[str, float | None]:
    """All start at the same moment. An answer is lost unless it is in the database after the server is killed."""
    with running(study.folder) as (_, address), ThreadPoolExecutor(participants) as threads:
        people = [Participant(address, f"made-up-{number}") for number in range(participants)]
        start = time.perf_counter()
        list(threads.map(lambda person: person.take_part(pause), people))
        elapsed = time.perf_counter() - start
    with closing(Store(study)) as store:
        stored = {(s.person, n, answer.picture) for s in store.sittings() for n, answer in s.answers.items()}
    given = {(person.name, n, picture) for person in people for n, picture in enumerate(person.acknowledged)}
    milliseconds = 1000 * np.concatenate([person.seconds for person in people])
    report = {"cores": os.cpu_count(), "participants": participants, "pause": pause, "seconds": round(elapsed, 1)}
    report |= {"requests": len(milliseconds), "answers": len(given), "lost": len(given - stored)}
    return report | {f"p{n}_ms": round(float(np.percentile(milliseconds, n)), 1) for n in (50, 95, 99, 100)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=50)
    parser.add_argument("--pause", type=float, default=1.0, help="mean seconds before each answer (default: 1)")
    args = parser.parse_args()
    with TemporaryDirectory(dir=".") as folder:  # the system's folder may be in memory, where commits cost nothing
        print(json.dumps(measure(made_up_study(Path(folder)), args.participants, args.pause)))


if __name__ == "__main__":
    main()
