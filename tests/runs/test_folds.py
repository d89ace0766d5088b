import pytest

import regnb
from regnb.runs.mentions import folds
from regnb.runs.presets import LAPTOP, preset_changes
from regnb.runs.stages import _adapter


def test_many_dialogues_without_sets_make_five_folds(write_corpus):
    corpus = regnb.load_corpus(
        write_corpus("dialogue,speaker,text\n" + "".join(f"{n},A,[it](dog3)\n" for n in range(7)))
    )
    found = folds(corpus, "", 0, True)
    assert list(found) == [("0", "5"), ("1", "6"), ("2",), ("3",), ("4",)]
    assert all(tuple(m.dialogue.id for m in mentions) == fold for fold, mentions in found.items())


def test_a_limit_is_spread_over_the_dialogues(agos):
    [(fold, mentions)] = folds(agos, "phones", 9, False).items()
    assert (fold, len(mentions), len({m.dialogue for m in mentions})) == (("phones",), 9, 3)


@pytest.mark.parametrize(("held_out", "adapter"), [("dogs", "auto"), ("cars", "train"), (("dogs", "cars"), "train")])
def test_the_shipped_adapter_serves_only_folds_that_it_never_saw(agos, held_out, adapter):
    assert _adapter("describer", LAPTOP | {"describer_adapter": "unseen", "held_out": held_out}, agos) == adapter


def test_a_preset_leaves_what_the_user_changed():
    changes = preset_changes({"preset": "paper", "speaker": LAPTOP["speaker"], "speaker_adapter": "theirs"})
    assert changes["speaker"] == "HuggingFaceM4/idefics-80b" and "speaker_adapter" not in changes
