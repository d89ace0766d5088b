import pytest

import regnb
from regnb.corpus.folds import scored_folds
from regnb.evaluation.building import adapter_of


def test_many_dialogues_without_sets_make_five_folds(write_corpus):
    corpus = regnb.load_corpus(
        write_corpus("dialogue,speaker,text\n" + "".join(f"{n},A,[it](dog3)\n" for n in range(7)))
    )
    found = scored_folds(corpus, "", 0, True)
    assert list(found) == [("0", "5"), ("1", "6"), ("2",), ("3",), ("4",)]
    assert all(tuple(m.dialogue.id for m in mentions) == fold for fold, mentions in found.items())


def test_a_limit_is_shared_by_the_folds_and_spread_over_their_dialogues(agos):
    found = scored_folds(agos, "dogs,cars", 50, False)
    assert {fold: (len(ms), len({m.dialogue for m in ms})) for fold, ms in found.items()} == {
        ("cars",): (25, 3),
        ("dogs",): (25, 3),
    }


@pytest.mark.parametrize(("limit", "sizes"), [(1, [1]), (2, [1, 1]), (11, [3, 4, 4]), (12, [3, 4, 5]), (99, [3, 4, 6])])
def test_a_limit_is_met_exactly_where_a_fold_runs_short(sample, limit, sizes):
    assert [len(mentions) for mentions in scored_folds(sample, "", limit, True).values()] == sizes


@pytest.mark.parametrize(("held_out", "adapter"), [("dogs", "auto"), ("cars", "train"), (("dogs", "cars"), "train")])
def test_the_shipped_adapter_serves_only_folds_that_it_never_saw(agos, held_out, adapter):
    assert adapter_of("describer", regnb.Settings(held_out=held_out), agos) == adapter


def test_one_speaker_serves_every_corpus_that_it_never_saw(agos, sample, photobook):
    def adapter(corpus, **settings):
        return adapter_of("speaker", regnb.Settings(**settings), corpus)

    assert adapter(agos, held_out="dogs") == adapter(sample) == adapter(photobook, held_out="test") == "auto"
    assert adapter(photobook, held_out="train") == "train"
