"""Time the partner with its real models, from an empty cache: `python scripts/benchmark-partner.py`.

It prints seconds of the clock and of the processor, which differ if the machine is busy or several cores work.
"""

import os
import tempfile
import time
from functools import partial
from statistics import median

import regnb
from regnb import games


def report(label, calls):
    readings = []
    for call in calls:
        start = time.perf_counter(), time.process_time()
        call()
        readings.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    clock, cpu = zip(*readings, strict=True)
    print(f"{label}: median {median(clock):.2f} s, CPU {median(cpu):.2f} s, most CPU {max(cpu):.2f} s", flush=True)


boards = games.load_boards("photobook:dev")[:4]
with tempfile.TemporaryDirectory() as os.environ["REGNB_CACHE"]:
    partners = [regnb.Partner({p.id: p.path for p in board.pictures}, view="shared") for board in boards]
    firsts = [partial(own.reply, target=board.pictures[0].id) for own, board in zip(partners, boards, strict=True)]
    report("Loading the models, and a first description", firsts[:1])
    report("A first description of a new picture among three others", firsts[1:])
    report("An answer", [partial(first, "what is in the background?") for first in firsts])
    for partner, board in zip(partners, boards, strict=True):
        partner.outcome(board.pictures[0].id, board.pictures[0].id)
    report("A shorter name", firsts)
    chains = [(own, chain) for own, board in zip(partners, boards, strict=True) for chain in board.chains.values()]
    report("Hearing a person's description", [partial(partner.hear, chain[0]) for partner, chain in chains])
