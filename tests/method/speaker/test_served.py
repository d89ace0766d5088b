"""The speaker, the describer and the judge at a real `transformers serve` on loopback."""

import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import transformers

import regnb
from regnb.cli import main
from regnb.evaluation.judges import Question
from regnb.method.describer import marked_prompt
from regnb.method.describer.service import INSTRUCTION


@pytest.fixture(scope="module")
def served(chat_model, tmp_path_factory):
    """A small random model's folder and its address. It may only write a number from 1 to 4, and then stop."""
    folder = shutil.copytree(chat_model("llava"), tmp_path_factory.mktemp("served") / "model")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    digits, end = tokenizer.convert_tokens_to_ids(list("1234")), tokenizer.eos_token_id
    biases = [[[digit], 50.0] for digit in digits] + [[[digit, end], 100.0] for digit in digits]
    transformers.GenerationConfig(eos_token_id=end, sequence_bias=biases, do_sample=True).save_pretrained(folder)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", folder, "--device", "cpu"]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            assert any("Uvicorn running" in line for line in server.stdout)
            threading.Thread(target=server.stdout.read).start()  # a full pipe would stop it
            yield str(folder), f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


@pytest.fixture(autouse=True)
def no_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


@pytest.mark.slow
def test_a_served_and_a_local_speaker_are_rows_before_a_served_judge(served, sample, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    folder, address = served
    systems = [f"served=openai:{folder}", f"local=speaker:{folder}", "--judge", f"openai:{folder}"]
    flags = ["--corpus", "sample", "--held-out", "boats", "--shots", "1", "--precision", "float32"]
    service = ["--service-url", address, "--service-options", '{"max_tokens": 4}']
    assert main(["compare", *systems, *flags, *service, "--output", str(tmp_path / "out")]) == 0
    rows = dict(list(regnb.read_results(tmp_path / "out/choices.jsonl").groupby("system")))
    assert list(rows["served"]["expression"]) == list(rows["local"]["expression"])
    assert set(rows["served"]["expression"]) <= set("1234") and rows["human"]["judge"].str.startswith("openai:").all()

    judge, mentions = (
        regnb.OpenAIJudge(folder, base_url=address),
        [m for m in sample.only("boats").targets if m.expression],
    )
    picks = judge.weigh([Question(mention, mention.expression) for mention in mentions])
    found = [row[mention.context.index(mention.target)] for mention, row in zip(mentions, picks, strict=True)]
    assert any(row.any() for row in picks) and list(rows["human"]["judge_accuracy"]) == found


def test_the_server_samples(served, sample):
    [beam] = regnb.OpenAISpeaker(served[0], base_url=served[1], concurrency=1).propose(sample.targets[:1], 8)
    assert len(beam) > 1 and {candidate.expression for candidate in beam} <= set("1234")


def test_the_describer_gets_the_models_own_words(served, sample):
    (folder, address), mentions = served, sample.targets[:6]
    processor = transformers.AutoProcessor.from_pretrained(folder)
    model, wanted = transformers.AutoModelForImageTextToText.from_pretrained(folder), []
    for mention in mentions:
        chat = [
            {"role": "system", "content": INSTRUCTION},
            {"role": "user", "content": marked_prompt(mention, "it", 7)},
        ]
        inputs = processor(text=processor.apply_chat_template(chat, add_generation_prompt=True), return_tensors="pt")
        wanted.append(processor.decode(model.generate(**inputs, max_new_tokens=1, do_sample=False)[0, -1:]))
    assert regnb.OpenAIDescriber(folder, base_url=address).describe(mentions, ["it"] * 6) == wanted


def test_a_served_model_looks_inside_the_partner(served, sample, cache):
    folder, address = served
    partner = regnb.Partner(
        [picture.path for picture in sample.targets[0].context[:2]], speaker=f"openai:{folder}@{address}"
    )
    assert partner.reply("what colour is it?", target="house1").text in ("1", "2", "3", "4")  # all that it can say
