"""The built book in a real browser, served on loopback with every other address blocked."""

import json
import os
import runpy
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

import regnb

from .study.conftest import page

__all__ = ["page"]

BOOK = Path(__file__).parents[1] / "book/_build/html"


@pytest.fixture(scope="module")
def site():
    if not BOOK.is_dir() and not os.environ.get("CI"):
        pytest.skip("the book is not built: run `make book`")
    sources = runpy.run_path(str(BOOK.parents[1] / "chapters.py"))["sources"]()
    assert (BOOK.parent / "sources.txt").read_text() == sources, "the book is stale: run `make book`"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=BOOK)) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def visit(page, site):
    page.route(lambda address: not address.startswith(site), lambda route: route.abort())

    def visit(path, width=390):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(f"{site}/{path}")

    return visit


@pytest.mark.parametrize("width", [390, 768, 1280])
def test_both_menus_lead_somewhere(visit, page, width):
    visit("manual/data.html", width)
    if width < 1280:
        page.locator(".secondary-toggle").click()
    page.locator(".page-toc a:visible", has_text="PhotoBook").click()
    page.wait_for_url("**/data.html#photobook")
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#photobook > :is(h2, h3)")).to_be_in_viewport()
    visit("manual/data.html", width)
    if width < 1280:
        page.locator(".primary-toggle").click()
    page.locator(".bd-links a:visible", has_text="leaderboard").click()
    page.wait_for_url("**/13-leaderboard.html")


def test_every_exported_table_is_linked_and_every_notebook_downloads_as_written(site, notebooks):
    assert (BOOK / "tables/13-leaderboard/leaderboard.tex").is_file()
    for table in [*BOOK.glob("tables/*/*.tex"), *(path.with_suffix(".csv") for path in BOOK.glob("tables/*/*.tex"))]:
        html = (BOOK / f"notebooks/{table.parent.name}.html").read_text(encoding="utf-8")
        assert table.is_file() and f'href="../tables/{table.parent.name}/{table.name}"' in html
    for notebook in notebooks.glob("*.ipynb"):
        downloaded = json.loads((BOOK / "_sources/notebooks" / notebook.name).read_bytes())
        assert not any("injected-parameters" in cell["metadata"].get("tags", []) for cell in downloaded["cells"])


def test_the_downloaded_try_it_notebook_scores_new_words(site, execute, tiny_describer, tiny_listener, tmp_path):
    notebook = json.loads((BOOK / "_sources/notebooks/12-try-it.ipynb").read_bytes())
    [first] = [cell for cell in notebook["cells"] if "parameters" in cell["metadata"].get("tags", [])]
    first["source"] = "".join(first["source"]).replace("it | the red one", "a hut | the red one")
    (tmp_path / "mine.ipynb").write_text(json.dumps(notebook))
    quick = {"describer": tiny_describer, "listener": tiny_listener, "in_play": "house1 | house2"}
    execute(tmp_path / "mine.ipynb", **quick)
    heard = regnb.read_results(tmp_path / "outputs/try-it/heard.jsonl")
    assert list(heard["expression"][:2]) == ["a hut", "the red one"] and list(heard["logits"].map(len)) == [2] * 4


def test_on_a_phone_a_cut_table_says_so_and_a_figure_enlarges(visit, page):
    visit("notebooks/13-leaderboard.html")
    frame = page.locator(".table-frame").first
    name = frame.locator("tbody th").first
    left = name.bounding_box()["x"]
    assert frame.evaluate("frame => (frame.scrollLeft = 999, frame.scrollLeft)") > 0
    assert page.locator(".table-hint").first.is_visible() and name.bounding_box()["x"] == pytest.approx(left, abs=3)
    page.locator(".cell_output > img").last.click()
    page.wait_for_function("document.querySelector('dialog.enlarged img').width > 600")


def test_search_finds_the_data_page(visit, page):
    visit("search.html?q=use+my+own+data", 1280)
    excerpt = page.locator("li:has(a[href*='manual/data.html']) .context").first.inner_text()
    assert "my own data" in excerpt and ".pdf" not in excerpt


@pytest.mark.parametrize("width", [390, 1280])
def test_the_explorer_in_the_book(visit, page, width):
    visit("notebooks/02-pipeline.html", width)
    page.get_by_label("Weight of TIM").fill("0.25")
    page.get_by_label("Disagrees with").select_option("greedy")
    page.locator("button[name=next]").click()
    page.locator("select[name=system]").select_option("partner")
    assert page.locator("input[name=weight]").is_disabled()
    place = page.locator("output[name=place]").inner_text()
    page.locator("a.headerlink[href='#the-scores']").dispatch_event("click")
    page.wait_for_function("location.hash && history.state")
    page.reload()
    assert page.locator("output[name=place]").inner_text() == place and place.startswith("2 of")
    assert page.locator("select[name=system]").input_value() == "partner"
    assert page.get_by_label("Disagrees with").input_value() == "greedy"
    assert page.locator("[name=shown]").inner_text() == "0.25"


