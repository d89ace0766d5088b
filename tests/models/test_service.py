"""The chat service under its stages, against a mock on loopback that replies as real services do."""

import base64
import io
import logging
import math
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import flask
import pytest
from PIL import Image
from werkzeug.serving import make_server

import regnb
from regnb import OpenAIDescriber, RegnbError
from regnb.cli import main
from regnb.errors import ServiceError
from regnb.evaluation.judges import Question
from regnb.models.answers import picked_number, question_of
from regnb.models.chat import turn
from regnb.models.replies import Unanswered
from regnb.models.service import ChatService, Request


def reply(content, finish="stop"):
    return {"choices": [{"finish_reason": finish, "message": {"role": "assistant", "content": content}}]}


def refuse(message, code=None):
    return {"error": {"message": message, "type": "invalid_request_error", "code": code}}, 400


def chat_service(budget=10**6):
    return ChatService("m", None, None, 4, budget, None)


def asking(*texts):
    return [Request((turn("user", text),)) for text in texts]


@pytest.fixture
def service(monkeypatch):
    """Set `answer` to a function of the request. `app` takes further routes."""
    app = flask.Flask("mock")
    state = SimpleNamespace(app=app, requests=[], headers=[], answer=lambda _: reply("it"))

    @app.post("/v1/chat/completions")
    def chat():
        state.requests.append(flask.request.json)
        state.headers.append(dict(flask.request.headers))
        return state.answer(flask.request.json)

    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    state.address = f"http://127.0.0.1:{server.port}/v1"
    monkeypatch.setenv("OPENAI_BASE_URL", state.address)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr(logging.getLogger("regnb"), "propagate", True)
    yield state
    server.shutdown()


@pytest.fixture
def describe(service, sample):
    return lambda **options: OpenAIDescriber("m", **options).describe(sample.targets[:1], ["it"])[0]


def pictures_in(request):
    parts = [part for said in request["messages"] if isinstance(said["content"], list) for part in said["content"]]
    urls = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
    return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]


def text_in(request):
    return "".join(part.get("text", "<picture>") for part in request["messages"][-1]["content"])


@pytest.mark.parametrize(
    ("content", "description"),
    [
        ("<think>\nA dog?\n</think>\n\nthe husky", "the husky"),
        ("A dog?\n</think>\nthe husky\nAnything else?", "the husky"),
        ("<think>\nA dog?", ""),
        ("<thought>A dog?</thought>the husky", "the husky"),
        ("<thought>A dog?", ""),
        ("Sure! Here is the expression:\n\nthe husky", "the husky"),
        ("Sure! Here is the expression: the husky", "the husky"),
        ("Sure! Here is the expression:", ""),
        ("Certainly!\nthe husky", "the husky"),
        ("Of course, I can help.\n\nI would say:\n```\nthe husky\n```", "the husky"),
        ("**Description:** the husky", "the husky"),
        ("the sign that says: stop", "the sign that says: stop"),
        ("the sad expression: a frown", "the sad expression: a frown"),
        ("sure-footed goat", "sure-footed goat"),
        ([{"type": "text", "text": "the "}, {"type": "text", "text": "husky"}], "the husky"),
        ([{"type": "thinking", "thinking": [{"text": "A dog?"}]}, {"type": "text", "text": "the husky"}], "the husky"),
    ],
)
def test_the_answer_is_what_follows_any_thinking_and_preamble(service, describe, content, description):
    service.answer = lambda _: reply(content)
    assert describe() == description


@pytest.mark.parametrize(("options", "limits"), [(None, [32, 4096]), ({"max_tokens": 5}, [5])])
def test_a_reply_that_is_cut_short_is_not_kept(service, describe, options, limits):
    service.answer = lambda _: reply("Okay, so\nthe hus", "length")
    with pytest.raises(Unanswered, match="cut short"):
        describe(options=options)
    assert [request["max_tokens"] for request in service.requests] == limits
    service.answer = lambda _: reply("the husky")
    assert describe(options=options) == "the husky"


