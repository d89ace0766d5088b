"""The picture on the book's first page: the recorded run on the sample, shot in Chromium."""

import shutil

from playwright.sync_api import sync_playwright

import regnb
from regnb.runs import RESULTS

mention = regnb.load_corpus("sample").targets[3]
beam = regnb.read_results(RESULTS / "pipeline-sample" / "candidates.jsonl").query("decoding == 'beam'")
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 820, "height": 100}, device_scale_factor=1.5)
    page.set_content(f"<body style='font-family: sans-serif'>{regnb.Selection(beam, mention)._repr_html_()}")
    page.screenshot(path=RESULTS.parent / "idea.png", full_page=True)
