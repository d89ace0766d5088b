"""A served player's budget and outages, and what the partner is given and recorded with."""

import pandas as pd
import pytest

import regnb
from regnb.corpus import Picture
from regnb.play import players
from regnb.play.export import export_games, withdraw

from ..models.test_service import reply, service

__all__ = ["service"]

SERVED = {"players": ["openai:m"], "role": "director", "rounds": 1}
ONE_GAME = {"service_budget": 20_000}


def test_each_game_has_a_budget_of_its_own(host, service):
    service.answer = lambda _: reply("Answer: 1")
    with pytest.raises(regnb.RegnbError, match="A game sends about 13,800 tokens"):
        host(**SERVED, settings={"service_budget": 10_000})
    served = host(**SERVED, settings=ONE_GAME)
    assert all(served.person(name).play()["over"] for name in ("ann", "bo", "cy"))
    assert export_games(served.store.plan)["trials"] == 12


def test_a_game_over_its_budget_is_finished_and_nobody_else_admitted(host, service):
    service.answer = lambda _: reply("Answer: 1") | {"usage": {"prompt_tokens": 8000, "total_tokens": 8000}}
    served = host(**SERVED, settings=ONE_GAME)
    ann = served.person()
    assert ann.play(3)["may"] == ["retry"]
    ann.do("retry")
    served.lobby.probe()
    assert ann.play()["over"] and "cannot take a new game" in served.person("bo").now["prompt"]


def test_nobody_is_admitted_while_the_service_refuses(host, service):
    refusal = {"error": {"message": "no such key"}}, 401
    service.answer = lambda _: refusal
    served = host(**SERVED)
    ann = served.person()
    assert "cannot take a new game" in ann.now["prompt"] and served.store.entries() == []
    service.answer = lambda _: reply("Answer: 1")
    served.lobby.probe()
    assert ann.play(1)["may"] == ["say"]
    service.answer = lambda _: refusal
    assert ann.play(1)["may"] == ["retry"] and "cannot take a new game" in served.person("bo").now["prompt"]


def test_a_game_whose_trials_were_all_skipped_has_no_score(host):
    served = host(["Fragile"], role="director", rounds=1)
    ann = served.person()
    for _ in range(4):
        ann.do("say", "boom"), ann.do("retry"), ann.do("skip")
    assert "Skipped" in ann.client.get(ann.sitting).text
    export_games(served.store.plan)
    [row] = pd.read_csv(served.folder / "table.csv").itertuples()
    assert (row.n, row.failures) == (0, 4) and pd.isna(row.accuracy)


@pytest.fixture
def told(plain, monkeypatch):
    """A plain player in the partner's place. For each one made, it notes what the experience has of each colour."""
    told = []

    def partner(pictures, experience, **_):
        own = plain.Colours(pictures)
        told.append({own.colours[n]: experience.of(Picture(n, path)).openings for n, path in pictures.items()})
        return own

    monkeypatch.setattr("regnb.partner.agent.Partner", partner)
    return told


def test_experience_without_pictures_is_matched_by_real_ids(host, told, tmp_path, caplog):
    caplog.set_level("INFO", "regnb")
    (tmp_path / "old.csv").write_text("dialogue,speaker,text\n1,A,[ruby](secret-red)\n1,A,[first](1)")
    host(["partner"], experience=[str(tmp_path / "old.csv")]).person().play(1)
    assert told[-1] == {"red": ["ruby"], "green": [], "blue": [], "white": []}
    assert "covers 1 of the 4 pictures" in caplog.text


def test_learning_reads_each_game_once_and_forgets_the_withdrawn(host, told, monkeypatch):
    read, trials_of = [], players.trials_of
    monkeypatch.setattr(
        players, "trials_of", lambda game, name, sides: read.append(name) or trials_of(game, name, sides)
    )
    served = host(["partner"], learn=True, role="director", rounds=1)
    for count, name in enumerate(("ann", "bo", "cy")):
        served.person(name).play()
        assert len(told[-1]["red"]) == count
    assert read == ["game1", "game2"]
    withdraw(served.store.plan, served.store.pseudonyms(served.store.visits()[-1])["sitting"])
    served.person("di").play(1)
    assert len(told[-1]["red"]) == 2


def test_the_partners_models_are_recorded_and_never_mixed(host, told):
    design = {"players": ["partner"], "role": "director", "rounds": 1}
    served = host(**design, settings={"partner_speaker": "lab/one"})
    ann, bo = served.person(), served.person("bo")
    ann.play(), bo.play(1)
    served = host(**design, settings={"partner_speaker": "lab/two"})
    bo.client = served.app.test_client()
    bo.play(), served.person("cy").play()
    export_games(served.store.plan)
    listed = pd.read_csv(served.folder / "participants.csv")
    assert list(listed["speaker"]) == ["lab/one", "lab/one, then lab/two", "lab/two"]
    assert listed["weights"].str.startswith("shipped@").all() and listed["listener"].notna().all()
    assert list(pd.read_csv(served.folder / "table.csv")["matcher"]) == ["partner", "partner (2)", "partner (3)"]