@pytest.mark.parametrize(
    ("answer", "kind", "cause"),
    [
        (reply("the hus", "error"), ServiceError, "ended in an error. Run again"),
        ({"choices": []}, ServiceError, "not a chat completion"),
        ({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}, Unanswered, "content filter"),
        (refuse("The prompt triggered our policy.", "content_filter"), Unanswered, "content filter"),
        (refuse("Could not finish because max_tokens or model output limit was reached."), Unanswered, "cut short"),
        (refuse("This model's maximum context length is 4096 tokens."), Unanswered, "does not fit"),
        (refuse("Your input is too large.", "context_length_exceeded"), Unanswered, "does not fit"),
    ],
)
def test_what_the_model_never_said_is_no_answer_and_is_not_kept(service, answer, kind, cause):
    service.answer = lambda request: answer if request["messages"][0]["content"] == "b" else reply("it")
    with pytest.raises(kind, match=cause):
        chat_service().ask("Test", asking(*"ab"))
    service.answer = lambda _: reply("the husky")
    assert chat_service().ask("Test", asking(*"ab")) == ["it", "the husky"]


def test_a_comparison_leaves_out_and_counts_what_a_service_did_not_answer(service, write_corpus):
    corpus = write_corpus("dialogue,speaker,text\n1,A,[it](dog3)\n1,A,darn [it](dog4)")

    def answer(request):
        return reply("it", "content_filter" if "darn" in text_in(request) else "stop") | {"model": "m-may"}

    service.answer = answer
    scores = regnb.evaluate(["openai:m"], corpus, "none")
    assert regnb.comparison(scores)[["n", "failures", "rouge_l"]].to_numpy().tolist() == [[1, 1, 1]] * 2
    assert "model=m-may" in scores["model"].iloc[-1]
    service.answer = lambda _: reply("it", "length")
    with pytest.raises(Unanswered, match="Raise max_tokens"):
        regnb.evaluate(["openai:other"], corpus, "none")


def test_two_models_are_never_mixed_under_one_name(service, sample):
    judge, questions = regnb.OpenAIJudge("m"), [Question(mention, "it") for mention in sample.targets[:2]]
    service.answer = lambda _: reply("1") | {"model": "m-may"}
    judge.weigh(questions[:1])
    service.answer = lambda _: reply("1") | {"model": "m-june"}
    with pytest.raises(ServiceError, match="m was m-may in earlier replies, and is now m-june"):
        regnb.OpenAIJudge("m").weigh(questions)
    assert "model=m-may" in str(judge) and judge.estimate(questions[1:])


