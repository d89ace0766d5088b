"""Plays a served `regnb play` from a terminal, so that a vision model can. It sees only what the page shows.

model-player.py FOLDER start ADDRESS    the rules, the board and the first turn
model-player.py FOLDER say "WORDS"      describe, answer or ask
model-player.py FOLDER pick NUMBER      pick a picture
model-player.py FOLDER retry|skip       after the partner has failed
model-player.py FOLDER wait             see how things stand
model-player.py FOLDER rate 4 2 5       answer the last questions
"""

import html
import io
import json
import math
import re
import sys
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin
from urllib.request import urlopen

SIDE, PATIENCE = 512, 100
COMMANDS = {"say": 'say "WORDS"', "pick": "pick NUMBER", "retry": "retry", "skip": "skip"}


def get(address, form=None):
    try:
        reply = urlopen(address, urlencode(form).encode() if form else None)
    except HTTPError as error:
        reply = error  # which says why
    with reply:
        return reply.url, reply.read().decode()


def text_of(markup, tags="h1|h2|p|li|tr|legend"):
    found = re.findall(rf"<({tags})(?: [^>]*)?>(.*?)</\1>", markup, re.S)
    return "\n".join(html.unescape(" ".join(re.sub("<[^>]+>", " ", text).split())) for _, text in found)


def sheet(path, address, pictures):
    """The board as one image, with each number in a strip above its picture."""
    from PIL import Image, ImageDraw, ImageOps

    columns, height = math.ceil(math.sqrt(len(pictures))), SIDE + 40
    canvas = Image.new("RGB", (columns * SIDE, math.ceil(len(pictures) / columns) * height), "white")
    for place, name in enumerate(pictures):
        left, top = place % columns * SIDE, place // columns * height
        with urlopen(urljoin(address, name)) as reply:
            canvas.paste(ImageOps.contain(Image.open(io.BytesIO(reply.read())), (SIDE - 8, SIDE - 8)), (left, top + 40))
        ImageDraw.Draw(canvas).text((left + 4, top), str(place + 1), "black", font_size=34)
    canvas.save(path, compress_level=1)
    return path


def follow(folder, seen, move):
    """Make the move, and print what the page then shows, up to the next turn."""
    address, start = seen["sitting"].replace("/sitting-", "/game-"), time.monotonic()
    while True:
        reply = get(address, move and move | {"step": seen.get("step", "")})[1]
        if not reply.startswith("{"):
            sys.exit(text_of(reply) or reply)
        state = json.loads(reply)
        if "refused" in state:
            print(state["refused"])
        if state.get("pictures", seen["pictures"]) != seen["pictures"]:
            path = sheet(folder.resolve() / f"board-{state['step'].partition('.')[0]}.png", address, state["pictures"])
            seen |= {"pictures": state["pictures"], "lines": 0}
            print(f"=== A new board. Look at it: {path}")
        for line in state.get("lines", [])[seen["lines"] :]:
            print({"you": "You: ", "partner": "Your partner: "}.get(line["kind"], "") + line["text"])
            seen["lines"] += 1
        seen["step"], may = state.get("step", ""), state.get("may", [])
        move = {"do": "next"} if "next" in may else None
        if state.get("over"):
            page = get(seen["sitting"])[1]
            print(text_of(page, "h1|tr|legend" if "<table" in page else "h1|p"))
            seen["ratings"] = list(dict.fromkeys(re.findall(r'type="radio" name="(\w+)"', page)))
            print("Next: rate N N N, each from 1 (not at all) to 5 (fully)" if seen["ratings"] else "That is all.")
            return
        if not move and (may or time.monotonic() - start > PATIENCE):
            framed = f" The framed picture is {state['target']}." if state.get("target") else ""
            print(
                state.get("heading", ""),
                f"| {state['prompt']}{framed} Next: {', or '.join(COMMANDS[kind] for kind in may) or 'wait'}",
            )
            return
        time.sleep(0.4)


def main(folder, command, *rest):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    if command == "start":
        address, page = get(rest[0])
        if 'name="consent"' in page:
            print(text_of(page.partition("<h2>Your consent")[0]))
            address, page = get(address, {"consent": "yes"})
        print(*re.findall(r'<p class="rule">(.*?)</p>', page))
        seen = {"sitting": address, "pictures": [], "lines": 0}
    else:
        seen = json.loads((folder / "state.json").read_text())
    if command == "rate":
        print(text_of(get(seen["sitting"], dict(zip(seen.get("ratings", ()), rest, strict=False)))[1], "h1|p"))
        return
    try:
        follow(folder, seen, {"do": command, "value": " ".join(rest)} if command in COMMANDS else None)
    finally:
        (folder / "state.json").write_text(json.dumps(seen))


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[2] not in ("start", "wait", "rate", *COMMANDS):
        sys.exit(__doc__)
    main(*sys.argv[1:])
