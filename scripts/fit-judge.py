"""Fits the following judge on the players' words in AGOS without the dogs, and in PhotoBook's train part.

Prints how it does on each set when that set is left out, and on PhotoBook's dev part, which it never learns from.
"""

import json
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

import regnb
from regnb.corpus import is_bare
from regnb.judges import questions_of
from regnb.judges.following import WEIGHTS, cues_of
from regnb.metrics.retrieval import retrieval
from regnb.settings import JUDGES_LISTENER

VERSION, PENALTY = 1, 0.05


def usable(corpus):
    """A pronoun needs no pictures. Other words are heard among those pictures in play that are on disk."""
    for question in questions_of(corpus, corpus.targets, [mention.expression for mention in corpus.targets]):
        mention, messages = question.mention, list(question.mention.dialogue.messages)
        if is_bare(mention.expression):
            yield question
        elif mention.target.path:
            messages[mention.position] = replace(mention.message, context=tuple(p for p in mention.context if p.path))
            yield replace(question, mention=replace(mention, dialogue=replace(mention.dialogue, messages=messages)))


def fit(samples):
    """A conditional logit. Each sample is a [pictures, cues] array and the target's row."""

    def loss(weights):
        value, slope = PENALTY * weights @ weights, 2 * PENALTY * weights
        for cues, target in samples:
            logs = log_softmax(cues @ weights)
            value, slope = value - logs[target], slope + np.exp(logs) @ cues - cues[target]
        return value, slope

    return minimize(loss, np.zeros(samples[0][0].shape[1]), jac=True, method="L-BFGS-B").x


corpora = regnb.load_corpus("agos").without("dogs"), regnb.load_corpus("photobook").without("test")
questions = [question for corpus in corpora for question in usable(corpus)]
found = cues_of(regnb.LocalListener(JUDGES_LISTENER, precision="float32"), questions)
names = sorted({name for cues in found for name in cues})
by_set = {}
for question, cues in zip(questions, found, strict=True):
    context = question.mention.context
    table = np.column_stack([cues.get(name, np.zeros(len(context))) for name in names])
    by_set.setdefault(question.mention.dialogue.set, []).append((table, context.index(question.mention.target)))

for left_out, scored in sorted(by_set.items(), key=lambda pair: pair[0] == "dev"):
    training = [sample for name, samples in by_set.items() if name not in (left_out, "dev") for sample in samples]
    weights = fit(training)
    accuracy = np.mean([retrieval(cues @ weights, target)["accuracy"] for cues, target in scored])
    print(f"{left_out:<10} {len(scored):>4} mentions  {accuracy:.3f}")
card = {"version": VERSION, "mentions": len(training), "weights": dict(zip(names, weights.round(3), strict=True))}
WEIGHTS.write_text(json.dumps(card, indent=1) + "\n")