@pytest.mark.parametrize(
    ("usual", "address", "sent"),
    [
        ("{}", None, "Bearer ours"),
        ("{}", "{}/", "Bearer ours"),
        ("", "{}", "Bearer no-key-needed"),
        ("{}/other", "{}", "Bearer no-key-needed"),
        ("", "{}#THEIR_KEY", "Bearer theirs"),
    ],
)
def test_a_key_goes_only_to_its_own_address(service, describe, monkeypatch, usual, address, sent):
    variables = {"OPENAI_BASE_URL": usual.format(service.address), "OPENAI_API_KEY": "ours", "THEIR_KEY": "theirs"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    describe(base_url=address and address.format(service.address))
    assert service.headers[0]["Authorization"] == sent


def test_a_password_and_headers_are_sent_and_never_kept_or_shown(service, tmp_path, capsys, caplog):
    caplog.set_level(logging.INFO)
    address = service.address.replace("//", "//ann:hunter2@")
    command = ["compare", f"openai:m@{address}", "--corpus", "sample", "--mentions", "2", "--judge", "none"]
    command += ["--service-url", address, "--output", str(tmp_path / "out"), "--service-options"]
    assert main([*command, '{"extra_headers": {"X-Pass": "swordfish"}}']) == 0
    assert service.headers[0]["Authorization"] == "Basic YW5uOmh1bnRlcjI=" and service.headers[0]["X-Pass"]
    service.answer = lambda _: ({"error": {"message": str(service.headers[-1])}}, 401)
    assert main([*command, '{"extra_headers": {"X-Pass": "swordfish"}, "top_k": 1}']) == 1
    files = [path.read_text("latin-1") for path in tmp_path.rglob("*") if path.is_file()]
    assert not re.search("hunter2|swordfish|YW5uOmh1bnRlcjI", "".join([*files, *capsys.readouterr(), caplog.text]))


def test_a_400_at_the_token_limit_gets_more_room(service, describe):
    reached = refuse("Could not finish the message because max_tokens or model output limit was reached.")
    service.answer = lambda request: reply("the husky") if request.get("max_tokens", 0) > 500 else reached
    assert describe() == "the husky" and len(service.requests) == 2


def test_a_limit_that_overflows_the_context_is_left_out(service, describe):
    full = refuse("This model's maximum context length is 4096 tokens. However, you requested 4200 tokens.")
    answers = {32: reply("<think>", "length"), 4096: full, None: reply("the husky")}
    service.answer = lambda request: answers[request.get("max_tokens")]
    assert describe() == "the husky"


@pytest.mark.parametrize("error", [{"message": "Please retry in 52.4s."}, {"details": [{"retryDelay": "52s"}]}])
def test_a_delay_in_the_body_of_a_429_is_waited_out(service, describe, monkeypatch, error):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    service.answer = lambda _: reply("the husky") if sum(waits) > 52.4 else ([{"error": error}], 429)
    assert describe() == "the husky" and len(service.requests) == 2


@pytest.fixture
def nine(write_corpus):
    corpus = regnb.load_corpus(write_corpus("dialogue,speaker,text\n1,A,[it](a) [it](b) [it](c)", "abcdefghi"))
    return [Question(mention, "it") for mention in corpus.targets]


def counting(each, context):
    """A service whose pictures count `each`, and which drops those that its context has no room for."""

    def answer(request):
        read = each * min(len(pictures_in(request)), (context - 90) // each) + 90
        return reply("1") | {"usage": {"prompt_tokens": read}}

    return answer


def test_an_answer_to_a_prompt_that_lost_its_start_is_neither_scored_nor_kept(service, nine):
    service.answer, judge = counting(768, 4096), regnb.OpenAIJudge("m")
    estimate = judge.estimate(nine)
    with pytest.raises(ServiceError, match="dropped the start.*OLLAMA_CONTEXT_LENGTH"):
        judge.weigh(nine)
    assert judge.estimate(nine) == estimate


@pytest.mark.parametrize(
    ("answer", "requests"),
    [(counting(768, 32768), 3), (counting(256, 4096), 4), (lambda _: reply("1") | {"usage": {"prompt_tokens": 9}}, 5)],
)
def test_a_low_count_alone_is_checked_once_and_believed(service, nine, answer, requests):
    service.answer = answer
    assert all(row.any() for row in regnb.OpenAIJudge("m").weigh(nine)) and len(service.requests) == requests


def test_the_budget_holds_against_the_usage_that_replies_report(service, sample):
    service.answer = lambda _: reply("it") | {"usage": {"prompt_tokens": 8500, "completion_tokens": 500}}
    with pytest.raises(RegnbError, match="the budget is 30,000. The answers so far are kept"):
        regnb.OpenAISpeaker("m", budget=30_000).propose(sample.targets[:1], 10)
    assert len(service.requests) == 3
    regnb.OpenAISpeaker("m").propose(sample.targets[:1], 10)
    assert len(service.requests) == 10


@pytest.mark.parametrize(("usage", "answered"), [(None, 25), ({"total_tokens": 30}, 3)])
def test_calls_of_one_request_share_a_budget_and_a_line_of_the_log(service, caplog, usage, answered):
    caplog.set_level(logging.INFO, "regnb")
    service.answer, chat = lambda _: reply("it") | {"usage": usage}, chat_service(budget=100)
    with pytest.raises(RegnbError, match="the budget is 100"):
        for number in range(30):
            chat.ask("Test", asking(str(number)))
    assert len(service.requests) == answered and chat.ask("Test", asking("0")) == ["it"]
    assert len({id(record) for record in caplog.records if record.name == "regnb"}) == 1


def test_an_interrupt_does_not_wait_for_a_silent_service():
    program = """
import signal, sys, regnb
signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts without it
regnb.OpenAIDescriber("m", base_url=sys.argv[1]).describe(regnb.load_corpus("sample").targets[:2], ["it", "it"])
"""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(120)
        command = [sys.executable, "-c", program, f"http://127.0.0.1:{silent.getsockname()[1]}/v1"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                with silent.accept()[0]:
                    process.send_signal(signal.SIGINT)
                    assert process.wait(30) == -signal.SIGINT  # the client would wait for ten minutes
            finally:
                process.kill()


def test_a_reasoning_model_needs_no_option(service, sample):
    def reasoner(request):
        if "max_tokens" in request:
            return refuse("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in request:
            return refuse("Unsupported value: 'temperature' does not support 0 with this model.")
        return reply("the husky") if request["max_completion_tokens"] > 500 else reply("", "length")

    service.answer = reasoner
    for _ in range(2):
        assert OpenAIDescriber("m", concurrency=1).describe(sample.targets[:3], ["it"] * 3) == ["the husky"] * 3
    assert len(service.requests) == 3 + 3  # what the first question taught holds for the others


def test_a_limit_that_a_small_context_refuses_is_left_out(service, describe):
    def small(request):
        limit = request.get("max_tokens") or request.get("max_completion_tokens")
        if limit and limit > 2048:
            return refuse("'max_tokens' or 'max_completion_tokens' is too large.")
        return reply("<think>", "length") if limit else reply("the husky")

    service.answer = small
    assert describe() == "the husky"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (
            refuse("Unknown parameter: 'top_k'."),
            "'top_k'.*Check the model's name, the address, the key and the options",
        ),
        ("<html>Welcome</html>", "not a chat completion: <html>.*Check the address"),
        ({"error": {"message": "no credit"}}, "no credit"),
    ],
)
def test_a_failure_that_will_recur_does_not_say_to_run_again(service, describe, answer, message):
    service.answer = lambda _: answer
    with pytest.raises(RegnbError, match=message) as caught:
        describe(options={"top_k": 1})
    assert "again" not in str(caught.value) and len(service.requests) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"base_url": "127.0.0.1:8000"}, "address must be"),
        ({"base_url": "http://127.0.0.1:1/v1#sk-typed-here"}, "must name a variable that is set to its key.$"),
        ({"options": {"stream": True}}, "cannot set stream"),
        ({"concurrency": 0}, "concurrency is 0"),
    ],
)
def test_bad_settings(describe, options, message):
    with pytest.raises(RegnbError, match=message):
        describe(**options)


