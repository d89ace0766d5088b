import pytest

import regnb
from regnb import RegnbError

DECLARED = """
from __future__ import annotations
unrelated = 1
source: str = "live"
held_out: str = ""
weight: float = 0.5
beam_width: int = 6
allow_seen: bool = False
output: str = "outputs/mine"
"""


def check(**injected):
    """As in a kernel in which the whole notebook has run before."""
    namespace = {}
    for cell in (DECLARED, *(f"{name} = {value!r}" for name, value in injected.items()), "import regnb", "later = 2"):
        exec(cell, namespace)
    regnb.Run("mine", namespace)
    return namespace


def test_values_arrive_as_papermill_sends_them_and_leave_typed():
    namespace = check(allow_seen="false", weight="1e-4", held_out=7, beam_width="3")
    assert [namespace[name] for name in ("allow_seen", "weight", "held_out", "beam_width")] == [False, 1e-4, "7", 3]


@pytest.mark.parametrize(
    "injected",
    [{"beam_width": value} for value in ("six", 2.5, 0, True)]
    + [{"weight": 2}, {"weight": "nan"}, {"source": "life"}, {"allow_seen": "maybe"}, {"held_out": None}],
)
def test_ill_typed_values_are_named(injected):
    with pytest.raises(RegnbError, match=f"{next(iter(injected))}'? is"):
        check(**injected)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(RegnbError, match="no parameter 'beamwidth'. Did you mean 'beam_width'"):
        check(beamwidth=3)


def test_text_that_came_as_a_fraction_is_refused():
    with pytest.raises(RegnbError, match="came as the number 2.5. Pass it with papermill's -r"):
        check(held_out=2.50)
