import pytest

import regnb
from regnb.errors import OverBudget

from ..models.test_service import reply, service

__all__ = ["service"]


def texts(request):
    contents = [message["content"] for message in request["messages"]]
    return [c if isinstance(c, str) else "".join(part.get("text", "<picture>") for part in c) for c in contents]


def test_a_served_matcher_asks_and_is_told_the_whole_game(service, board, colours):
    service.answer = lambda request: reply("Answer: 2" if len(request["messages"]) % 4 == 3 else "Is it bright?")
    trials = regnb.play_games(colours, "openai:m", pictures=board, rounds=1)
    assert set(trials["questions"]) == {1} and trials["accuracy"].mean() == 0.25 and len(service.requests) == 8
    last = "".join(texts(service.requests[-1]))
    assert last.count("<picture>") == 4 and last.count("was meant, and picture 2 was picked") == 3
    assert all(words in last for words in trials["expression"]) and ".png" not in last
    assert regnb.play_games(colours, "openai:m", pictures=board, rounds=1).equals(trials)
    assert len(service.requests) == 8


def test_a_served_director_and_a_denial(service, board, warnings):
    service.answer = lambda request: reply('"the plain one"' if "Describe" in texts(request)[-1] else "Not picture 2.")
    trials = regnb.play_games("openai:m", "openai:m", pictures=board, rounds=1)
    assert set(trials["expression"]) == {"the plain one"} and set(trials["pick"]) == {""}
    assert "4 of 4 trials were lost" in warnings()[0]


def test_the_budget_stops_the_run(service, board, colours):
    with pytest.raises(OverBudget):
        regnb.play_games(colours, "openai:m", pictures=board, service_budget=100)
    assert not service.requests
