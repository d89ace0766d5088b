"""Sheets of the speaker's phrases for a vision model to judge, and its answers as a file in labels/.

python scripts/label-candidates.py board-verdicts FOLDER    the third round's phrases, for the fourth round's boards
python scripts/label-candidates.py choices FOLDER           the partner's candidates, on the boards after those

Run it again once each part of the folder has its answers.txt.
"""

import json
import sys
from pathlib import Path

from speaker.labels import FOURTH, LABELS, THIRD, TRAINED, read_boards

from regnb.evaluation.reader.folder import sheet_bytes
from regnb.partner.models.parts import Parts
from regnb.partner.saying.choice import ranked
from regnb.partner.training.saying import game_slot

PER_PART, SHORTENED = 8, 1
kind, folder = sys.argv[1], Path(sys.argv[2])


def phrases(parts, board):
    for details in parts.speaker.details(board):
        yield [(detail.aspect, detail.words) for detail in details]


def candidates(parts, board):
    for target in board:
        first = [choice.expression for choice, _ in ranked(game_slot(parts, board, target))]
        offered = dict.fromkeys(first, "detail")
        for words in first[:SHORTENED]:
            for choice, _ in ranked(game_slot(parts, board, target, words)):
                if choice.source == "name":
                    offered.setdefault(choice.expression, f"short for {words}")
        yield [(source, words) for words, source in offered.items()]


def write():
    if kind == "choices":
        boards, parts, offer = read_boards()[FOURTH:], Parts(), candidates
    else:
        boards, parts, offer = read_boards()[THIRD:FOURTH], Parts(TRAINED / "3"), phrases
    items = []
    for number, board in enumerate(boards):
        pictures, part = tuple(block.picture for block in board), folder / f"part{number // PER_PART + 1}"
        text = f"\nsheet{number}.png\n"
        for place, offered in enumerate(offer(parts, pictures)):
            heading = " ".join(block.heading for block in (*board[place:], *board[:place]))
            text += f"Photograph {place + 1}\n"
            for source, words in offered:
                text += f"  {len(items)}: {words}" + f" ({source})" * source.startswith("short") + "\n"
                items.append((heading, source, words))
        part.mkdir(parents=True, exist_ok=True)
        (part / f"sheet{number}.png").write_bytes(sheet_bytes(pictures))
        with (part / "items.txt").open("a") as file:
            file.write(text)
    (folder / "key.json").write_text(json.dumps(items))


def read():
    lines = [line.split() for path in folder.glob("*/answers.txt") for line in path.read_text().splitlines()]
    answers, texts = {int(number): rest for number, *rest in filter(None, lines)}, {}
    for number, (heading, source, words) in enumerate(json.loads((folder / "key.json").read_text())):
        verdict, *also = answers[number]
        line = " | ".join([source.split()[0], words, *also])
        texts[heading] = texts.get(heading, f"# {heading}\n") + f"{verdict}: {line}\n"
    (LABELS / f"{kind}.txt").write_text("\n".join(texts.values()))


read() if (folder / "key.json").exists() else write()
