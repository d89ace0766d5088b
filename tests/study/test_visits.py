"""What goes wrong on the way through a study, in real Chromium against one real server."""

from contextlib import closing
from types import SimpleNamespace

import pandas as pd
import pytest

import regnb
from regnb.study import build_study
from regnb.study.export import export_answers
from regnb.study.store import Store

TASK = "You are planning a long journey, and can take one of these along. Which would be the most useful, and why?"


@pytest.fixture(scope="module")
def served(tmp_path_factory, bench):
    """One dialogue over nine pictures, with much to read before the second of its three questions."""
    folder = tmp_path_factory.mktemp("visits")
    bench.made_up_study(folder, messages=2)
    texts = ["[this](1)", *["some more talk"] * 30, "[that](2)", "[it](3)"]
    pd.DataFrame({"dialogue": 1, "speaker": "A", "task": TASK, "text": texts}).to_csv(folder / "one.csv", index=False)
    corpus = regnb.load_corpus(folder / "one.csv")
    study = build_study(regnb.human(corpus.targets), corpus, folder / "one", wording=True)
    (study.folder / "consent.md").write_text("Write to lab@example.org")
    with bench.running(study.folder) as (_, address):
        yield SimpleNamespace(study=study, address=address)


def begin(page, served, person):
    page.goto(f"{served.address}?participant={person}")
    page.get_by_role("button", name="I agree").click()


def answer(page, number):
    page.get_by_text(f"Page {number} of").wait_for()
    page.wait_for_load_state()
    page.locator(".pictures img").last.click()
    page.get_by_text("Odd here").click()
    page.get_by_role("button", name="Next").click()


def stored(served, person):
    with closing(Store(served.study)) as store:
        return [len(sitting.answers) for sitting in store.sittings() if sitting.person == person]


def test_someone_in_another_browser_is_told_how_to_go_on_or_that_they_have_finished(browser, page, served):
    begin(page, served, "mover")
    answer(page, 1)
    page.get_by_text("Page 2 of").wait_for()
    with closing(browser.new_page()) as other:
        other.goto(link := f"{served.address}?participant=mover&SESSION_ID=new")
        assert "begun this study in another browser" in other.inner_text("main")
        other.get_by_role("link", name="write to us").click()
        other.get_by_text("lab@example.org").wait_for()
        page.get_by_role("link", name="Instructions and contact").click()
        page.get_by_text("lab@example.org").wait_for()
        other.goto(page.url)
        other.get_by_role("link", name="Back to the study").click()
        answer(other, 2)
        answer(other, 3)
        other.get_by_text("Your completion code").wait_for()
        export_answers(served.study)
        links = pd.read_csv(served.study.folder / "participants-private.csv", index_col="id")["link"]
        assert served.address + links["mover"] == other.url
        other.goto(link)
        assert "already finished this study" in other.inner_text("main") and other.locator("button").count() == 0
    assert stored(served, "mover") == [3]


def test_declining_in_a_second_tab_tells_the_truth(page, served):
    second = page.context.new_page()
    second.goto(f"{served.address}?participant=doubter")
    begin(page, served, "doubter")
    answer(page, 1)
    page.get_by_text("Page 2 of").wait_for()
    second.get_by_role("button", name="I do not agree").click()
    second.get_by_text("To withdraw").wait_for()
    export_answers(served.study)
    sittings = pd.read_csv(served.study.folder / "participants-private.csv", index_col="id")["sitting"]
    assert all(words in second.inner_text("main") for words in ("1 answer", "lab@example.org", sittings["doubter"]))


def test_the_next_person_at_a_labs_browser_is_asked_and_must_consent(page, served):
    begin(page, served, "first")
    answer(page, 1)
    page.get_by_text("Page 2 of").wait_for()
    for _ in range(2):
        page.goto(served.address)
        page.get_by_role("link", name="I am someone else").click()
        page.get_by_role("button", name="I agree").click()
        page.get_by_text("Page 1 of").wait_for()
    page.goto(served.address)
    page.get_by_role("link", name="Yes, go on").click()
    answer(page, 1)
    page.get_by_text("Page 2 of").wait_for()
    page.goto(f"{served.address}?participant=first")
    page.get_by_text("Page 2 of").wait_for()
    assert (stored(served, "first"), stored(served, "")) == ([1], [0, 1])


def test_no_answer_is_taken_until_the_pictures_have_loaded(page, served):
    page.route("**/pictures/*", lambda route: route.abort())
    begin(page, served, "blind")
    page.get_by_role("alert").wait_for()
    answer(page, 1)
    page.unroute("**/pictures/*")
    with page.expect_navigation():
        page.get_by_role("link", name="load the page again").click()
    assert stored(served, "blind") == [0] and page.locator("#unloaded").is_hidden()
    answer(page, 1)
    page.get_by_text("Page 2 of").wait_for()


@pytest.mark.parametrize(("width", "height"), [(375, 553), (667, 375)])
def test_everything_is_in_reach_on_a_small_phone(page, served, width, height):
    page.set_viewport_size({"width": width, "height": height})
    begin(page, served, f"phone{width}")
    answer(page, 1)
    page.get_by_text("More new text above").wait_for()
    parts = page.locator(".task, mark, .pictures img, .wording label, button, header a").all()
    boxes = [part.bounding_box() for part in parts]
    assert len(boxes) == 16 and page.locator(".task").evaluate("task => task.scrollHeight <= task.clientHeight")
    assert all(0 <= b["x"] <= width - b["width"] and 0 <= b["y"] <= height - b["height"] for b in boxes)
    badge, zoom, picture = (page.locator(f".pictures {name}").first.bounding_box() for name in ("span", "a", "img"))
    assert max(box["x"] + box["width"] for box in (badge, zoom)) <= picture["x"]

    page.get_by_text("More new text above").click()
    page.get_by_text("More new text above").wait_for(state="hidden")
    page.get_by_role("link", name="Enlarge picture 1").click()
    page.wait_for_function("() => document.querySelector('dialog img').height > 300")
    page.locator("dialog").click()
    answer(page, 2)
    page.get_by_text("Page 3 of").wait_for()
    assert page.locator(".chat .new").all_inner_texts() == ["A: that", "A: it"]
