"""The service here is a mock, on loopback, of the routes that OpenAI's SDK calls."""

import json
import threading
import time
import traceback
from types import SimpleNamespace

import flask
import pytest

from regnb import OpenAIDescriber, RegnbError, train_openai_describer
from regnb.evaluation.building import build_describer
from regnb.settings import Settings

from ...models.test_service import service

__all__ = ["service"]

KEY = "made-up-secret"


@pytest.fixture
def mock(service, monkeypatch):
    """It repeats the marked expression, unless `faults` holds something else to reply."""
    state = SimpleNamespace(chats=[], faults=[], files=[], jobs=[], statuses=[], busy=0, busiest=0)
    app, lock = service.app, threading.Lock()

    def chat(_):
        with lock:
            state.chats.append(flask.request.json)
            state.busy += 1
            state.busiest = max(state.busiest, state.busy)
            fault = state.faults.pop(0) if state.faults else None
        time.sleep(0.02)
        with lock:
            state.busy -= 1
        if isinstance(fault, int):
            return {"error": {"message": flask.request.headers["Authorization"]}}, fault, {"retry-after-ms": "1"}
        text = f" {flask.request.json['messages'][-1]['content'].split('>> ')[1]}!\nAnything else?"
        return {"choices": [{"message": {"role": "assistant", "content": None if fault else text}}]}

    @app.post("/v1/files")
    def upload():
        state.files.append((flask.request.form["purpose"], flask.request.files["file"].read()))
        return {"id": "file-1"}

    @app.post("/v1/fine_tuning/jobs")
    def start():
        state.jobs.append(flask.request.json)
        return {"id": f"job-{len(state.jobs)}", "status": "validating_files"}

    @app.get("/v1/fine_tuning/jobs/<name>")
    def poll(name):
        status = state.statuses.pop(0)
        if isinstance(status, int):
            return {"error": {"message": "down"}}, status
        ends = {"succeeded": {"fine_tuned_model": f"ft:{name}"}, "failed": {"error": {"message": "too few samples"}}}
        return {"id": name, "status": status} | ends.get(status, {})

    service.answer = chat
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    return state


def test_replies_keep_their_order_and_are_paid_for_once(mock, sample):
    describer, mentions = OpenAIDescriber("m", concurrency=3), sample.targets[:1] * 10
    expressions = [f"number {n % 9}" for n in range(10)]
    estimate = describer.estimate(mentions, expressions)
    for _ in range(2):
        assert describer.describe(mentions, expressions) == [f"{expression}!" for expression in expressions]
    assert (len(mock.chats), describer.estimate(mentions, expressions)) == (9, 0) and mock.busiest <= 3
    characters = sum(len(turn["content"]) for chat in mock.chats for turn in chat["messages"])
    assert characters / 5 < estimate < characters / 3


def test_nothing_is_sent_past_the_budget(mock, sample):
    with pytest.raises(RegnbError, match="the budget is 10"):
        OpenAIDescriber("m", budget=10).describe(sample.targets[:1], ["it"])
    with pytest.raises(RegnbError, match="the budget is 10"):
        train_openai_describer(sample, "m", budget=10)
    assert not mock.chats and not mock.files


def test_rate_limits_are_waited_out_and_empty_replies_asked_again(mock, sample):
    mock.faults = [429, 503, "empty"]
    assert [OpenAIDescriber("m").describe(sample.targets[:1], ["it"]) for _ in range(2)] == [[""], ["it!"]]
    assert len(mock.chats) == 4


def test_a_refusal_keeps_earlier_replies_and_never_shows_the_key(mock, sample, cache):
    mock.faults = [None, 401]
    describer, mentions = OpenAIDescriber("m", concurrency=1), sample.targets[:2]
    with pytest.raises(RegnbError, match=r"401.*Bearer \[key\]") as caught:
        describer.describe(mentions, ["it", "it"])
    assert KEY not in "".join(traceback.format_exception(caught.value))
    assert describer.describe(mentions, ["it", "it"]) == ["it!", "it!"] and len(mock.chats) == 3
    assert not any(KEY.encode() in path.read_bytes() for path in cache.rglob("*") if path.is_file())


def test_a_notebooks_support_examples_spare_the_held_out_set(mock, sample):
    describer = build_describer(Settings(describer="openai:m", held_out="boats"), sample)
    describer.describe(sample.only("boats").targets[:1], ["it"])
    *solved, asked = mock.chats[0]["messages"][1:]
    assert len(solved) == 16 and "pirate" not in json.dumps(solved) and "pirate" in asked["content"]
    with pytest.raises(RegnbError, match="support example comes from a dialogue that is being scored"):
        describer.describe(sample.targets, ["it"] * 13)


def test_fine_tuning_uses_table_7_and_resumes_the_same_job(mock, sample):
    mock.statuses = ["queued", 400, "running", "succeeded"]
    with pytest.raises(RegnbError, match="Run again to go on"):
        train_openai_describer(sample, "base", poll_seconds=0)
    assert train_openai_describer(sample, "base", poll_seconds=0) == "ft:job-1"
    table_7 = {"n_epochs": 3, "batch_size": 2, "learning_rate_multiplier": 2}
    method = {"type": "supervised", "supervised": {"hyperparameters": table_7}}
    assert mock.jobs == [{"model": "base", "training_file": "file-1", "method": method}]
    [(purpose, content)] = mock.files
    *_, asked, answer = json.loads(content.splitlines()[1])["messages"]
    assert purpose == "fine-tune" and asked["content"].endswith("good idea, >> it")
    assert answer == {"role": "assistant", "content": "the yellow house"}


def test_a_failed_job_names_its_cause_and_can_be_tried_again(mock, sample):
    mock.statuses = ["failed", "succeeded"]
    with pytest.raises(RegnbError, match="job-1 ended as failed: too few samples"):
        train_openai_describer(sample, "base")
    settings = Settings(describer="openai:base", describer_adapter="train", held_out="boats")
    build_describer(settings, sample).describe(sample.only("boats").targets[:1], ["it"])
    assert mock.chats[0]["model"] == "ft:job-2"
