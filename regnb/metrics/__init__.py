"""The scores of one expression: its overlap with a reference, and how well it finds its picture."""

import math
import re
from collections.abc import Sequence

import numpy as np
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU

from regnb.errors import RegnbError

_ROUGE = RougeScorer(["rougeL"])
_BIGRAMS = BLEU(max_ngram_order=2, effective_order=True)


def rouge_l(text: str, reference: str) -> float:
    """ROUGE-L F1. rouge-score folds case and drops letters outside ASCII."""
    return float(_ROUGE.score(reference, text)["rougeL"].fmeasure)


def jaccard(text: str, reference: str) -> float:
    ours, theirs = (set(re.findall(r"\w+", each.lower())) for each in (text, reference))
    return len(ours & theirs) / len(ours | theirs) if ours else 0.0


def bleu_counts(text: str, reference: str) -> list[int]:
    """Both lengths, matched unigrams and bigrams, and all unigrams and bigrams.

    Tables keep these, so that corpus-level BLEU over any of their rows needs no corpus.
    """
    score = _BIGRAMS.sentence_score(text, [reference])
    return [score.sys_len, score.ref_len, *score.counts, *score.totals]


def bleu(counts: Sequence[Sequence[int]], order: int) -> float:
    """Corpus-level, case-sensitive BLEU over n-grams up to `order` (1 or 2), from 0 to 1."""
    length, reference_length, *grams = np.sum(counts, axis=0).tolist()
    score = BLEU.compute_bleu(
        grams[:order], grams[2 : 2 + order], length, reference_length, effective_order=True, max_ngram_order=order
    )
    return score.score / 100


def retrieval(logits: np.ndarray, target: int) -> dict[str, float]:
    """Accuracy, reciprocal rank and NDCG for one description. A tie with a distractor counts against it."""
    if np.isnan(logits).any():
        raise RegnbError("The listener gave NaN as a picture's score. Check its embeddings, or try float32.")
    rank = int(np.sum(logits >= logits[target]))
    return {"accuracy": float(rank == 1), "mrr": 1 / rank, "ndcg": 1 / math.log2(rank + 1)}
