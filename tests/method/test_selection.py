import numpy as np
import pandas as pd
import pytest

import regnb
from regnb import RegnbError, pooled_scores

# Appendix A: the first dog is the target and sits on a lawn; the second is white too.
DOGS = {"the white dog": [10, 10, 4], "the green car": [2, -4, -4], "the attentive dog": [9.5, 7, 7]}


@pytest.mark.parametrize(
    ("weight", "winner"), [(1, "the green car"), (0, "the white dog"), (2 / 3, "the attentive dog")]
)
def test_the_green_car(weight, winner):
    assert list(DOGS)[pooled_scores(list(DOGS.values()), 0, weight).argmax()] == winner


def test_the_formula():
    scores = pooled_scores(np.log([[3, 1], [1, 1]]), target=0)
    assert scores == pytest.approx([np.log(3 / 4), 2 / 3 * np.log(1 / 2) + 1 / 3 * np.log(1 / 4)])


def test_extreme_logits_stay_finite():
    assert np.isfinite(pooled_scores([[-1e4, 1e4], [1e4, 0]], 0)).all()


def test_ties_go_to_the_likelier_candidate():
    beam = {"rank": [3, 2, 1], "logprob": [-3, -2, -1], "logits": [[1, 0], [1, 0], [0, 1]]}
    candidates = pd.DataFrame(beam).assign(mention="1:1:1", decoding="beam", description="a dog", target=0)
    assert list(regnb.select(candidates)["rank"]) == [1, 2, 2]


def test_the_weight_is_a_share():
    with pytest.raises(RegnbError, match="between 0 and 1"):
        pooled_scores([[1]], 0, 1.5)
