"""The blind read: a study of wording for each source, to be answered by a fresh model through model-reader.py.

blind-read.py build CORPUS SYSTEM FOLDER    120 held-out mentions with three or more pictures in play
blind-read.py record FOLDER...              add the answers, and both judges' verdicts, to book/results/blind-read
"""

import sys

import pandas as pd

import regnb
from regnb.corpus.folds import spread
from regnb.runs import RESULTS
from regnb.study import Study, build_study
from regnb.study.export import export_answers
from regnb.study.questions import GAP

HELD_OUT, MENTIONS = {"agos": "dogs", "photobook": "test"}, 120
ANSWERS = RESULTS / "blind-read" / "answers.jsonl"
KEPT = ["corpus", "system", "mention", "dialogue", "set", "sitting", "check", "choice", "correct", "wording"]
ORIGIN = "model-labelled: for each source, fresh large vision models answered the study's pages"


def build(name, system, folder):
    corpus = regnb.load_corpus(name)
    targets = spread([m for m in corpus.only(HELD_OUT[name]).targets if len(m.context) >= 3], MENTIONS)
    choices = regnb.evaluate([system], corpus, "none", targets=targets, players=False)
    # The players' words stay in the history, as they do for the judge.
    study = build_study(choices, corpus, folder, systems=[system], history="players", wording=True)
    print(len(study.questionnaires), "questionnaires")


def record(*folders):
    tables = [regnb.read_results(ANSWERS)] if ANSWERS.exists() else []
    for study in map(Study, folders):
        answers = regnb.read_results(export_answers(study)["table"]).assign(corpus=study.plan.corpus)
        if not answers["finished"].all() or not answers["correct"][answers["check"]].all():
            raise SystemExit(f"{study.folder}: a questionnaire is unfinished, or an attention check was failed.")
        answers, corpus = answers[~answers["check"]], regnb.load_corpus(study.plan.corpus)
        said = answers[["mention", "system", "expression"]].replace({"expression": {GAP: ""}})
        targets = [mention for mention in corpus.targets if mention.id in set(said["mention"])]
        for judge in ("following", "describing"):
            verdicts = regnb.evaluate([said], corpus, judge, targets=targets, players=False).set_index("mention")
            answers[judge] = answers["mention"].map(verdicts["judge_accuracy"])
        tables.append(answers[[*KEPT, "following", "describing"]])
    answers = pd.concat(tables).drop_duplicates(["corpus", "system", "mention"], keep="last")
    regnb.write_results(answers, ANSWERS, origin=ORIGIN)


if __name__ == "__main__":
    {"build": build, "record": record}[sys.argv[1]](*sys.argv[2:])
