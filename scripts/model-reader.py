"""Takes part in a served study from a terminal, so that a vision model can answer it. It sees only the web pages.

model-reader.py FOLDER start ADDRESS QUESTIONNAIRES    the instructions and the first page
model-reader.py FOLDER NUMBER [fine|untrue|odd]        answer, and get the next page
"""

import hashlib
import html
import io
import json
import re
import sys
from difflib import ndiff
from pathlib import Path
from urllib.parse import urlencode, urljoin
from urllib.request import urlopen

from PIL import Image, ImageDraw, ImageOps

SIDE, COLUMNS = 420, 3


def get(address, form=None):
    with urlopen(address, urlencode(form).encode() if form else None) as reply:
        return reply.url, reply.read().decode()


def paragraphs(markup):
    found = re.findall(r"<(?:p|li)\b[^>]*>(.*?)</(?:p|li)>", re.sub("<mark>(.*?)</mark>", r"⟦\1⟧", markup), re.S)
    return [html.unescape(re.sub("<[^>]+>", "", text)).strip() for text in found]


def sheet(folder, address, names):
    """One numbered image for each set of pictures."""
    path = folder / f"pictures-{hashlib.sha256(' '.join(names).encode()).hexdigest()[:6]}.png"
    if not path.exists():
        canvas = Image.new("RGB", (COLUMNS * SIDE, -(-len(names) // COLUMNS) * SIDE), "white")
        for place, name in enumerate(names):
            with urlopen(urljoin(address, f"pictures/{name}")) as reply:
                picture = ImageOps.contain(Image.open(io.BytesIO(reply.read())), (SIDE - 8, SIDE - 8))
            corner = place % COLUMNS * SIDE, place // COLUMNS * SIDE
            canvas.paste(picture, corner)
            ImageDraw.Draw(canvas).text(corner, str(place + 1), "yellow", font_size=44, stroke_width=4, stroke_fill=0)
        canvas.save(path, compress_level=1)
    return path


def show(folder, state, address, page):
    if 'name="step"' not in page:
        if not state["left"]:
            print("That was the last page. Thank you.")
            return
        state |= {"left": state["left"] - 1, "read": []}
        print("=== A new chat, between other people ===")
        address, page = get(f"{state['home']}?participant={folder.name}{state['left']}", {"consent": "yes"})
    *history, current = paragraphs(page[page.index('name="step"') : page.index("<fieldset")])
    names = re.findall(r'name="picture" value="([^"]+)"', page)
    wording = 'name="wording"' in page
    names = sorted(names) if wording else names  # an attention check names a picture by its place
    new = [line[2:] for line in ndiff(state["read"], history) if line.startswith("+ ")]
    print("\n".join([*new, current]), f"\nPictures: {sheet(folder, address, names)}")
    print("Answer with a number" + (" and fine, untrue or odd." if wording else " alone."))
    step = re.search(r'name="step" value="(\d+)"', page)[1]
    state |= {"address": address, "step": step, "names": names, "read": history if wording else state["read"]}


def main(folder, first, *rest):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    if first == "start":
        state, (address, page) = {"home": rest[0], "left": int(rest[1])}, get(rest[0])
        print("\n".join(paragraphs(page.partition("Your consent")[0])))
    else:
        state = json.loads((folder / "state.json").read_text())
        form = {"step": state["step"], "picture": state["names"][int(first) - 1], "wording": "".join(rest)}
        address, page = get(state["address"], form)
    show(folder, state, address, page)
    (folder / "state.json").write_text(json.dumps(state))


if __name__ == "__main__":
    main(*sys.argv[1:])
