"""Makes book/play.png from the real page. The partner's side is its own, and the person's is made up here."""

import io
import runpy
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from regnb.corpus import SAMPLE

# For each drawing: a first description, the answer to a question, and the words by which the person would pick it.
PERSON = {
    "house1": ("a little house with red walls", "the red house", {"red", "house"}),
    "house3": ("the sunny yellow cottage", "the yellow house", {"yellow", "sunny", "cottage", "house"}),
    "boat1": ("a boat", "the one with red sails", {"red", "boat", "sailboat", "sails"}),
    "boat2": ("yellow sails out at sea", "the yellow boat", {"yellow", "boat", "sailboat", "sails"}),
}
ROOT, TRIALS = Path(__file__).parents[1], 6
running = runpy.run_path(str(ROOT / "scripts/benchmark-play.py"))["running"]


def drawing(content):
    """Which of the sample's drawings the page shows."""

    def pixels(file):
        return np.asarray(Image.open(file).convert("RGB").resize((32, 32)), dtype=float)

    shown = pixels(io.BytesIO(content))
    return min(PERSON, key=lambda name: np.abs(pixels(SAMPLE.parent / f"pictures/{name}.png") - shown).sum())


def play(page):
    turn = "#turn form button:enabled"
    page.wait_for_selector(turn)
    sources = page.eval_on_selector_all("#board img", "images => images.map(image => image.src)")
    names = [drawing(page.request.get(source).body()) for source in sources]
    while page.locator("#lines :is(.right, .wrong)").count() < TRIALS:
        marks = page.eval_on_selector_all(".card", "cards => cards.map(card => card.dataset.mark)")
        if "target" in marks:
            asked = "Answer" in page.inner_text("#prompt")
            page.get_by_label("Your message").fill(PERSON[names[marks.index("target")]][asked])
            page.keyboard.press("Enter")
        else:
            words = set(page.locator("#lines .partner").last.inner_text().lower().split())
            page.locator(".picture").nth(int(np.argmax([len(PERSON[name][2] & words) for name in names]))).click()
        page.wait_for_selector(turn)
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur()")


with TemporaryDirectory() as folder, sync_playwright() as playwright:
    (photos := Path(folder) / "photos").mkdir()
    for name in PERSON:
        shutil.copy(SAMPLE.parent / f"pictures/{name}.png", photos)
    with running(photos, "--output", Path(folder) / "games", *sys.argv[1:]) as server:
        server.until("Ready")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1000, "height": 660})
        page.set_default_timeout(300_000)
        page.goto(server.address)
        play(page)
        Image.open(io.BytesIO(page.screenshot())).convert("RGB").save(ROOT / "book/play.png", optimize=True)
