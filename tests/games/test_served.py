import pytest

import regnb
from regnb.errors import OverBudget, ServiceError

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


def test_a_served_director_and_a_denial(service, board):
    described = 'Sure! Here is my description:\n\n"the plain one"'
    service.answer = lambda request: reply(described if "Describe" in texts(request)[-1] else "Not picture 2.")
    trials = regnb.play_games("openai:m", "openai:m", pictures=board, rounds=1)
    assert trials[["expression", "pick", "accuracy"]].to_numpy().tolist() == [["the plain one", "", 0]] * 4


@pytest.mark.parametrize("status", [401, 403, 503])
def test_a_service_that_fails_stops_the_run_which_later_goes_on(service, board, colours, tmp_path, status):
    picking = reply("The answer is 2. Shall we go on?") | {"model": "m-may"}
    service.answer = lambda _: picking if len(service.requests) < 3 else ({}, status, {"retry-after-ms": "1"})
    with pytest.raises(ServiceError, match=str(status)):
        regnb.play_games(colours, "openai:m", pictures=board, rounds=1, output=tmp_path / "out")
    service.answer, service.requests = lambda _: picking, []
    trials = regnb.play_games(colours, "openai:m", pictures=board, rounds=1, output=tmp_path / "out")
    assert len(service.requests) == 2 and trials["accuracy"].mean() == 0.25
    assert "m-may" in str(regnb.read_results(tmp_path / "out/games.jsonl").attrs["settings"]["models"])


def test_a_filtered_request_is_a_failure_and_no_miss(service, board, colours):
    service.answer = lambda request: reply("Answer: 2", "content_filter" if "the red" in texts(request)[-1] else "stop")
    trials = regnb.play_games(colours, "openai:m", pictures=board, rounds=1)
    assert list(trials["target"][trials["accuracy"].isna()]) == ["red"]


def test_the_budget_stops_the_run(service, board, colours):
    with pytest.raises(OverBudget):
        regnb.play_games(colours, "openai:m", pictures=board, service_budget=100)
    assert not service.requests
