import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import regnb
from regnb.cli import main
from regnb.games.record import FILES
from regnb.play import read_plan
from regnb.play.export import export_games, withdraw

STORED = Path(__file__).parents[1] / "stored" / "play-1"
HOSTILE = "=1+1 <b>red</b> [x](secret-blue) $y$"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file() and "-shm" not in path.name}


def test_the_export_is_that_of_regnb_games_with_times_and_pseudonyms(host, capsys):
    served = host()
    ann, bo = served.person("ann@example.org"), served.person("bo")
    assert ann.state and bo.state
    served.clock.now += 7
    ann.do("say", HOSTILE)
    assert ann.state
    served.clock.now += 4
    ann.play(), ann.rate(5), bo.play(1), served.person("cy")
    assert main(["play", "export", str(served.folder), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [report[name] for name in ("started", "finished", "games", "trials")] == [3, 1, 2, 9]
    assert main(["check", str(served.folder / "games.csv")]) == 0

    trials = regnb.read_results(served.folder / "games.jsonl")
    assert list(trials["director"][:8]) == ["person"] * 4 + ["plain_players:Colours"] * 4
    assert list(trials["finished"]) == [True] * 8 + [False]
    pause = 1 if trials["accuracy"][0] else 2.5
    assert [trials["actions"][n][0]["seconds"] for n in (0, 1)] == [7, 4 - pause]
    first = regnb.load_corpus(served.folder / "games.csv").targets[0]
    assert first.expression.removeprefix("'") == HOSTILE and first.target.id == trials["target"][0]
    assert "'" + HOSTILE in set(pd.read_csv(served.folder / "refbank.csv")["text"])
    listed = pd.read_csv(served.folder / "participants.csv")
    assert listed["natural"][0] == 5 and set(listed["participant"]) == set(trials["participant"])
    shared = [(served.folder / name).read_bytes() for name in (*FILES, "participants.csv")]
    assert not any(b"ann@example" in content or b"<b>red" in shared[-2] for content in shared)
    assert list(pd.read_csv(served.folder / "participants-private.csv")["id"]) == ["ann@example.org", "bo", "cy"]


def test_an_export_is_never_replaced_by_a_smaller_one(host):
    served = host(rounds=1)
    served.person().play(2)
    plan = served.store.plan
    export_games(plan)
    with closing(sqlite3.connect(served.store.path)) as database, database:
        database.execute("DELETE FROM actions WHERE trial = 1")  # as in an older copy
    before = contents(plan.folder)
    with pytest.raises(regnb.RegnbError, match="games.jsonl holds 1 rows that this export lacks"):
        export_games(plan)
    assert contents(plan.folder) == before


def test_withdrawing_leaves_no_word_of_them_and_the_rest_whole(host):
    served = host(rounds=1)
    ann, bo = served.person("annabel"), served.person("bo")
    ann.do("say", "ruby red"), ann.play(), bo.play()
    reference = ann.rate().text.partition("quote ")[2][:14]
    plan = served.store.plan
    export_games(plan)
    with pytest.raises(regnb.RegnbError, match="no participant or sitting 's0'"):
        withdraw(plan, "s0")
    assert main(["play", "withdraw", str(plan.folder), reference]) == 0
    assert not [name for name, content in contents(plan.folder).items() if b"ruby" in content or b"annabel" in content]
    assert ann.client.get(ann.address).status_code == 404
    trials = regnb.read_results(plan.folder / "games.jsonl")
    assert list(trials["game"]) == ["game2"] * 4

    withdraw(plan, trials["participant"][0])
    assert not any((plan.folder / name).exists() for name in FILES) and export_games(plan)["started"] == 0
    assert served.person("cy").state and [(e.id, e.sitting) for e in served.store.entries()] == [(3, 3)]


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(STORED, tmp_path / "games")


def test_games_stored_in_version_1_open_and_go_on(stored, host):
    export_games(read_plan(stored))
    for name in ("games.csv", "participants.csv"):
        old = pd.read_csv(STORED / name)
        assert pd.read_csv(stored / name)[old.columns].equals(old)
    served = host()
    halfway = served.store.visits()[0]
    bo = served.person("cy")
    bo.address = f"game-{halfway.token}"
    assert [line["kind"] for line in bo.play()["lines"]].count("right") == 8


def test_a_newer_folder_is_refused(stored):
    with closing(sqlite3.connect(stored / "games.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(regnb.RegnbError, match="games.sqlite has format version 2"):
        export_games(read_plan(stored))
    (stored / "play.json").write_text((STORED / "play.json").read_text().replace('"version":1', '"version":2'))
    with pytest.raises(regnb.RegnbError, match="play.json has format version 2"):
        read_plan(stored)
