"""CPU seconds of paths that should cost ten times as much at ten times the size. All inputs are made up."""

import json
import logging
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import regnb
from regnb.corpus import SAMPLE
from regnb.situated import load_log, tabulate
from regnb.study import build_study

Work = Callable[[], object]
CACHE = TemporaryDirectory()
COLOURS = ("red", "blue", "green", "small", "big", "dark", "old")


class MadeUpListener:
    """Costs next to nothing, so that the time is the library's own."""

    scale = 10.0

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        return np.array([np.random.default_rng(zlib.crc32(text.encode())).normal(size=16) for text in texts])

    def embed_pictures(self, pictures: Sequence[regnb.Picture]) -> np.ndarray:
        return self.embed_texts([picture.id for picture in pictures])


def write(path: Path, header: str, rows: Iterable[str]) -> Path:
    path.write_text("\n".join([header, *rows]), encoding="utf-8")
    return path


def corpus_of(folder: Path, rows: Iterable[tuple[int, str]]) -> regnb.Corpus:
    (folder / "pictures").mkdir()
    for name in range(4):
        Image.new("RGB", (32, 32)).save(folder / "pictures" / f"p{name}.png")
    lines = (f"{dialogue},1,{'AB'[n % 2]},{text}" for n, (dialogue, text) in enumerate(rows))
    return regnb.load_corpus(write(folder / "chat.csv", "dialogue,round,speaker,text", lines))


def mark(n: int) -> str:
    return f"[the {COLOURS[n % 7]} one](p{n % 4})"


def read_output(folder: Path, messages: int) -> Work:
    corpus = corpus_of(folder, ((1, mark(n)) for n in range(messages)))
    record = {"interaction_id": "1", "round_number": 1, "selected_candidate": "it"}
    path = write(folder / "mine.jsonl", "", (json.dumps(record | {"message_number": n + 1}) for n in range(messages)))
    return lambda: regnb.read_output(path, corpus)


def study_of_one_dialogue(folder: Path, messages: int, dialogues: int = 1) -> Work:
    corpus = corpus_of(folder, ((n % dialogues, mark(n)) for n in range(messages)))
    return lambda: build_study(regnb.human(corpus.targets), corpus, folder / "study")


def study_of_many_dialogues(folder: Path, dialogues: int) -> Work:
    return study_of_one_dialogue(folder, 3 * dialogues, dialogues)


def write_log(folder: Path, rows: int, objects: Iterable[str], named: Callable[[int], str]) -> None:
    write(folder / "poses.csv", "dialogue,time,x,y,heading", (f"1,{n},0,0,{n}" for n in range(rows)))
    write(folder / "objects.csv", "object,category,x,y,time", objects)
    write(folder / "mentions.csv", "dialogue,time,role,text,object", (f"1,{n},DG,it,{named(n)}" for n in range(rows)))


def log_with_unknown_ids(folder: Path, rows: int) -> Work:
    write_log(folder, rows, (f"button{n},button,{n},1," for n in range(rows)), lambda n: f"buton{n}")

    def refuse() -> None:
        with suppress(regnb.RegnbError):
            load_log(folder)

    return refuse


def moving_objects(folder: Path, rows: int) -> Work:
    write_log(folder, rows, (f"b{n % 10},button,{n},1,{n}" for n in range(rows)), lambda n: f"b{n % 10}")
    log = load_log(folder)
    return lambda: tabulate(log)


def best_pool_of(folder: Path, text: str) -> Work:
    corpus = corpus_of(folder, [(1, text)])
    return lambda: regnb.best_pool(MadeUpListener(), corpus, corpus.targets, vocabulary=["dog", "car"])


def best_pool_of_marks(folder: Path, marks: int) -> Work:
    return best_pool_of(folder, " or ".join(map(mark, range(marks))))


def best_pool_of_emoji(folder: Path, emoji: int) -> Work:
    return best_pool_of(folder, "the " + "😀" * emoji + mark(0))


def mark_one_message(folder: Path, characters: int) -> Work:
    """With the partner's real models. The message is new to the cache, and its few names are not."""
    from regnb.partner.marking import mark_table  # loads torch
    from regnb.partner.models.parts import shared_parts

    def work(text: str, name: str) -> Work:
        table = write(folder / f"{name}.csv", "dialogue,speaker,text", [f"1,A,{text}"])
        pictures, parts = SAMPLE.parent / "pictures", shared_parts(device="cpu", cache=CACHE.name)
        return lambda: mark_table(table, pictures, folder / f"{name}-marked.csv", parts)

    sentences = "".join(f"I like the {colour} house. " for colour in COLOURS)
    work(2 * sentences, "names")()
    return work((sentences * characters)[:characters], "long")


def seconds(prepare: Callable[[Path, int], Work], size: int) -> float:
    with TemporaryDirectory() as folder:
        work, start = prepare(Path(folder), size), time.process_time()
        work()
        return time.process_time() - start


PATHS = {
    read_output: 2000,
    study_of_one_dialogue: 1500,
    study_of_many_dialogues: 500,
    log_with_unknown_ids: 100,
    moving_objects: 500,
    best_pool_of_marks: 30,
    best_pool_of_emoji: 200,
    mark_one_message: 1000,
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for prepare, size in PATHS.items():
        if prepare.__name__ in sys.argv[1:] or not sys.argv[1:]:
            _, small, large = (seconds(prepare, n) for n in (3, size, 10 * size))  # the first pays for imports
            print(f"{prepare.__name__:<24} {size:>5}: {small:.2f} s, {10 * size:>6}: {large:.2f} s", flush=True)