def test_a_describers_options_replace_ours(service, describe):
    describe(options={"top_k": 1, "extra_body": {"min_p": 0.1}, "timeout": 60})
    assert service.requests[0] | {"messages": []} == {"model": "m", "messages": [], "top_k": 1, "min_p": 0.1}


def test_the_speaker_samples_in_place_of_beams_and_pays_once(service, sample):
    answers = {None: "it", 1: '"the boat".', 2: "**the boat**\nShall I go on?", 3: 'the "Hope"', 4: ""}
    service.answer = lambda request: reply(answers[request.get("seed")])
    support, mentions = regnb.support_examples(sample.without("boats"), 2), sample.only("boats").targets[:1]
    speaker = regnb.OpenAISpeaker("m", support=support, options={"top_k": 5})
    assert speaker.estimate(mentions, 5) > 5 * 3 * 800
    [beam] = speaker.propose(mentions, 5)
    shares = [(candidate.expression, round(math.exp(candidate.logprob), 3)) for candidate in beam]
    assert shares == [("the boat", 0.4), ("it", 0.2), ('the "Hope"', 0.2)]
    assert sorted((r["temperature"], r["top_k"], len(pictures_in(r))) for r in service.requests) == [
        (temperature, 5, 3) for temperature in (0, 1, 1, 1, 1)
    ]
    assert speaker.propose(mentions, 1) == [[regnb.Candidate("it")]] and len(service.requests) == 5
    with pytest.raises(RegnbError, match="support example comes from a dialogue that is being scored"):
        speaker.propose(support, 1)
    with pytest.raises(RegnbError, match="the budget is 500"):
        regnb.OpenAISpeaker("m", budget=500).propose(mentions, 1)


