import numpy as np
import pytest
import sacrebleu

from regnb.metrics import bleu, bleu_counts, jaccard, retrieval, rouge_l


@pytest.mark.parametrize(
    ("text", "reference", "rouge", "overlap"),
    [("it", "It", 1, 1), ("the dog", "the white dog", 0.8, 2 / 3), ("dog the", "the dog", 0.5, 1), ("", "it", 0, 0)],
)
def test_overlap(text, reference, rouge, overlap):
    assert (rouge_l(text, reference), jaccard(text, reference)) == pytest.approx((rouge, overlap))


@pytest.mark.parametrize("order", [1, 2])
def test_bleu_from_counts_is_corpus_bleu(order):
    texts, references = ["it", "the white one", "", "A dog"], ["it", "the white dog", "that one", "a dog"]
    expected = sacrebleu.BLEU(max_ngram_order=order).corpus_score(texts, [references]).score / 100
    assert bleu(list(map(bleu_counts, texts, references)), order) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("logits", "expected"), [([3, 2, 1], [1, 1, 1]), ([1, 2, 3], [0, 1 / 3, 0.5]), ([1, 1, 1], [0, 1 / 3, 0.5])]
)
def test_retrieval(logits, expected):
    assert list(retrieval(np.array(logits), 0).values()) == pytest.approx(expected)
