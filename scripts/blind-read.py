"""The blind read: studies of wording, to be answered by fresh models through model-reader.py.

blind-read.py build CORPUS SYSTEM FOLDER    two studies of 120 held-out mentions with three or more pictures in play
blind-read.py record FOLDER...              put the answers, and both judges' verdicts, into book/results/blind-read

Each study has the system's words at every other mention, and the players' at the rest.
"""

import sys
from pathlib import Path

import pandas as pd

import regnb
from regnb.corpus.folds import spread
from regnb.runs import RESULTS
from regnb.study import Study, build_study
from regnb.study.export import export_answers

HELD_OUT, MENTIONS = {"agos": "dogs", "photobook": "test"}, 120
ANSWERS = RESULTS / "blind-read" / "answers.jsonl"
KEPT = ["corpus", "system", "mention", "dialogue", "set", "sitting", "check", "choice", "correct", "wording"]
ORIGIN = "model-labelled: fresh large vision models answered the study's pages"


def build(name, system, folder):
    corpus = regnb.load_corpus(name)
    targets = spread([m for m in corpus.only(HELD_OUT[name]).targets if len(m.context) >= 3], MENTIONS)
    both = regnb.evaluate([system], corpus, "none", targets=targets)[["mention", "system", "expression"]]
    odd = both["mention"].isin([mention.id for mention in targets[1::2]])
    for half, mixed in both.groupby((both["system"] == "human") ^ odd):
        # The players' words stay in the history, as they do for the judge.
        own = Path(folder) / str(int(half))
        study = build_study(
            mixed.assign(system="mixed"), corpus, own, systems=["mixed"], history="players", wording=True
        )
        mixed.to_csv(own / "sources.csv", index=False)
        print(own, len(study.questionnaires), "questionnaires")


def record(*folders):
    tables = [regnb.read_results(ANSWERS)]
    for study in (Study(half) for folder in folders for half in sorted(Path(folder).iterdir())):
        answers = regnb.read_results(export_answers(study)["table"]).assign(corpus=study.plan.corpus)
        if not answers["finished"].all() or not answers["correct"][answers["check"]].all():
            raise SystemExit(f"{study.folder}: a questionnaire is unfinished, or an attention check was failed.")
        said, corpus = pd.read_csv(study.folder / "sources.csv", na_filter=False), regnb.load_corpus(study.plan.corpus)
        targets = [mention for mention in corpus.targets if mention.id in set(said["mention"])]
        verdicts = regnb.evaluate([said.assign(system="mixed")], corpus, "describing", targets=targets, players=False)
        known = said[["mention", "system"]].merge(verdicts[["mention"]].assign(describing=verdicts["judge_accuracy"]))
        tables.append(answers[~answers["check"]].drop(columns="system").merge(known)[[*KEPT, "describing"]])
    answers = pd.concat(tables).drop_duplicates(["corpus", "system", "mention"], keep="last")
    scores = pd.concat(regnb.read_results(path) for path in RESULTS.glob("leaderboard-*/scores.jsonl"))
    following = scores[["system", "mention"]].assign(following=scores["judge_accuracy"])
    regnb.write_results(answers.drop(columns="following").merge(following), ANSWERS, origin=ORIGIN)


if __name__ == "__main__":
    {"build": build, "record": record}[sys.argv[1]](*sys.argv[2:])
