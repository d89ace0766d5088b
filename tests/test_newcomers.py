"""Plausible mistakes. Each does what was meant, or says what to do."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regnb
from regnb import situated, study
from regnb.corpus import SAMPLE


class Listener:
    scale = 10.0

    def embed_texts(self, texts):
        return np.array([[len(text), 1] for text in texts])

    def embed_pictures(self, pictures):
        return np.array([[1, int(picture.id[-1])] for picture in pictures])


class Speaker:
    def __init__(self, beams):
        self.propose = lambda mentions, width: beams(mentions)


@pytest.fixture(scope="module")
def names(sample):
    """What a newcomer has at hand after the README."""
    targets, listener, describer = sample.targets, Listener(), regnb.NoDescriber()
    speaker = Speaker(lambda mentions: [[regnb.Candidate("it"), regnb.Candidate("the red one")] for _ in mentions])
    generated = regnb.generate(speaker, targets)
    described = regnb.describe(describer, targets, generated)
    heard = regnb.listen(listener, targets, described)
    choices = regnb.select(heard)
    scores = regnb.score(choices, targets)
    mine = pd.DataFrame({"mention": [m.id for m in targets[:2]], "system": "mine", "expression": ["it", None]})
    frame, pictures = pd.read_csv(SAMPLE), SAMPLE.parent / "pictures"
    modules = {"regnb": regnb, "study": study, "situated": situated, "pd": pd, "Path": Path, "Speaker": Speaker}
    return locals() | modules | {name: getattr(regnb, name) for name in regnb.__all__ if name in USED}


ACCEPTED = {
    "Picture('x', str(pictures / 'house1.png')).open().mode": "RGB",
    "len(human(sample)) == len(human(targets)) > 0": True,
    "len(human(targets[0]))": 1,
    "len(human(m for m in targets[:3]))": 3,
    "generate(speaker, sample, 2.0).equals(generated)": True,
    "set(generate(Speaker(lambda ms: ['it' for _ in ms]), targets)['expression'])": {"it"},
    "set(generate(Speaker(lambda ms: [['a', 'b'] for _ in ms]), targets)['expression'])": {"a", "b"},
    "describe(describer, sample, generated).equals(described)": True,
    "listen(listener, sample, described).equals(heard)": True,
    "score(choices, sample).equals(scores)": True,
    "list(score(mine, targets)['words'])": [1, 0],
    "list(score(mine.to_dict('records'), targets)['words'])": [1, 0],
    "list(describe(describer, targets, mine)['description'])": ["it", ""],
    "list(summarise(score(mine.drop(columns='system'), targets))['n'])": [2],
    "mine.to_csv('mine.csv') or list(read_output('mine.csv', 'sample')['expression'])": ["it", ""],
    "write_results(scores, 's.jsonl') or list(summarise('s.jsonl')['system'])[0]": "greedy",
    "load_corpus(frame, pictures).counts() == sample.counts()": True,
    "load_corpus(frame.set_index('dialogue'), pictures).counts() == sample.counts()": True,
    "load_corpus(sample) is sample": True,
    "sample.only(['boats', 'houses']).sets": ["boats", "houses"],
    "sample.without(['boats', 'houses']).sets": ["balloons"],
    "export_choices(mine, 'sample', 'out.csv') or list(pd.read_csv('out.csv'))[-1]": "regnb mine",
    "set(study.build_study(choices, 'sample', 's', systems='greedy,human').overview()['system'])": {"greedy", "human"},
    "len(study.simulate_answers(study.build_study(mine, sample, 's'), seed=None)) <= 4": True,
}
REFUSED = {
    "Picture('x', 'nowhere.png').open()": "there is no file nowhere.png",
    "load_corpus(None)": "Give a name",
    "load_corpus(['a.csv', 'b.csv'])": "corpus is a list",
    "load_corpus(frame.drop(columns='text'), pictures)": "needs the columns dialogue, speaker, text",
    "load_corpus(frame.assign(speaker=None), pictures)": "DataFrame, row 0: the speaker cell is empty",
    "load_corpus(pictures)": "Is a directory",
    "sample.only('dogs')": "Its sets are balloons",
    "human('sample')": "Give mentions, such as `corpus.targets`",
    "human([m.id for m in targets])": "Give mentions",
    "human(sample.dialogues)": "Give mentions",
    "generate(targets, speaker)": "A tuple has no method `propose`",
    "generate('smolvlm', targets)": "'smolvlm' has no method",
    "generate(Speaker, targets)": "has no method `propose`",
    "generate(speaker, targets, 0)": "at least 1",
    "generate(Speaker(lambda ms: [['it']]), targets)": "one for each mention",
    "describe(describer, generated, targets)": "mentions is a DataFrame",
    "describe(None, targets, generated)": "None has no method `describe`",
    "describe(describer, targets, ['it'])": "Give a pandas DataFrame",
    "describe(describer, targets[:1], generated)": "not among the mentions",
    "listen(listener, targets, generated)": "Call `describe` first",
    "listen(describer, targets, described)": "embed_texts",
    "listen(listener, targets, mine.assign(description=None))": "has no description",
    "select(described)": "and then `listen` first",
    "select(choices)": "not its own choices",
    "select(heard, 50)": "between 0 and 1",
    "rerank(generated)": "`listen` first",
    "score(targets, choices)": "The table is a tuple",
    "score(mine, targets, listener)": "Call `describe` first",
    "score(mine.rename(columns={'expression': 'text'}), targets)": "no column 'expression'. Its columns are: mention",
    "score(mine.drop(columns='mention'), targets)": "no column 'mention'",
    "summarise(mine)": "Call `score` first",
    "summarise(score(heard, targets))": "`select`",
    "intervals(scores, 'rouge')": "no column 'rouge'",
    "intervals(scores['rouge_l'], 'rouge_l')": "has no column",
    "regnb.comparison(heard)": "no column 'system'",
    "read_output('mine.csv', targets)": "corpus is a tuple",
    "read_results('nowhere.jsonl')": "No such file",
    "write_results(scores, '.')": "is a folder",
    "write_results(pd.concat([mine, mine], axis=1), 's.jsonl')": "two columns called 'mention'",
    "export_choices(heard, sample, 'out.csv')": "`select`",
    "regnb.Explorer(choices, targets)": "corpus is a tuple",
    "regnb.Explorer(sample, choices)": "table is a Corpus",
    "study.build_study(choices, targets, 's')": "corpus is a tuple",
    "study.outcomes(scores)": "answers.jsonl",
    "study.agreement(scores, scores)": "answers.jsonl",
}
USED = {name for name in regnb.__all__ if any(f"{name}(" in call for call in (*ACCEPTED, *REFUSED))} - {"Speaker"}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))


@pytest.mark.parametrize("call", ACCEPTED)
def test_what_is_unambiguous_is_accepted(names, call):
    assert eval(call, names) == ACCEPTED[call]


@pytest.mark.parametrize("call", REFUSED)
def test_the_rest_says_what_to_do(names, call):
    with pytest.raises(regnb.RegnbError, match=REFUSED[call]):
        eval(call, names)


def test_public_functions_can_go_to_another_process():
    for function in (regnb.score, situated.tabulate, study.screen):
        assert pickle.loads(pickle.dumps(function)) is function


def test_a_table_keeps_its_labels_and_a_tilde_is_home(names, tmp_path):
    scores = names["scores"]
    regnb.write_results(regnb.intervals(scores, "words"), "~/x.jsonl")
    assert list(regnb.read_results("~/x.jsonl")["system"]) == ["greedy", "top-1", "max-disc", "rerank"]
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    regnb.write_results(pd.crosstab(scores["set"], scores["words"] * 0), "x.jsonl")
    assert regnb.read_results("x.jsonl").set_index("set")["0"].sum() == len(scores)
    regnb.write_results(scores[scores["system"] == "rerank"], "x.jsonl")
    assert list(regnb.read_results("x.jsonl")) == list(scores)


@pytest.mark.parametrize(
    "call",
    [
        "write_results(choices, path, **asked)",
        "regnb.Explorer(choices, sample).save(path, **asked)",
        "export_choices(choices, sample, path, **asked)",
    ],
)
def test_only_our_own_kind_of_file_is_replaced_unasked(names, call):
    path = Path("chat.csv")
    path.write_bytes(SAMPLE.read_bytes())
    with pytest.raises(regnb.RegnbError, match="overwrite=True"):
        eval(call, names | {"path": path, "asked": {}})
    assert path.read_bytes() == SAMPLE.read_bytes()
    for asked in ({"overwrite": True}, {}):
        eval(call, names | {"path": path, "asked": asked})
    assert path.read_bytes() != SAMPLE.read_bytes()