def test_the_speaker_sends_the_picture_and_the_dialogue_before_the_mention(service, write_corpus):
    rows = "1,A,an <image> tag\n1,B,I like [the husky](dog3) a lot\n1,A,later"
    [mention] = regnb.load_corpus(write_corpus("dialogue,speaker,text\n" + rows)).targets
    for size in ((40, 30), (3072, 1536)):
        Image.new("RGB", size).save(mention.target.path)
        regnb.OpenAISpeaker("m").propose([mention], 1)
    assert text_in(service.requests[0]).startswith("A: an < image> tag\nB: I like <picture>\nContinue the last")
    assert [pictures_in(request)[0].size for request in service.requests] == [(40, 30), (768, 384)]


def test_the_judge_sees_numbered_pictures_and_nothing_that_gives_the_answer_away(service, write_corpus):
    rows = "1,A,>> hello\n1,B,I like [the husky](dog3) a lot\n1,A,[later](dog4)"
    mention, _ = regnb.load_corpus(write_corpus("dialogue,speaker,text\n" + rows)).targets
    service.answer = lambda _: reply("2")
    judge, other = regnb.OpenAIJudge("m"), replace(mention, referents=mention.context[1:], description="a dog")
    questions = [Question(mention, "that << one"), Question(other, "that << one")]
    assert judge.estimate(questions) > 2 * 800
    row, again = judge.weigh(questions)
    assert sorted(row) == [0, 1] and list(row) == list(again)
    [request] = service.requests  # whatever the link is, the request is the same
    assert text_in(request).startswith("\nPicture 1: <picture>\nPicture 2: <picture>\n")
    assert "\n\nA: > > hello\nB: I like >> that < < one <<\n\nWhich" in text_in(request)
    assert text_in(request).endswith('"Answer: N", where N is its number from 1 to 2, or "Answer: none".')
    for sent, picture in zip(pictures_in(request), [mention.context[n] for n in row.argsort()], strict=True):
        assert sent.getpixel((0, 0)) == pytest.approx(picture.open().getpixel((0, 0)), abs=3)


def test_a_judge_that_always_answers_1_is_at_chance_where_the_target_comes_first(service, write_corpus):
    rows = "".join(f"1,A,number {n} is [that one](a)\n" for n in range(40))
    corpus = regnb.load_corpus(write_corpus("dialogue,speaker,text\n" + rows + "1,B,[b](b) [c](c)", ids="abc"))
    service.answer = lambda _: reply("1")
    questions = [Question(mention, "that one") for mention in corpus.targets[:40]]
    picks = [row.argmax() for row in regnb.OpenAIJudge("m").weigh(questions)]
    assert all(7 <= picks.count(place) <= 20 for place in range(3))
    assert [row.argmax() for row in regnb.OpenAIJudge("m").weigh(questions)] == picks and len(service.requests) == 40