@pytest.mark.parametrize("width", [390, 601])
def test_on_a_phone_no_page_or_card_is_cut_off(visit, page, width):
    is_cut = "part => part.scrollWidth > part.clientWidth + 1"
    for path in [BOOK / "intro.html", *BOOK.glob("notebooks/*.html"), *BOOK.glob("manual/*.html")]:
        visit(path.relative_to(BOOK).as_posix(), width)
        assert not page.locator("html, .rx-scroll").evaluate_all(f"parts => parts.some({is_cut})"), path.name


def test_an_answer_unfolds_with_its_words_and_its_output(visit, page):
    visit("notebooks/12-try-it.html")
    answer = page.locator("details", has_text="softmax")
    words, output = answer.locator("p"), answer.locator(".cell_output")
    assert not words.is_visible() and not output.is_visible()
    answer.locator("summary").click()
    assert "softmax" in words.inner_text() and "house1: 0." in output.inner_text()
    assert not page.locator("details details, details h2").count()


@pytest.mark.parametrize(("chapter", "part"), [("02-pipeline", ".regnb-explorer"), ("11-study", ".regnb-study")])
def test_in_the_dark_theme_boxes_have_no_pale_sheet_and_pictures_keep_their_colours(visit, page, chapter, part):
    page.emulate_media(color_scheme="dark")
    visit(f"notebooks/{chapter}.html")
    sheet, picture = page.locator(f".text_html:has({part} input)"), page.locator(f"{part} img").first
    assert page.locator("html").get_attribute("data-theme") == "dark"
    assert sheet.evaluate("sheet => getComputedStyle(sheet).backgroundColor") == "rgba(0, 0, 0, 0)"
    assert picture.evaluate("picture => getComputedStyle(picture).filter") == "none"


def test_every_exported_table_compiles(site, typeset):
    assert "Output written" in typeset(*BOOK.glob("tables/*/*.tex"))


def test_every_link_of_the_site_leads_somewhere_and_every_figure_is_described(site):
    paths = [BOOK / "intro.html", *BOOK.glob("notebooks/*.html"), *BOOK.glob("manual/*.html")]
    pages = {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in paths}
    for path, html in pages.items():
        for link in (urlsplit(tag.get("href") or tag["src"]) for tag in html.select("a[href], img[src]")):
            if not link.scheme:
                target = (path.parent / unquote(link.path)).resolve() if link.path else path
                assert target.is_file(), (path.name, link.path)
                assert not link.fragment or pages[target].find(id=unquote(link.fragment)), (path.name, link)
        for figure in html.select("article p > img, .cell_output > img"):
            assert len(figure["alt"].split()) > 5, (path.name, figure["src"])


@pytest.mark.parametrize("key", ["Escape", "Enter"])
def test_a_figure_opens_and_closes_by_keyboard(visit, page, key):
    visit("notebooks/13-leaderboard.html", 1280)
    page.locator(".cell_output > img").last.press("Enter")
    assert page.locator("dialog.enlarged").is_visible()
    page.keyboard.press(key)
    assert page.locator("dialog.enlarged").is_hidden()


def test_on_a_phone_every_table_keeps_its_row_names_and_room_for_figures(visit, page):
    visit("notebooks/13-leaderboard.html")
    assert page.locator(".table-frame:has(tbody th + th)").count()
    for frame in page.locator(".table-frame:visible").all():
        names = frame.locator("tbody tr").first.locator(".row-name").all()
        before = [name.bounding_box()["x"] for name in names]
        frame.evaluate("frame => frame.scrollLeft = 999")
        assert names and [name.bounding_box()["x"] for name in names] == pytest.approx(before, abs=3)
        assert sum(name.bounding_box()["width"] for name in names) < 0.65 * frame.bounding_box()["width"]


def test_the_downloaded_leaderboard_is_the_one_on_the_page(site):
    latex = (BOOK / "tables/13-leaderboard/table.tex").read_text(encoding="utf-8")
    assert "{lrrrrrr}" in latex and "always-it (control)" in latex
    assert "booktabs" in (BOOK / "notebooks/13-leaderboard.html").read_text(encoding="utf-8")
