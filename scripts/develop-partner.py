"""How well a partner that was trained without the cars and PhotoBook's dev part hears them.

python scripts/develop-partner.py outputs/partner-dev [TABLE...]

Each table is a further set of boards, with people's words. `cases/` is made-up chat about the dev boards, and
questions about COCO photographs, by models that had seen neither the code nor its training data. Nothing is trained
on it.
"""

import json
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import fmean

from speaker.labels import coco

import regnb
from regnb import games
from regnb.partner import hear_corpus, span_f1
from regnb.partner.english import content
from regnb.partner.models.cards import read_cards
from regnb.partner.models.finder import Act
from regnb.partner.models.parts import shared_parts

CASES = Path(__file__).parent / "cases"
ACTS = {"rejection": {Act.WRONG, Act.NO}, "confirmation": {Act.YES}, "puzzled": {Act.PUZZLED}}
weights, *tables = sys.argv[1:]


def partner_of(pictures, **options):
    """It never looks at the pictures, since only its hearing is measured."""
    unnamed = {name: [f"number {name}"] for name in pictures}
    return regnb.Partner(pictures, weights=weights, descriptions=unnamed, **options)


def files(board):
    return {picture.id: picture.path for picture in board.pictures}


def corpora():
    cars, dev = regnb.load_corpus("agos").only("cars"), regnb.load_corpus("photobook").only("dev")
    for name, card in read_cards(Path(weights)).items():
        if cars.dialogues[0].fingerprint in card["dialogues"]:
            print(f"The {name} has seen these dialogues, which flatters it.")
    hear = partial(hear_corpus, weights=weights, allow_seen=True)
    heard = hear(cars)
    print(f"Cars, exact-span F1: {span_f1(heard):.3f}; with the pictures: {span_f1(heard, True):.3f}")
    print(f"Cars, given the span: {hear(cars, True).query('target')['right'].mean():.3f}")
    right = hear(dev).query("target")["right"]
    print(f"PhotoBook dev, the right picture or none: {right.mean():.3f}")


def cases(boards):
    right, chances = defaultdict(list), defaultdict(list)
    for case in map(json.loads, (CASES / "cases.jsonl").read_text(encoding="utf-8").splitlines()):
        partner = partner_of(files(boards[case["board"] - 1]))
        found = [partner.hear(message) for message in case["messages"]][-1]
        meant = {int(name.rpartition("_")[2]) for reference in found for name in reference.pictures}
        right[case["kind"]].append(hit := meant == set(case["meant"]))
        chances[case["kind"]] += [reference.chance for reference in found if not hit]
    for kind, own in right.items():
        print(
            f"{kind}: {fmean(own):.2f} of {len(own)}; its mean chance when wrong is {fmean(chances[kind] or [0]):.2f}"
        )
    right.clear()
    for case in map(json.loads, (CASES / "acts.jsonl").read_text(encoding="utf-8").splitlines()):
        act = shared_parts(weights=weights).finder.find(case["text"], ["the one with a red hat"]).act
        right[case["kind"]].append(act in ACTS.get(case["kind"], set(Act) - {Act.WRONG, Act.PUZZLED}))
    print("Messages read as the right act:", {kind: round(fmean(own), 2) for kind, own in right.items()})


def repairs(boards):
    """People's words, with an oracle that answers each question from its options and rejects each wrong pick."""
    rows = defaultdict(list)
    for board in boards:
        partner = partner_of(files(board), view="shared")
        for words, meant in ((own[n], p.id) for n in range(6) for p, own in board.chains.items() if own[n:]):
            turn = partner.reply(words)
            rows["asks"].append(bool(turn.options))
            rows["wrong without asking"].append((turn.pick or next(iter(turn.options), None)) != meant)
            while turn.options:
                turn = partner.reply(
                    dict(zip(turn.options, ("the first", "the second"), strict=True)).get(meant, "neither")
                )
            rows["wrong with asking"].append(turn.pick != meant)
            alone = partner_of(files(board), view="shared")
            if (first := alone.reply(words).pick or alone.reply("").pick) != meant:
                alone.hear("no, wrong one")
                second = alone.reply(words).pick or alone.reply("").pick
                rows["same pick after a rejection"].append(second == first)
                rows["right after a rejection"].append(second == meant)
            partner.outcome(meant, turn.pick)
    print({name: f"{fmean(own):.3f} of {len(own)}" for name, own in rows.items()})


def misses(boards):
    """As director. This looks at the pictures, so it runs only on the further tables."""
    news = []
    for board in boards:
        partner, names = regnb.Partner(files(board), view="shared", weights=weights), list(files(board))
        for meant, picked in zip(names, [*names[1:], names[0]], strict=True):
            first = partner.reply(target=meant).text
            partner.outcome(meant, picked)
            news.append(bool(content(partner.reply(target=meant).text) - content(first)))
            partner.outcome(meant, meant)
    print(f"A new content word after a miss: {fmean(news):.2f} of {len(news)}")


def questions():
    """Its answers go beside the writer's, for a reader to compare."""
    for line in (CASES / "questions.txt").read_text(encoding="utf-8").splitlines():
        number, _, question, _ = line.split(" | ")
        partner = regnb.Partner({"target": coco(int(number)).path}, weights=weights)
        print(line, "|", partner.reply(question, target="target").text)


questions()
for name in tables:
    misses(games.load_boards(name))
corpora()
cases(games.load_boards("photobook:dev", chains=False))
for name in ["photobook:dev", *tables]:
    print(name)
    repairs(boards := games.load_boards(name))
    for label, matcher in {
        "partner": lambda pictures: partner_of(pictures, view="shared"),
        "judge": "following",
    }.items():
        trials = regnb.play_games("recorded", matcher, boards)
        print(f"As matcher, {label}:", trials.groupby("round")["accuracy"].mean().round(2).tolist(), end="")
        print(f", and from the second round {trials.query('round > 1')['accuracy'].mean():.3f}")
