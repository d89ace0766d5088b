"""The questions as files, for readers who are not a service. Each reader gets one part, and none gets the key."""

import io
import math
import random
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd
from more_itertools import map_reduce
from PIL import Image, ImageDraw, ImageOps

from regnb.corpus import Picture
from regnb.corpus.sheets import read_sheet
from regnb.errors import RegnbError
from regnb.evaluation.reader.questions import TASK, Question, with_answers
from regnb.records.atomic import check_writable, write_files
from regnb.records.tables import read_results, results_bytes
from regnb.study.plan import WORDINGS

KEY, ANSWERS = "key.jsonl", "answers.csv"
COLUMNS = ("question", "picture", "wording")
PIXELS, PICTURES_A_SHEET = 440, 12
HOW = f"""
The questions are in page-001.txt, page-002.txt and so on. Answer all of a page before you open the next, and never \
change an answer, since later pages give earlier answers away. Each question goes on where its chat last stopped, \
and names a sheet of numbered pictures. Judge each by itself: two on one sheet may mean the same picture.

Add a row to {ANSWERS} for each question: its number, the picture's number, and fine, untrue or odd. Like this: 7,2,fine
"""

Questions = Mapping[Hashable, Question]


class FolderReader:
    def __init__(self, folder: Path) -> None:
        if folder.is_dir() and any(folder.iterdir()):
            raise RegnbError(f"{folder} is not empty. Choose a new folder, or read its answers with `regnb read`.")
        check_writable(folder / KEY)
        self._folder = folder

    def read(self, table: pd.DataFrame, questions: Questions) -> pd.DataFrame:
        """Writes the questions. The answers come later, through `read_answers`."""
        files: dict[Path, bytes] = {}
        keys = []
        for number, own in enumerate(_parts(questions), 1):
            pages, key = _written(own)
            files |= {self._folder / f"part{number}" / name: content for name, content in pages.items()}
            keys.append(key.assign(part=f"part{number}"))
        write_files(files | {self._folder / KEY: results_bytes(table.join(pd.concat(keys)), "regnb", None)})
        return table


def read_answers(folder: Path) -> pd.DataFrame:
    """The table that the questions were made from, with the readers' answers."""
    key, answers = read_results(folder / KEY), {}
    for part, rows in key.groupby("part"):
        path = folder / str(part) / ANSWERS
        unanswered = {f"{number:.0f}": row for row, number in rows["question"].items()}
        for place, cells in read_sheet(path, COLUMNS):
            if (row := unanswered.pop(cells["question"], None)) is None:
                raise RegnbError(f"{path}, row {place}: question {cells['question']!r} is unknown, or comes twice.")
            offered, wording = list(map(str, key["offered"][row])), cells["wording"].lower()
            if cells["picture"] not in offered or wording not in WORDINGS:
                raise RegnbError(f"{path}, row {place}: give one of {', '.join(offered)}, and fine, untrue or odd.")
            answers[row] = int(cells["picture"]) == key["right"][row], wording
        if unanswered:
            raise RegnbError(
                f"{path} has no answer to {len(unanswered)} questions, such as {min(unanswered, key=int)}."
            )
    given = pd.DataFrame(answers.values(), list(answers), ["correct", "wording"])
    return with_answers(key.drop(columns=["offered", "right"]), given, f"the readers of {folder.resolve().name}")


def _parts(questions: Questions) -> list[Questions]:
    """Dealt at random, so that nobody can pick by elimination. No part has two questions with the same place."""
    by_place, chance = map_reduce(questions, lambda row: questions[row].place), random.Random(0)
    parts: list[dict[Hashable, Question]] = [{} for _ in range(max(2, *map(len, by_place.values())))]
    for rows in by_place.values():
        for row, part in zip(rows, chance.sample(parts, len(rows)), strict=True):
            part[row] = questions[row]
    return [part for part in parts if part]


def _pages(questions: Questions) -> list[list[Hashable]]:
    """Each page takes every chat one step on. Questions of one time come in no order."""
    times = map_reduce(questions.values(), lambda q: q.chat, lambda q: q.time, lambda own: sorted(set(own)))
    shuffled = random.Random(0).sample(list(questions), len(questions))
    by_chat = sorted(shuffled, key=lambda row: questions[row].chat)
    pages = map_reduce(by_chat, lambda row: times[questions[row].chat].index(questions[row].time))
    return [pages[number] for number in sorted(pages)]


def _sheets(questions: Iterable[Question]) -> list[list[Picture]]:
    """Questions that have pictures in common share a sheet, while it has room."""
    sheets: list[set[Picture]] = []
    for pictures in sorted((set(question.pictures) for question in questions), key=len, reverse=True):
        roomy = [own for own in sheets if own & pictures and len(own | pictures) <= max(len(own), PICTURES_A_SHEET)]
        if roomy:
            max(roomy, key=lambda own: len(own & pictures)).update(pictures)
        else:
            sheets.append(pictures)
    return [random.Random(n).sample(sorted(own, key=lambda p: p.id), len(own)) for n, own in enumerate(sheets)]


def _written(questions: Questions) -> tuple[dict[str, bytes], pd.DataFrame]:
    """One part's files, and its rows of the key."""
    sheets = {f"sheet{n}.png": pictures for n, pictures in enumerate(_sheets(questions.values()), 1)}
    texts = {"instructions.txt": TASK + HOW, ANSWERS: ",".join(COLUMNS) + "\n"}
    key: dict[Hashable, tuple[int, list[int], int]] = {}
    lines_read: dict[str, int] = {}
    for page, rows in enumerate(_pages(questions), 1):
        blocks = []
        for row in rows:
            question = questions[row]
            sheet = next(name for name, pictures in sheets.items() if set(question.pictures) <= set(pictures))
            numbers = {picture: sheets[sheet].index(picture) + 1 for picture in question.pictures}
            key[row] = len(key) + 1, sorted(numbers.values()), numbers[question.target]
            text = question.text(numbers, start=lines_read.get(question.chat, 0))
            lines_read[question.chat] = len(question.history)
            heading = f"# Question {len(key)}, in chat {list(lines_read).index(question.chat) + 1}"
            blocks.append(f"{heading}\n{text} In {sheet}, choose among {', '.join(map(str, key[row][1]))}.\n")
        texts[f"page-{page:03}.txt"] = "\n".join(blocks)
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    files |= {name: sheet_bytes(pictures) for name, pictures in sheets.items()}
    return files, pd.DataFrame(key.values(), list(key), ["question", "offered", "right"])


def sheet_bytes(pictures: Sequence[Picture]) -> bytes:
    """The pictures as one PNG file, numbered from 1."""
    columns, buffer = math.ceil(math.sqrt(len(pictures))), io.BytesIO()
    sheet = Image.new("RGB", (columns * PIXELS, math.ceil(len(pictures) / columns) * PIXELS), "white")
    for place, picture in enumerate(pictures):
        corner = place % columns * PIXELS, place // columns * PIXELS
        sheet.paste(ImageOps.contain(picture.open(small=True), (PIXELS - 8, PIXELS - 8)), corner)
        ImageDraw.Draw(sheet).text(corner, str(place + 1), "yellow", font_size=44, stroke_width=4, stroke_fill=0)
    sheet.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
