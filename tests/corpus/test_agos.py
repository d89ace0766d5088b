from collections import Counter

import pytest

from regnb import RegnbError, load_corpus
from regnb.corpus.forms import is_bare


def test_counts(agos):
    chance = pytest.approx(0.217, abs=5e-4)
    assert agos.counts() == {"dialogues": 15, "messages": 1800, "mentions": 1486, "targets": 1305, "chance": chance}
    by_set = Counter(mention.dialogue.set for mention in agos.targets)
    assert by_set == {"pastries": 321, "dogs": 298, "paintings": 269, "cars": 227, "phones": 190}
    assert sum(is_bare(mention.expression) for mention in agos.targets) == 259


def test_the_window_crosses_rounds(agos):
    mention = next(mention for mention in agos.targets if mention.message.round == "2")
    task, *earlier, current = mention.transcript().split("\n")
    assert task == f"M: {mention.message.task}" and mention.message.task != mention.dialogue.messages[0].task
    assert len(earlier) == 7 and mention.dialogue.messages[mention.position - 7].round == "1"
    assert current[3:] == mention.message.text[: mention.start].strip()


def test_absent_corpus(tmp_path, monkeypatch):
    monkeypatch.setenv("REGNB_DATA", str(tmp_path))
    with pytest.raises(RegnbError, match="regnb fetch agos"):
        load_corpus("agos")
