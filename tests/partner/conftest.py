import pytest

import regnb
from regnb.corpus import SAMPLE


@pytest.fixture(autouse=True)
def cache(shared_cache, monkeypatch):
    """These tests run the real models, so they share one cache, and with it the loaded weights."""
    monkeypatch.setenv("REGNB_CACHE", str(shared_cache))
    return shared_cache


@pytest.fixture
def drawings():
    """A red and a blue house, a red boat and one with black sails."""
    return {name: SAMPLE.parent / "pictures" / f"{name}.png" for name in ("house1", "house2", "boat1", "boat4")}


@pytest.fixture
def details():
    """True details of the drawings, so that a partner need not look."""
    return {
        "house1": ["a house with red walls", "a red house with a brown door", "a red building under the sky"],
        "house2": ["a house with blue walls", "a blue house with a brown door", "a blue building under the sky"],
        "boat1": ["a boat with a red hull", "a red boat with white sails", "a red ship on the sea"],
        "boat4": ["a boat with black sails", "a dark pirate ship", "a black ship on the sea"],
    }


@pytest.fixture
def partner(drawings, details):
    return regnb.Partner(drawings, descriptions=details)
