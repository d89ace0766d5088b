import pytest

from regnb.corpus import SAMPLE


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("partner-cache")


@pytest.fixture(autouse=True)
def cache(shared_cache, monkeypatch):
    """These tests run the real models, so they share one cache, and with it the loaded weights."""
    monkeypatch.setenv("REGNB_CACHE", str(shared_cache))
    return shared_cache


@pytest.fixture
def drawings():
    """A red and a blue house, a red boat and one with black sails."""
    return {name: SAMPLE.parent / "pictures" / f"{name}.png" for name in ("house1", "house2", "boat1", "boat4")}