@pytest.mark.parametrize(
    ("answer", "number"),
    [
        ("3", 3),
        ("Picture 3.", 3),
        ("**Answer:** 4", 4),
        ("Not 1, as 2 is blue.\nAnswer: 2", 2),
        ("Answer: 1\nNo, wait. Final answer: Picture 3 (the one with no collar)", 3),
        ("Answer:\n2\n\nNone of the others is a dog.", 2),
        ("Picture 1 is a cat, and picture 2 a dog. So the answer is 2.", 2),
        ("Picture 1 is a cat. Picture 2 is a dog. It must be picture 2.", 2),
        ("Of the 4 pictures, picture 3 shows a husky.", 3),
        ("It is picture 3, not picture 2.", 3),
        ("2\nPicture 1 is a cat.", 2),
        ("None of them; it is not picture 2", None),
        ("none of the 4 pictures", None),
        ("It isn't picture 2.", None),
        ("Picture 2? No.", None),
        ("Picture 2 is close, but none fits.", None),
        ("Picture 2 is close.\nAnswer: none", None),
        ("Answer: not 2", None),
        ("Answer: 1 or 2", None),
        ("Answer: 1, 2", None),
        ("Picture 1 is a cat. Picture 2 is a dog.", None),
        ("5", None),
        ("0", None),
        ("the blue one", None),
        ("Picture 2. Shall we go on to picture 3?", 2),
        ("", None),
    ],
)
def test_a_reply_picks_one_picture_or_none(answer, number):
    assert picked_number(answer, 4) == number


@pytest.mark.parametrize(
    ("answer", "question"),
    [
        ("The answer is 2. Shall we go on?", ""),
        ("I pick picture 2, the red one. Is that right?", ""),
        ("Red? Then it is the second.\nAnswer: 2", ""),
        ("Is it the one with the red door?\n**Answer:** none", "Is it the one with the red door?"),
        ("Does it have 2 doors?", "Does it have 2 doors?"),
        ("I see 2 houses. Is it red?", "I see 2 houses. Is it red?"),
        ('Sure! Here is my question:\n"Is it red?"', "Is it red?"),
        ("Answer: none", ""),
    ],
)
def test_a_matcher_asks_unless_it_has_picked(answer, question):
    assert question_of(answer, 4) == question


@pytest.mark.parametrize(("answer", "picks"), [("<think>1 or 2?</think>**4**", 1), ("It is not picture 2.", 0)])
def test_the_judge_counts_the_replies_that_pick_nothing(service, sample, caplog, answer, picks):
    service.answer = lambda _: reply(answer)
    [row] = regnb.OpenAIJudge("m").weigh([Question(sample.targets[0], "it")])
    assert row.sum() == picks and ("name no one picture" in caplog.text) == (not picks)


def test_a_notebook_sets_the_address_and_the_options_of_every_stage(service, sample, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    declared = {"source": "live", "output": str(tmp_path), "service_url": service.address}
    declared |= {"service_options": '{"top_k": 5}'} | {
        role: f"openai:{role}" for role in ("speaker", "describer", "judge")
    }
    run = regnb.Run("mine", declared)
    mentions = sample.targets[:1]
    regnb.describe(
        regnb.build_describer(run.settings, sample),
        mentions,
        regnb.generate(regnb.build_speaker(run.settings, sample), mentions, 1),
    )
    regnb.build_judge(run.settings, sample).weigh([Question(mentions[0], "it")])
    sent = [(request["model"], request["temperature"], request["top_k"]) for request in service.requests]
    assert sent == [("speaker", 0, 5), ("describer", 0, 5), ("judge", 0, 5)]


def test_a_model_may_have_an_address_of_its_own(service):
    service.answer = lambda request: reply("it" if request["model"] == "a@1" else "no idea")
    speaker, judge = (f"openai:{model}@{service.address}" for model in ("a@1", "b"))
    scores = regnb.evaluate([speaker], "sample", judge, service_url="http://127.0.0.1:1/v1", mentions=3, players=False)
    assert scores[["expression", "judge_accuracy"]].to_numpy().tolist() == [["it", 0]] * 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"service_options": "top_k=5"}, "must be a JSON object"),
        ({"service_budget": 10}, "the budget is 10"),
        ({"speaker_adapter": "train"}, "takes no adapter"),
        ({"speaker": "openai:"}, "has no name"),
        ({"judge": "openai:m", "judge_describer": "openai:m"}, "takes no judge_describer"),
    ],
)
def test_a_run_with_bad_settings_sends_nothing(service, settings, message):
    with pytest.raises(RegnbError, match=message):
        regnb.evaluate(["greedy"], "sample", **{"speaker": "openai:m", "judge": "none"} | settings)
    assert not service.requests
