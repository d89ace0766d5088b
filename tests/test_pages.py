"""What the README and the book's prose say, against the recorded results. Nothing here needs the built book."""

import runpy
from pathlib import Path

ROOT = Path(__file__).parents[1]


def table_rows(page):
    return [line for line in page.splitlines() if line.startswith("| ") and "](" not in line]


def test_the_readme_and_the_front_page_show_the_recorded_results():
    with_tables = runpy.run_path(str(ROOT / "book/headline.py"))["with_tables"]
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert readme == with_tables(readme), "the README is stale: run `python book/headline.py`"
    front_page = with_tables((ROOT / "book/intro.md").read_text(encoding="utf-8"))
    results = table_rows(front_page.partition("## How well")[2])
    assert len(results) > 10 and results == table_rows(readme.partition("## Limits")[0])
