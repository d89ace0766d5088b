import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

import regnb
from regnb.cli import main
from regnb.games.record import FILES
from regnb.play import listing, read_plan
from regnb.play.dealing import read_source
from regnb.play.export import export_games, withdraw

STORED = Path(__file__).parents[1] / "stored" / "play-1"
HOSTILE = "=1+1 <b>red</b> [x](secret-blue) $y$"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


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


def test_withdrawing_reaches_the_files_that_were_set_aside_and_keeps_the_users_columns(host, tmp_path):
    served = host(rounds=1)
    ann, bo = served.person("annabel"), served.person("bo")
    ann.do("say", "ruby red"), ann.play(), bo.do("say", "=red"), bo.play()
    plan = served.store.plan

    def export_and_edit():
        export_games(plan)
        for name in ("participants-private.csv", "games.csv", "refbank.csv"):
            pd.read_csv(plan.folder / name).assign(mine="yes").to_csv(plan.folder / name, index=False)
        (plan.folder / "replay.html").write_text((plan.folder / "replay.html").read_text() + "edited")

    export_and_edit(), export_and_edit()
    withdraw(plan, pd.read_csv(plan.folder / "participants.csv")["sitting"][0])
    files = [path for folder in tmp_path.glob("games*") for path in folder.rglob("*") if path.is_file()]
    assert not [path for path in files if b"ruby" in path.read_bytes() or b"annabel" in path.read_bytes()]
    for folder in (plan.folder, tmp_path / "games-earlier-1"):
        payroll = folder / "participants-private.csv"
        assert pd.read_csv(payroll)[["id", "mine"]].values.tolist() == [["bo", "yes"]]
        assert payroll.stat().st_mode & 0o777 == 0o600 and "-private" in (folder / ".gitignore").read_text()
        assert "'=red" in set(pd.read_csv(folder / "refbank.csv")["text"])
    assert (
        list(pd.read_csv(plan.folder / "table.csv")["n"]) == [4] and "=red" in (plan.folder / "replay.html").read_text()
    )


def test_finished_is_the_sittings_in_every_file(host):
    served = host(rounds=1)
    ann, bo = served.person(), served.person("bo")
    ann.play(), ann.rate(), bo.play()
    export_games(served.store.plan)
    tables = [pd.read_csv(served.folder / name) for name in ("participants.csv", "participants-private.csv")]
    tables.append(regnb.read_results(served.folder / "games.jsonl").drop_duplicates("sitting"))
    assert [list(table["finished"]) for table in tables] == [[True, False]] * 3 and tables[0]["played"].all()


def retag(path):
    """The same pixels in other bytes."""
    Image.open(path).copy().save(path, dpi=(1, 1))


def test_a_picture_that_changes_afterwards_changes_no_result(host):
    served = host()
    served.person().play()
    retag(served.folder / "pictures/secret-red.png")
    export_games(read_plan(served.folder))
    assert list(regnb.read_results(served.folder / "games.jsonl")["accuracy"]) == [1] * 8


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(STORED, tmp_path / "games")


@pytest.mark.parametrize("version", ["play-1", "play-2"])
def test_stored_games_open_and_go_on(version, tmp_path, host):
    stored = shutil.copytree(STORED.with_name(version), tmp_path / "games")
    export_games(read_plan(stored))
    for name in ("games.csv", "participants.csv"):
        old = pd.read_csv(STORED.with_name(version) / name).drop(columns="regnb game", errors="ignore")
        assert pd.read_csv(stored / name)[old.columns].equals(old)
    private = {path.name for path in stored.iterdir() if not path.stat().st_mode & 0o077}
    assert private - {"pictures-private"} == {"play.json", "games.sqlite", "participants-private.csv"}
    served = host(pictures="", source=STORED / "pictures")
    halfway = served.store.visits()[0]
    bo = served.person("cy")
    bo.address = f"game-{halfway.token}"
    assert [line["kind"] for line in bo.play()["lines"]].count("right") == 8


@pytest.mark.parametrize("exported", [True, False])
def test_version_1_is_upgraded_only_with_its_own_pictures(stored, exported):
    if not exported:
        (stored / "games.jsonl").unlink()
    retag(stored / "pictures/secret-red.png")
    before = contents(stored)
    with pytest.raises(regnb.RegnbError, match="A picture of board1 .* may have changed"):
        read_plan(stored)
    assert contents(stored) == before
    shutil.copy(STORED / "pictures/secret-red.png", stored / "pictures")
    assert export_games(read_plan(stored))["trials"] == 13
    assert contents(stored / "pictures-private") == contents(STORED / "pictures")


@pytest.mark.parametrize("left_out", [False, True])
def test_a_few_trials_of_version_1_are_upgraded_by_the_pictures_sizes_or_originals(stored, tmp_path, left_out):
    (stored / "games.jsonl").unlink()
    with closing(sqlite3.connect(stored / "games.sqlite")) as database, database:
        database.execute("DELETE FROM actions WHERE trial > 0")
    originals = shutil.copytree(STORED / "pictures", tmp_path / "originals")
    if left_out:
        shutil.copy(originals / "secret-red.png", originals / "twin.png")
    given, _ = read_source(str(originals), None, None)
    plan = stored / "play.json"
    plan.write_text(plan.read_text().replace('"pictures":""', f'"pictures":"{listing(given)}"'))
    if left_out:
        with pytest.raises(regnb.RegnbError, match="start `regnb play` once"):
            read_plan(stored)
    assert read_plan(stored, given if left_out else ()).version == 2


def test_the_listing_is_that_of_version_1():
    given, _ = read_source(str(STORED / "pictures"), None, None)
    assert listing(given) == "8a6de2c97de2d82d5ebc142786c56bdb3130b06a31467624153ac0f26ba8f003"


def test_a_newer_folder_is_refused(stored):
    with closing(sqlite3.connect(stored / "games.sqlite")) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(regnb.RegnbError, match="games.sqlite has format version 3"):
        export_games(read_plan(stored))
    (stored / "play.json").write_text((STORED / "play.json").read_text().replace('"version":1', '"version":3'))
    with pytest.raises(regnb.RegnbError, match="play.json has format version 3"):
        read_plan(stored)
