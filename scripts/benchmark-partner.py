"""Time the partner with its real models, from an empty cache.

    python scripts/benchmark-partner.py [--plain MENTIONS]

It prints seconds of the clock and of the processor, which differ if the machine is busy or several cores work.
`--plain` also runs so many mentions through the speed chapter's plain pipeline, and keeps both in float32.
"""

import argparse
import itertools
import os
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from statistics import median

import torch
from speed.jobs import Job
from speed.meter import processor

import regnb
from regnb.corpus import SAMPLE, Corpus
from regnb.corpus.photobook.chains import read_chains
from regnb.partner.measures import Replaying
from regnb.partner.models.parts import shared_parts


def report(label: str, calls: Iterable[Callable[[], object]]) -> None:
    readings = []
    for call in calls:
        start = time.perf_counter(), time.process_time()
        call()
        readings.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    clock, cpu = zip(*readings, strict=True)
    print(f"{label}: median {median(clock):.2f} s, CPU {median(cpu):.2f} s, most CPU {max(cpu):.2f} s", flush=True)


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--plain", type=int, default=0, metavar="MENTIONS")
arguments = parser.parse_args()
print(processor())
if arguments.plain:
    torch.cpu._is_avx512_bf16_supported = lambda: False  # the partner takes its precision from the hardware
with tempfile.TemporaryDirectory() as os.environ["REGNB_CACHE"]:
    dogs = regnb.load_corpus("agos").only("dogs")
    report("48 dog mentions", [partial(Replaying(shared_parts()).choose, dogs, dogs.targets[:48])])

    # Made-up messages. Each timed one is new, so that both models really run.
    fresh = (" ".join(words) for words in itertools.product(("small", "old", "nice"), ("red", "blue", "green", "dark")))
    partner, turn = regnb.Partner(SAMPLE.parent / "pictures"), 0
    for length in (100, 1000):
        for message in itertools.islice(itertools.cycle(f"the {c} boat" for c in ("red", "yellow")), length - turn):
            partner.hear(message)
        turn = length
        messages = [f"I like the {next(fresh)} house" for _ in range(6)]
        report(f"hear, at message {length}", (partial(partner.hear, message) for message in messages))

    games = read_chains("train")
    games = Corpus("", games.dialogues[:1000], tuple(m for m in games.mentions if m.dialogue in games.dialogues[:1000]))
    board, loaded = {picture.id: picture.path for picture in games.targets[0].context}, []
    report("loading 1,000 games", [lambda: loaded.append(regnb.Partner(board, experience=games))])
    loaded[0].hear("the first of them")
    report(
        "hear, with 1,000 games", (partial(loaded[0].hear, f"the {colour} shirt") for colour in ("red", "grey", "tan"))
    )

    partner = regnb.Partner({picture.id: picture.path for picture in dogs.targets[0].context})
    seen = list(dict.fromkeys(mention.target.id for mention in dogs.targets[:48]))
    for picture in seen:
        partner.say(picture, "Shall we take")
    report(
        "say, of a picture already seen", (partial(partner.say, p, f"For place {n} I pick") for n, p in enumerate(seen))
    )
    for picture in seen:
        partner.said(f"I have {partner.say(picture, 'I have')}")
    report("say, a shorter name", (partial(partner.say, p, f"For place {n} I want") for n, p in enumerate(seen)))
    report("an answer to a question", (partial(partner.reply, "is it lying down?", target=p) for p in seen))
if arguments.plain:
    report(f"{arguments.plain} dog mentions, plain", [Job("agos", "dogs", arguments.plain, "pipeline", "plain").run])
