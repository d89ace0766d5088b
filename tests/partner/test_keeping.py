import copy
import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

import regnb
from regnb import RegnbError
from regnb.cli import main
from regnb.partner.models.cards import SHIPPED

from ..games.test_served import texts
from ..models.test_service import reply, service

__all__ = ["service"]
STORED = Path(__file__).parents[1] / "stored"
IDS = st.sampled_from(["house1", "house2", "boat1", "boat4"])
MESSAGES = st.sampled_from(
    ["the red boat", "a house", "no, wrong one", "which one?", "yes", "it is blue", "the first", "both houses", ""]
)
CALLS = st.one_of(
    st.tuples(st.sampled_from(["hear", "said", "reply"]), MESSAGES),
    st.tuples(st.just("reply"), MESSAGES, IDS),
    st.tuples(st.just("say"), IDS),
    st.tuples(st.just("said"), st.just("the boat with black sails")),
    st.tuples(st.just("outcome"), IDS, IDS | st.none()),
    st.tuples(st.just("show"), st.lists(IDS, min_size=1)),
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(CALLS, max_size=8), st.lists(CALLS, min_size=1, max_size=6), st.sampled_from(["auto", "shared", "apart"])
)
def test_a_saved_conversation_goes_on_exactly_as_the_unsaved_one(drawings, details, tmp_path, before, after, view):
    partner = regnb.Partner(drawings, descriptions=details, view=view)
    for name, *arguments in before:
        getattr(partner, name)(*arguments)
    partner.save(tmp_path / "game.json")
    loaded = regnb.Partner.load(tmp_path / "game.json")
    for name, *arguments in after:
        assert getattr(loaded, name)(*arguments) == getattr(partner, name)(*arguments)
    assert loaded.names == partner.names and loaded.transcript().equals(partner.transcript())
    assert (tmp_path / "game.json").stat().st_size < 10_000


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda partner: pickle.loads(pickle.dumps(partner))])
def test_a_copy_is_independent_and_shares_the_models(partner, clone):
    partner.hear("the red boat")
    twin = clone(partner)
    twin.hear("the blue house")
    assert (partner.names["house2"], twin.names["house2"], twin.names["boat1"]) == (
        [],
        ["the blue house"],
        ["the red boat"],
    )
    assert twin._conversation.hearer.parts is partner._conversation.hearer.parts
    assert len(partner.transcript()) == 1 and len(pickle.dumps(partner)) < 200_000


def test_load_names_a_missing_or_changed_picture(drawings, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    paths = [Path(shutil.copy(path, folder)) for path in drawings.values()]
    regnb.Partner(paths).save(saved := tmp_path / "game.json")
    shutil.copy(drawings["house1"], folder / "boat1.png")
    with pytest.raises(RegnbError, match="'boat1' has changed"):
        regnb.Partner.load(saved)
    with pytest.raises(RegnbError, match="'house1' of the saved conversation is missing"):
        regnb.Partner.load(saved, pictures={"boat4": drawings["boat4"]})
    assert regnb.Partner.load(saved, pictures=drawings).names.keys() == drawings.keys()
    with pytest.raises(RegnbError, match="holds something else"):
        regnb.Partner(drawings).save(paths[0])
    for text, cause in [
        (saved.read_text()[:90], "not JSON"),
        ('{"format": "regnb-conversation", "version": 2}', "Upgrade"),
    ]:
        saved.write_text(text)
        with pytest.raises(RegnbError, match=cause):
            regnb.Partner.load(saved)


def test_a_stored_conversation(drawings):
    partner = regnb.Partner.load(STORED / "conversation-1.json", pictures=drawings)
    assert partner.names["boat1"] == ["the grumpy one", "the red sailboat"] and len(partner.transcript()) == 6


def test_pictures_may_be_images(drawings):
    partner = regnb.Partner({name: Image.open(path) for name, path in drawings.items()})
    assert partner.hear("the blue house")[0].pictures == ("house2",)


def test_partners_in_threads_from_a_cold_start(drawings):
    code = f"""
import regnb, transformers
from concurrent.futures import ThreadPoolExecutor
from regnb.models.checkpoint import Checkpoint
loads, load = [], Checkpoint.load_model
Checkpoint.load_model = lambda self, kind: loads.append(self.name) or load(self, kind)
def talk(number):
    partner = regnb.Partner({[str(path) for path in drawings.values()]!r})
    return partner.hear(f"I like the blue house, says number {{number}}" + " really" * number)[0].pictures
assert list(ThreadPoolExecutor(4).map(talk, range(4))) == [("house2",)] * 4
assert loads and len(loads) == len(set(loads)), loads
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_speaker_of_your_own(drawings):
    class Mine:
        def answer(self, pictures, questions):
            kinds = {"boat1": "a red boat", "boat4": "a black boat", "house1": "a red house", "house2": "a blue house"}
            return [f"Sure:\n1. {kinds[picture.id]}.\n2. a drawing" for picture in pictures]

    assert "black boat" in regnb.Partner(drawings, speaker=Mine()).say("boat4")
    with pytest.raises(RegnbError, match="an object with `answer"):
        regnb.Partner(drawings, speaker=object())


def test_a_served_speaker_is_shown_the_board_in_one_request(service, drawings):
    service.answer = lambda _: reply('Here you are:\n- "the boat on the sea"; the boat with black sails.')
    assert regnb.Partner(drawings, speaker="openai:m").say("boat4") == "the boat with black sails"
    [request] = service.requests
    assert texts(request)[0].count("<picture>") == 4


def test_compare_passes_its_models_on_and_records_only_those(tmp_path, tiny_speaker, tiny_listener, warnings):
    options = ["--corpus", "sample", "--mentions", "1", "--judge", "none", "--output", str(tmp_path / "out")]
    assert main(["compare", "partner", "--speaker", tiny_speaker, "--listener", tiny_listener, *options]) == 0
    choices = regnb.read_results(tmp_path / "out/choices.jsonl")
    recorded = choices.attrs["settings"]
    assert recorded["partner_speaker"] == tiny_speaker and not {"speaker", "describer", "beam_width"} & set(recorded)
    assert any("rescaled" in warning for warning in warnings())
    assert "balloon" not in choices.query("system == 'partner'")["expression"].item()


def test_weights_for_another_revision_or_other_cues_are_said_aloud(drawings, tmp_path, warnings):
    card = json.loads((SHIPPED / "resolver.json").read_bytes())
    card["models"]["listener"] = card["models"]["listener"][:-7] + "0000000"
    (tmp_path / "resolver.json").write_text(json.dumps(card | {"cues": card["cues"][1:]}))
    regnb.Partner(drawings, weights=tmp_path).hear("the red boat")
    assert "without 1 of today's cues" in warnings()[0] and "@0000000, and runs with" in warnings()[1]


def test_a_stored_card_of_version_1(drawings):
    partner = regnb.Partner(drawings, weights=STORED / "partner-card-1")
    assert partner._conversation.hearer.parts.weights("pronouns")["2 = always"] == 0.25
    assert partner.hear("the blue house")[0].pictures == ("house2",)
