"""What each round of training adds: `python scripts/measure-speaker.py FOLDER`, after all rounds of train-speaker.py.

No round trained on the last labelled boards, on which all of this is measured. The AUCs are on the verdicts of
labels/choices.txt, which are for phrases that the shipped speaker chose, so its likelihood has the harder task.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from sklearn.metrics import roc_auc_score
from speaker import samples
from speaker.labels import FIRST, FOURTH, THIRD, TRAINED, coco, read_blocks, read_boards

import regnb
from regnb.method.speaker import tasks
from regnb.method.speaker.smolvlm import SmolNetwork
from regnb.method.speaker.teaching import batch_loss
from regnb.method.speaker.trained import TrainedSpeaker
from regnb.models.adapters import SHIPPED, Adapter
from regnb.models.checkpoint import Checkpoint
from regnb.records.cache import Cache

shipped, boards = Adapter(SHIPPED / "speaker"), read_boards()[-20:]
single = sum("crop" not in block.heading for block in read_blocks("phrases.txt")[:FIRST] + read_blocks("verdicts.txt"))
rounds = {
    "untrained": (None, 0),
    "single photographs": (Adapter(TRAINED / "2"), single),
    "and boards": (Adapter(TRAINED / "3"), single + 4 * THIRD),
    "and verdicts on boards": (shipped, single + 4 * FOURTH),
}
kinds = {"phrases": samples.phrases, "answers": samples.answers, "nicknames": samples.nicknames, "chat": samples.typed}
judged = {
    coco(block.number): {words: verdict != "untrue" for verdict, source, words, *_ in block.lines if source == "detail"}
    for block in read_blocks("choices.txt")[-80:]
}


def truth(speaker):
    holds = [verdict for own in judged.values() for verdict in own.values()]
    checks = [speaker.truths(picture, list(own)) for picture, own in judged.items()]
    likelihoods = [
        speaker.likelihoods([picture], list(own))[0] / [len(tasks.written(words).split()) for words in own]
        for picture, own in judged.items()
    ]
    scores = {"check": np.concatenate(checks), "likelihood": np.concatenate(likelihoods)}
    return {f"{cue} (AUC)": roc_auc_score(holds, values) for cue, values in scores.items()}


def found(speaker):
    """How often a typed description is likeliest for its own photograph, of the four on its board."""
    hits = []
    for board in boards:
        places, texts = zip(*((n, b.under("heard")[0][1].lower()) for n, b in enumerate(board)), strict=True)
        hits += list(speaker.likelihoods([block.picture for block in board], texts).argmax(axis=0) == places)
    return np.mean(hits)


losses, skills = [], []
for name, (adapter, photographs) in rounds.items():
    network = SmolNetwork(Checkpoint(shipped.card["base"]), adapter, Cache())
    network.side = shipped.card["picture_side"]
    for kind, examples in kinds.items():
        with torch.no_grad():
            loss = np.mean([float(batch_loss(network, list(map(examples, board)))) for board in boards[-6:]])
        losses.append({"photographs": photographs, "labels": kind, "loss": loss})
    if adapter:
        speaker = TrainedSpeaker(network)
        skills.append({"trained on": name, **truth(speaker), "as listener": found(speaker)})
for name, rows in {"losses": losses, "truth": skills}.items():
    regnb.write_results(pd.DataFrame(rows), Path(sys.argv[1]) / f"{name}.jsonl", origin="against model-labelled data")
