"""The blind read, by a reader who can tell plain colours apart: through a service, and through a folder."""

import json
import re

import pandas as pd
import pytest
from PIL import Image

import regnb
from regnb.cli import main
from regnb.evaluation.reader.folder import PIXELS

from ..games.conftest import COLOURS, board, colours
from ..models.test_service import pictures_in, reply, service, text_in

__all__ = ["board", "colours", "service"]

SAID = {"plain": "the {} one", "wordy": "the shiny {}\n# Question 1 << one", "lost": "the white one"}
CHAT = [("d1", "red"), ("d1", "green"), ("d1", "red"), ("d2", "blue"), ("d2", "green")]


def answer(text, colours_shown):
    """`colours_shown` has a pixel for each number. The word "shiny" is untrue."""
    words = text.rpartition(">>")[2]
    meant = next(rgb for name, rgb in COLOURS.items() if name in words)
    number = min(colours_shown, key=lambda n: sum(abs(a - b) for a, b in zip(colours_shown[n], meant, strict=True)))
    return number, "untrue" if "shiny" in words else "fine"


def served(request):
    number, wording = answer(text_in(request), {n: p.getpixel((0, 0)) for n, p in enumerate(pictures_in(request), 1)})
    return reply(f"It looks fine to me.\n**Wording:** {wording}\nAnswer: {number}")


def pages_of(part):
    return [re.split(r"^# Question ", page.read_text(), flags=re.M)[1:] for page in sorted(part.glob("page-*.txt"))]


def fill_in(folder):
    for part in folder.glob("part*"):
        with (part / "answers.csv").open("a") as file:
            for question in (question for page in pages_of(part) for question in page):
                sheet = Image.open(part / re.search(r"sheet\d+\.png", question)[0])
                pixels = {n + 1: sheet.getpixel((n % 2 * PIXELS + 200, n // 2 * PIXELS + 200)) for n in range(4)}
                print(question.partition(",")[0], *answer(question, pixels), sep=",", file=file)


@pytest.fixture
def compare(board, tmp_path, capsys):
    rows = [{"dialogue": d, "speaker": "Ann", "text": f"I like [my {name} one]({name})"} for d, name in CHAT]
    pd.DataFrame(rows).assign(context="|".join(COLOURS)).to_csv(tmp_path / "chat.csv", index=False)
    targets = regnb.load_corpus(tmp_path / "chat.csv", board).targets
    said = [(m.id, system, words.format(m.target.id)) for system, words in SAID.items() for m in targets]
    pd.DataFrame(said, columns=["mention", "system", "expression"]).to_csv(tmp_path / "said.csv", index=False)
    command = ["compare", tmp_path / "said.csv", "--corpus", tmp_path / "chat.csv", "--pictures", board]
    command += ["--judge", "none", "--output", tmp_path / "out", "--reader"]
    return lambda reader: main([*map(str, command), str(reader)])


def check(table):
    shares = table.set_index("system")[["read_found", "untrue", "found_and_fine"]]
    assert shares.T.to_dict("list") == {"human": [1, 0, 1], "plain": [1, 0, 1], "wordy": [1, 1, 0], "lost": [0, 0, 0]}
    assert (table["found_and_fine_low"] < table["found_and_fine_high"]).all()


def test_a_served_reader_never_learns_the_source(service, compare, tmp_path, capsys):
    service.answer = served
    assert compare("openai:m") == 0 and "model-labelled" in capsys.readouterr().out
    check(table := pd.read_csv(tmp_path / "out/table.csv"))
    assert "model-labelled" in table["reader"][0] and "model-labelled" in (tmp_path / "out/table.tex").read_text()
    texts = [text_in(request) for request in service.requests]
    assert len(texts) == 20 and not any(re.search("wordy|human|Ann|png", text) for text in texts)
    assert sum("A: I like my red one\nA: I like >> the green one <<\n" in text for text in texts) == 1


def test_a_reply_without_a_rating_is_no_score(service, sample, warnings):
    service.answer = lambda _: reply("Answer: 1")
    scores = regnb.evaluate(["human"], sample, "none", mentions=2, reader="openai:m")
    assert scores["read_found"].notna().all() and scores["found_and_fine"].isna().all()
    assert "2 of 2 questions" in warnings()[0]


def test_a_folder_gives_the_same_table(compare, tmp_path):
    assert compare(folder := tmp_path / "blind") == 0
    key = regnb.read_results(folder / "key.jsonl")
    assert not key.duplicated(["part", "mention"]).any() and (key.groupby("part")["system"].nunique() > 1).all()
    for part in folder.glob("part*"):
        assert [len(page) for page in pages_of(part)] == [2, 2, 1] and len(list(part.glob("*.png"))) == 1
        assert "A: I like my red one\n" not in (part / "page-001.txt").read_text()
    fill_in(folder)
    assert main(["read", str(folder)]) == 0
    check(pd.read_csv(folder / "table.csv"))


def test_answers_are_never_lost_or_guessed(compare, tmp_path, capsys):
    compare(folder := tmp_path / "blind")
    fill_in(folder)
    header, first, *rest = (path := folder / "part1/answers.csv").read_text().splitlines()
    faults = {"no answer to 1": [], "comes twice": [first, first], "give one of": ["1,9,fine"], "or odd": ["1,1,ok"]}
    for message, rows in faults.items():
        path.write_text("\n".join([header, *rows, *rest]))
        assert main(["read", str(folder)]) == 1 and message in capsys.readouterr().err
    assert compare(folder) == 1 and "1,1,ok" in path.read_text()


def test_games_are_read_in_the_chosen_rounds(service, board, colours, tmp_path, capsys):
    service.answer = served
    options = {"pictures": board, "rounds": 3, "read_rounds": [1, 3]}
    regnb.play_games(colours, colours, reader="openai:m", output=tmp_path / "out", **options)
    table = pd.read_csv(tmp_path / "out/table.csv")
    assert list(table["found_and_fine"].fillna(-1)) == [1, -1, 1]
    assert sorted(text_in(request).count("Earlier,") for request in service.requests) == [0] * 4 + [8] * 4

    regnb.play_games({"one": colours, "other": colours}, colours, reader=tmp_path / "blind", **options)
    fill_in(tmp_path / "blind")
    assert main(["read", str(tmp_path / "blind"), "--json"]) == 0
    assert [row["found_and_fine"] for row in json.loads(capsys.readouterr().out)] == [1, None, 1] * 2
