import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import regnb
from regnb.cli import app, main
from regnb.method.listener.local import LISTENER


@pytest.fixture
def report(capsys):
    def run(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_check(report, capsys):
    assert list(report("check", "sample").items())[:4] == [
        ("dialogues", 3),
        ("messages", 14),
        ("mentions", 14),
        ("targets", 13),
    ]
    main(["check", "sample"])
    assert capsys.readouterr().out.split()[-2:] == ["chance", "0.301"]


def test_bad_input_is_one_message_on_standard_error(write_corpus, capsys):
    path = write_corpus("dialogue,speaker,text\n1,A,[it](cat)")
    assert main(["check", str(path), "--json"]) == 1
    assert capsys.readouterr() == ("", f"regnb: {path}, row 2: there is no picture 'cat' in {path.parent}/pictures.\n")


@pytest.mark.parametrize(
    ("name", "bleu", "rouge_l"),
    [
        ("1_shot_greedy", 0.30, 0.34),
        ("2_shot_greedy", 0.32, 0.36),
        ("4_shot_greedy", 0.32, 0.35),
        ("8_shot_greedy", 0.31, 0.34),
        ("ft_greedy", 0.40, 0.48),
        ("ft_beam_search_top_1", 0.21, 0.41),
        ("ft_beam_search_max_disc", 0.29, 0.40),
        ("ft_beam_search_rerank", 0.31, 0.40),
    ],
)
def test_the_released_output_gives_the_papers_text_scores(report, released, name, bleu, rouge_l):
    scores = report("score", released / f"output_{name}.jsonl")
    assert [scores["n"], scores["bleu"], scores["rouge_l"]] == pytest.approx([1305, bleu, rouge_l], abs=0.01)


def test_picture_scores_cover_complete_sets_and_say_which(report, released, agos, tiny_listener):
    path = released / "output_ft_beam_search_rerank.jsonl"
    if not all(dialogue.pictured for dialogue in agos.only("dogs", "cars").dialogues):
        pytest.skip("some of the dogs and cars could not be downloaded")
    scores = report("score", path, "--sets", "dogs, cars", "--listener", tiny_listener)
    assert (scores["n"], scores["n_pictured"], scores["picture_sets"]) == (525, 525, "cars,dogs")
    assert tiny_listener in scores["signature"] and scores["accuracy"] < scores["mrr"] < scores["ndcg"]
    if agos.only("dogs").targets[0].target.path.suffix == ".png":  # the crops that the figure was measured on
        # As a judge, the real listener reads only the descriptions, which are a third of the texts.
        judge = regnb.Judge(regnb.LocalListener(LISTENER, precision="float32"))
        judged = regnb.score(regnb.read_output(path, agos), agos.targets, judge=judge)
        assert judged["judge_accuracy"].mean() == pytest.approx(0.810, abs=0.01)


def test_text_scores_need_no_pictures(report, released, tiny_listener, tmp_path):
    path = released / "output_ft_greedy.jsonl"
    scores = report("score", path, "--sets", "phones", "--pictures", tmp_path, "--listener", tiny_listener)
    assert (scores["n"], scores["n_pictured"], scores["accuracy"]) == (190, 0, None) and scores["rouge_l"] > 0.4


@pytest.fixture
def choices(sample, tmp_path):
    said = regnb.human(sample.targets).assign(description="a house")
    table = pd.concat([said.assign(system="rerank"), said.assign(system="mute", expression="")])
    regnb.write_results(table, tmp_path / "choices.jsonl")
    return tmp_path / "choices.jsonl"


def test_score_reads_our_own_format(report, choices):
    assert report("score", choices, "--corpus", "sample")["rouge_l"] == 1
    assert report("score", choices, "--corpus", "sample", "--system", "mute")["rouge_l"] == 0


@pytest.mark.slow
def test_a_model_that_cannot_be_downloaded(choices, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HOME": str(tmp_path / "hub")}
        command = [Path(sys.executable).with_name("regnb"), "score", choices, "--corpus", "sample", "--listener", "a/b"]
        done = subprocess.run(command, env=os.environ | hub, capture_output=True, text=True)
    assert done.returncode == 1 and "regnb: Cannot load the model 'a/b'" in done.stderr
    assert "Traceback" not in done.stderr


def test_train(report, tiny_speaker, tmp_path):
    options = ["--model", tiny_speaker, "--output", tmp_path / "mine", "--held-out", "houses", "--rank", 2]
    assert report("train", "speaker", "sample", *options)["mentions"] == 6
    assert json.loads((tmp_path / "mine/adapter_config.json").read_text())["r"] == 2


def test_every_setting_is_a_flag_of_compare_and_text_stays_as_typed():
    flags = ["--held-out", "007", "--judge", "none", "--speaker-adapter", "none", "--length-penalty", "-1"]
    _, bound, _ = app.parse_args(["compare", "partner", *flags, "--describer", "none"], exit_on_error=False)
    typed = {"held_out": "007", "judge": "none", "speaker_adapter": "none", "length_penalty": -1, "describer": "none"}
    assert bound.arguments["settings"] == regnb.Settings(**typed)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("compare always-it --wieght 1", "--weight"),
        ("compare always-it --beam-width 0", "beam.width"),
        ("compare", "SYSTEMS"),
        ("chek sample", "check"),
        ("train speaker sample --output mine --rank 0", "rank is 0"),
    ],
)
def test_a_wrong_command_line_gets_a_short_message(words, message, capsys):
    assert main(words.split()) > 0
    error = capsys.readouterr().err
    assert re.search(message, error) and error.count("\n") == 1
