"""Fits the following judge on people's words in AGOS without the dogs, and in PhotoBook's train part.

Prints how it does on each set when that set is left out, and on PhotoBook's dev part, which it never learns from.
"""

import json
from collections import defaultdict
from dataclasses import replace

import pandas as pd

import regnb
from regnb.corpus import is_bare
from regnb.corpus.folds import spread
from regnb.corpus.photobook.chains import read_chains, without_doubtful
from regnb.evaluation.judges import questions_of
from regnb.evaluation.judges.following import WEIGHTS, cues_of
from regnb.metrics import retrieval
from regnb.models.choice import fit, weigh
from regnb.settings import FOLLOWING, JUDGES_LISTENER

PENALTY = 0.5
# How often each counts. At less, history misleads it at first mentions, and the many linked games drown out AGOS.
FIRST, AGOS = 3, 3
GAMES = 60  # of the automatically linked ones, evenly spread. Each costs 4 s of the listener


def among(question, pictures):
    mention, messages = question.mention, list(question.mention.dialogue.messages)
    messages[mention.position] = replace(mention.message, context=tuple(pictures))
    return replace(question, mention=replace(mention, dialogue=replace(mention.dialogue, messages=messages)))


def usable(corpus):
    """A pronoun needs no pictures. Other words are heard among those pictures in play that are on disk."""
    for question in questions_of(corpus, corpus.targets, [mention.expression for mention in corpus.targets]):
        if is_bare(question.expression):
            yield question
        elif question.mention.target.path:
            yield among(question, (picture for picture in question.mention.context if picture.path))


def crowded(question):
    """Among all the pictures of its game, as on a large board of look-alikes."""
    return among(question, dict.fromkeys(p for message in question.mention.dialogue.messages for p in message.context))


agos, photobook = regnb.load_corpus("agos").without("dogs"), regnb.load_corpus("photobook").without("test")
chains = without_doubtful(read_chains("train"))
games = set(spread(chains.dialogues, GAMES))
linked = list(usable(replace(chains, mentions=tuple(m for m in chains.mentions if m.dialogue in games))))
asked = defaultdict(list, {"chains": linked, "chains, crowded": list(map(crowded, linked))})
for question in [*usable(agos), *usable(photobook)]:
    asked[question.mention.dialogue.set].append(question)
asked["dev, crowded"] = list(map(crowded, asked["dev"]))

listener = regnb.LocalListener(JUDGES_LISTENER, precision="float32")
choices = defaultdict(list)
for name, questions in asked.items():
    for question, cues in zip(questions, cues_of(listener, questions), strict=True):
        if name.startswith("chains"):  # which link a picture once a round, and so never twice in a row
            cues.pop("mentioned last", None)
        first = not any(earlier.referents == question.mention.referents for earlier in question.earlier)
        choices[name].append((cues, question.mention.context.index(question.mention.target), first))


def fitted(left_out):
    training = []
    for name in (name for name in choices if not name.startswith((left_out, "dev"))):
        for cues, target, first in choices[name]:
            training += [(cues, target)] * (FIRST if first else 1) * (AGOS if name in agos.sets else 1)
    return fit(training, PENALTY)


rows = []
for name in choices:
    weights = fitted(name.partition(",")[0])
    for cues, target, first in choices[name]:
        row = {"set": name, "mention": "first" if first else "later"}
        row["judge"] = retrieval(weigh(weights, cues), target)["accuracy"]
        rows.append(row | ({"bare words": retrieval(cues["fit"], target)["accuracy"]} if "fit" in cues else {}))
print(pd.DataFrame(rows).groupby(["set", "mention"]).mean().round(3))
count = sum(len(choices[name]) for name in choices if "," not in name and name != "dev")
card = {"version": int(FOLLOWING.rpartition("-")[2]), "mentions": count, "weights": fitted("dev")}
WEIGHTS.write_text(json.dumps(card, indent=1) + "\n")
