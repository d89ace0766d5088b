"""What each step of training adds: `python scripts/measure-speaker.py FOLDER`, after each step of train-speaker.py.

The losses are on the last labelled photographs. The AUCs are on the verdicts of labels/choices.txt, which are for
phrases that the shipped speaker chose, so its likelihood has the harder task. No step trained on either.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from sklearn.metrics import roc_auc_score
from speaker import samples
from speaker.labels import FIRST, TRAINED, coco, read_blocks

import regnb
from regnb.method.speaker import tasks
from regnb.method.speaker.smolvlm import SmolNetwork
from regnb.method.speaker.teaching import batch_loss
from regnb.method.speaker.trained import TrainedSpeaker
from regnb.models.adapters import SHIPPED, Adapter
from regnb.models.checkpoint import Checkpoint
from regnb.records.cache import Cache

shipped, blocks = Adapter(SHIPPED / "speaker"), read_blocks("phrases.txt")
base, side = shipped.card["base"], shipped.card["picture_side"]
first = sum("crop" not in block.heading for block in blocks[:FIRST])
steps = {
    "untrained": (None, 0),
    "without verdicts": (Adapter(TRAINED), first),
    "with verdicts": (shipped, first + len(read_blocks("verdicts.txt"))),
}
kinds = {"phrases": samples.phrases, "answers": samples.answers, "nicknames": samples.nicknames, "chat": samples.typed}
others = [block for block in blocks if "crop" not in block.heading][-20:]
judged = {
    coco(block.number): {words: verdict != "untrue" for verdict, source, words, *_ in block.lines if source == "detail"}
    for block in read_blocks("choices.txt")
}
losses, truth = [], []
for name, (adapter, photographs) in steps.items():
    network = SmolNetwork(Checkpoint(base), adapter, Cache())
    network.side = side
    for kind, examples in kinds.items():
        with torch.no_grad():
            loss = np.mean([float(batch_loss(network, list(map(examples, others[n::5])))) for n in range(5)])
        losses.append({"photographs": photographs, "labels": kind, "loss": loss})
    if "verdicts" in name:
        speaker, holds = TrainedSpeaker(network), [verdict for own in judged.values() for verdict in own.values()]
        checks = [speaker.truths(picture, list(own)) for picture, own in judged.items()]
        likelihoods = [
            speaker.likelihoods([picture], list(own))[0] / [len(tasks.written(words).split()) for words in own]
            for picture, own in judged.items()
        ]
        scores = {"check": np.concatenate(checks), "likelihood": np.concatenate(likelihoods)}
        aucs = {f"{cue} (AUC)": roc_auc_score(holds, values) for cue, values in scores.items()}
        truth.append({"speaker": name, "phrases": len(holds), **aucs})
for name, rows in {"losses": losses, "truth": truth}.items():
    regnb.write_results(pd.DataFrame(rows), Path(sys.argv[1]) / f"{name}.jsonl", origin="against model-labelled data")
