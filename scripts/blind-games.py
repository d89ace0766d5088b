"""A blind read of games, for fresh vision models. Each reader gets a folder, and sees nothing else.

blind-games.py build FOLDER ROUND READERS GAMES...    GAMES are output folders of `regnb games`
blind-games.py score FOLDER [TABLE]                   print the shares, and put the answers, without any text, in TABLE

The directors are mixed, and a board's trials are dealt among the readers, so that none can pick by elimination.
After the first round, a reader is shown the game's earlier rounds.
"""

import json
import random
import sys
from pathlib import Path

import pandas as pd
from PIL import Image, ImageDraw, ImageOps

import regnb
from regnb.corpus.pictures import read_pictures

SIDE = 440
ORIGIN = "model-labelled: fresh large vision models picked a picture and rated the words"
TASK = """Someone who sees the same four photographs wants you to pick one. For each item, look at its sheet and read
the message. Judge each item by itself: two items on one sheet may mean the same photograph or different ones.

Pick the photograph that you think is meant, guessing if you must. Then rate the words, for the one that you picked:
fine      true of it, and something that a person might type here
untrue    something in them is not so in the photograph
odd       true, but clumsy, cut short, or not what a person would type here

Write answers.csv in this folder, with the columns item,pick,wording. Its rows look like 7,2,fine.
"""


def sheet(paths, file):
    canvas = Image.new("RGB", (2 * SIDE, -(-len(paths) // 2) * SIDE), "white")
    for place, path in enumerate(paths):
        corner = place % 2 * SIDE, place // 2 * SIDE
        canvas.paste(ImageOps.contain(Image.open(path).convert("RGB"), (SIDE - 8, SIDE - 8)), corner)
        ImageDraw.Draw(canvas).text(corner, str(place + 1), "yellow", font_size=44, stroke_width=4, stroke_fill=0)
    canvas.save(file, compress_level=1)


def build(folder, number, readers, *outputs):
    chooser, readers, key = random.Random(0), int(readers), []
    dealt = [[] for _ in range(readers)]
    for output in map(Path, outputs):
        trials, pictures = regnb.read_results(output / "games.jsonl"), read_pictures(output / "pictures")
        for board, played in trials.groupby("board"):
            order = chooser.sample(played["pictures"].iloc[0], len(played["pictures"].iloc[0]))
            asked = played[played["round"] == int(number)].sample(frac=1, random_state=chooser.randrange(10**6))
            for n, trial in enumerate(asked.itertuples(), chooser.randrange(readers)):
                earlier = played[(played["game"] == trial.game) & (played["round"] < trial.round)]
                told = [
                    f'   earlier, "{t.expression}" meant {order.index(t.target) + 1}\n' for t in earlier.itertuples()
                ]
                facts = {"boards": output.name, "board": board, "director": trial.director, "target": trial.target}
                facts |= {
                    "round": trial.round,
                    "words": len(trial.expression.split()),
                    "right": order.index(trial.target) + 1,
                }
                dealt[n % readers].append(
                    (facts, [pictures[name].path for name in order], "".join(told), trial.expression)
                )
    for reader, items in enumerate(dealt, 1):
        (own := Path(folder) / f"reader{reader}").mkdir(parents=True)
        text, sheets = TASK, {}
        for item, (facts, paths, told, words) in enumerate(chooser.sample(items, len(items)), 1):
            name = sheets.setdefault(tuple(paths), f"sheet{len(sheets) + 1}.png")
            sheet(paths, own / name)
            text += f'\nItem {item}, {name}\n{told}   Message: "{words}"\n'
            key.append(facts | {"reader": reader, "item": item})
        (own / "task.txt").write_text(text)
    Path(f"{folder}-key.json").write_text(json.dumps(key))


def score(folder, table=None):
    key = pd.DataFrame(json.loads(Path(f"{folder}-key.json").read_text()))
    given = [pd.read_csv(Path(folder) / f"reader{n}/answers.csv").assign(reader=n) for n in set(key["reader"])]
    answers = key.merge(pd.concat(given), how="left", validate="1:1")
    if not answers["wording"].isin(["fine", "untrue", "odd"]).all():
        raise SystemExit("An item has no answer.")
    found = answers["found"] = answers.pop("pick") == answers.pop("right")
    shares = answers.assign(
        untrue=found & (answers["wording"] == "untrue"), fine=found & (answers["wording"] == "fine")
    )
    by_source = shares.groupby(["boards", "director"])
    print(by_source[["found", "untrue", "fine", "words"]].mean().join(by_source.size().rename("n")).round(3))
    if table:
        earlier = [regnb.read_results(table).query(f"round != {key['round'][0]}")] if Path(table).exists() else []
        regnb.write_results(pd.concat([*earlier, answers]), table, origin=ORIGIN)


if __name__ == "__main__":
    {"build": build, "score": score}[sys.argv[1]](*sys.argv[2:])
