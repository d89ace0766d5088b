"""Sheets of the candidates for the hardest training boards, for a vision model to label, and its labels as verdicts.

label-candidates.py write FOLDER
label-candidates.py read FOLDER
"""

import json
import sys
from pathlib import Path

import pandas as pd

from regnb.corpus.photobook.chains import read_chains, without_doubtful
from regnb.evaluation.reader.folder import sheet_bytes
from regnb.partner.english import content, with_article
from regnb.partner.models.parts import Parts
from regnb.partner.saying.candidates import describing
from regnb.partner.saying.details import Sight
from regnb.partner.training.saying import VERDICTS, first_slots
from regnb.partner.training.staging import Stage

TASK = """Each board below has a sheet of four photographs. Each item is words that a program offers for one of them, so
that a person who sees the four can pick it. Look closely, and label every item.

wording   fine: true of that photograph, and what a person might type in a chat
          untrue: anything in it is not so, or cannot be seen (a wrong colour, object, action or kind of person)
          odd: true, but clumsy, cut short, like a caption, or about something too faint or trivial to mention
also      the numbers of the other photographs on the sheet that the words fit about as well, with spaces between

Write answers.csv in this folder, with the columns item,wording,also. Its rows look like 7,fine,2 4 or 8,odd,
"""


def write(folder):
    parts, items = Parts(), []
    sight = Sight(parts)
    for number, board in enumerate(Stage(parts, without_doubtful(read_chains("train"))).hardest_boards()):
        (own := Path(folder) / f"part{number // 3 + 1}").mkdir(parents=True, exist_ok=True)
        (own / f"board{number}.png").write_bytes(sheet_bytes(board))
        slots = first_slots(parts, sight, board)
        offered = {(board.index(s.target), content(p.words)): p.words for s in slots for p in describing(s)}
        for place, details in enumerate(sight.details(board)):  # the doubted ones too, to measure the check
            offered |= {(place, content(d.words)): with_article(d.words, "the") for d in details}
        text = f"\nboard{number}.png\n"
        for (place, _), words in sorted(offered.items(), key=lambda pair: pair[0][0]):
            items.append(
                {"item": len(items), "picture": board[place].id, "words": words, "board": [p.id for p in board]}
            )
            text += f"Item {len(items) - 1}, photograph {place + 1}: {words}\n"
        task = own / "task.txt"
        task.write_text((task.read_text() if number % 3 else TASK) + text)
    Path(f"{folder}-key.json").write_text(json.dumps(items))


def read(folder):
    answers = pd.concat(pd.read_csv(path, dtype={"also": str}) for path in Path(folder).glob("*/answers.csv"))
    rows = pd.DataFrame(json.loads(Path(f"{folder}-key.json").read_text())).merge(answers.fillna(""), validate="1:1")
    rows["also"] = [[row.board[int(n) - 1] for n in row.also.split()] for row in rows.itertuples()]
    rows[["picture", "words", "wording", "also"]].to_json(VERDICTS, orient="records", lines=True)
    print(rows["wording"].value_counts())


{"write": write, "read": read}[sys.argv[1]](sys.argv[2])
