import os
import signal
import subprocess
import sys

import pytest

# Trains a speaker and runs the pipeline. Given a stage, it sends itself SIGKILL in the middle of that stage.
SCRIPT = """
import itertools, os, signal, sys
import regnb
from regnb.progress import report_progress
from regnb.method.speaker.smolvlm import SmolNetwork

speaker, describer, listener, table, victim = sys.argv[1:]
if victim:
    method, calls = getattr(SmolNetwork, victim), itertools.count()
    def dying(*arguments):
        if next(calls) == {"loss": 23, "decode": 3}[victim]:
            os.kill(os.getpid(), signal.SIGKILL)
        return method(*arguments)
    setattr(SmolNetwork, victim, dying)

report_progress()
corpus = regnb.load_corpus("sample")
mentions = corpus.targets
adapter = regnb.train_speaker(corpus, model=speaker, recipe=regnb.Recipe(rate=5e-3, epochs=10, dropout=0.1))
candidates = regnb.generate(regnb.LocalSpeaker(speaker, adapter=adapter, allow_seen=True), mentions, 2)
candidates = regnb.describe(regnb.LocalDescriber(describer), mentions, candidates)
regnb.write_results(regnb.select(regnb.listen(regnb.LocalListener(listener), mentions, candidates)), table)
"""


@pytest.fixture
def run(tiny_speaker, tiny_describer, tiny_listener, tmp_path):
    def run(name, victim=""):
        arguments = [tiny_speaker, tiny_describer, tiny_listener, tmp_path / f"{name}.jsonl", victim]
        environment = os.environ | {"REGNB_CACHE": str(tmp_path / name)}
        return subprocess.run(
            [sys.executable, "-c", SCRIPT, *arguments], env=environment, capture_output=True, text=True
        )

    return run


@pytest.mark.slow
def test_a_killed_run_goes_on_to_the_same_table(run, tmp_path):
    assert run("whole").returncode == 0
    assert run("killed", "loss").returncode == -signal.SIGKILL
    second = run("killed", "decode")
    assert second.returncode == -signal.SIGKILL and "Going on from step 20 of 30" in second.stderr
    # With a batch left, a fourth call to decode would mean that earlier batches were computed again.
    assert run("killed", "decode").returncode == 0
    assert (tmp_path / "killed.jsonl").read_bytes() == (tmp_path / "whole.jsonl").read_bytes()
