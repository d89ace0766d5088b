"""What goes wrong on the way through a study, in real Chromium against one real server."""

import json
from contextlib import closing
from types import SimpleNamespace

import pandas as pd
import pytest
from playwright.sync_api import expect

import regnb
from regnb.cli import main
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
    (study.folder / "consent.md").write_text("Some terms.\n\n" * 20 + "Write to lab@example.org")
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
        page.get_by_role("link", name="Instructions and contact").click()
        page.get_by_text("lab@example.org").wait_for()
        other.goto(page.url)
        other.get_by_role("link", name="Back to the study").click()
        answer(other, 2)
        other.get_by_text("Page 3 of").wait_for()
        other.goto(f"{served.address}?participant=mover")
        answer(other, 3)
        other.get_by_text("Your completion code").wait_for()
        export_answers(served.study)
        links = pd.read_csv(served.study.folder / "participants-private.csv", index_col="id")["link"]
        assert served.address + links["mover"] == other.url
        other.goto(link)
        other.get_by_text("Your completion code").wait_for()
        other.context.clear_cookies()
        other.goto(link)
        assert "already finished this study" in other.inner_text("main") and other.locator("button").count() == 0
        assert "Your completion code is" in other.inner_text("main")
    assert stored(served, "mover") == [3]


def test_someone_who_is_locked_out_sees_where_to_write_and_has_a_way_back(page, served):
    page.set_viewport_size({"width": 375, "height": 553})
    begin(page, served, "lost")
    answer(page, 1)
    page.get_by_text("Page 2 of").wait_for()
    page.context.clear_cookies()
    page.goto(link := f"{served.address}?participant=lost&STUDY_ID=one")
    expect(page.locator(".note").get_by_text("lab@example.org")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Instructions and contact").click()
    page.get_by_role("link", name="Back to the study").click()
    page.wait_for_url(link)


def test_a_personal_link_works_in_any_browser(page, served, capsys):
    assert main(["study", "links", str(served.study.folder), "Zoë+1", "--address", served.address, "--json"]) == 0
    [link] = json.loads(capsys.readouterr().out)["links"].values()
    page.goto(link)
    page.get_by_role("button", name="I agree").click()
    for number, following in enumerate(["Page 2 of", "Page 3 of", "Your completion code"], start=1):
        answer(page, number)
        page.get_by_text(following).wait_for()
        page.context.clear_cookies()
        page.goto(link)
        page.get_by_text(following).wait_for()
    assert stored(served, "zoë+1") == [3]


def test_a_plus_in_a_link_is_a_plus(page, served):
    begin(page, served, "a+b@example.org")
    answer(page, 1)
    page.get_by_text("Page 2 of").wait_for()
    page.goto(f"{served.address}?participant=a%2Bb%40example.org")
    page.get_by_text("Page 2 of").wait_for()
    assert stored(served, "a+b@example.org") == [1]


def test_no_key_changes_the_answer_behind_an_enlarged_picture(page, served):
    begin(page, served, "zoomer")
    page.wait_for_url("**/sitting-*")
    for key in ("5", "f", "z", "2", "o", "ArrowLeft"):
        page.keyboard.press(key)
    seen = page.locator("dialog img").get_attribute("src").rpartition("/")[2]
    page.keyboard.press("Escape")
    page.keyboard.press("Enter")
    page.get_by_text("Page 2 of").wait_for()
    with closing(Store(served.study)) as store:
        [saved] = [sitting.answers[0] for sitting in store.sittings() if sitting.person == "zoomer"]
    assert (saved.picture, saved.wording) == (seen, "fine")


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


def test_the_next_person_at_a_labs_browser_finds_no_earlier_sitting(page, served):
    begin(page, served, "first")
    answer(page, 1)
    page.get_by_text("Page 2 of").wait_for()
    sittings = []
    for offered in (0, 1):  # one with an id is never offered
        page.goto(served.address)
        assert page.locator("a[href^=sitting]").count() == offered
        page.get_by_role("button", name="I agree").click()
        page.get_by_text("Page 1 of").wait_for()
        sittings.append(page.url)
    page.goto(served.address)
    page.get_by_role("link", name="Yes, go on").click()
    page.wait_for_url(sittings[1])
    for number in (1, 2, 3):
        answer(page, number)
    page.get_by_text("Your completion code").wait_for()
    page.goto(served.address)
    assert "Your completion code" in page.inner_text("main") and "sitting-" not in page.content()
    page.goto(f"{served.address}?participant=first")
    page.get_by_text("Page 2 of").wait_for()
    assert (stored(served, "first"), stored(served, "")[-2:]) == ([1], [0, 3])


def test_a_consent_tab_that_was_opened_earlier_leads_into_nobody_elses_sitting(page, served):
    second = page.context.new_page()
    for tab in (second, page):
        tab.goto(served.address)
    for tab in (page, second):
        tab.get_by_role("button", name="I agree").click()
        tab.get_by_text("Page 1 of").wait_for()
    assert second.url != page.url


def test_someone_is_withdrawn_by_the_reference_on_their_page_while_the_server_runs(page, served):
    begin(page, served, "regretful")
    answer(page, 1)
    page.get_by_text("Page 2 of").wait_for()
    page.get_by_role("link", name="Instructions and contact").click()
    export_answers(served.study)
    assert main(["study", "withdraw", str(served.study.folder), page.locator(".note strong").inner_text()]) == 0
    assert not [path for path in served.study.folder.glob("*.*") if b"regretful" in path.read_bytes()]
    page.get_by_role("link", name="Back to the study").click()
    page.get_by_text("There is no such page").wait_for()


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


def test_a_small_phone_shows_a_highlight_whole_however_long(page, served, tmp_path, bench):
    lengths = 1, 10, 25
    texts = [text for n in lengths for text in (*["some more talk"] * 20, f"I would take [{'brown dog ' * n}here](1)")]
    table = served.study.folder.parent / "long.csv"
    pd.DataFrame({"dialogue": 1, "speaker": "A", "task": 2 * TASK, "text": texts}).to_csv(table, index=False)
    corpus = regnb.load_corpus(table)
    study = build_study(regnb.human(corpus.targets), corpus, tmp_path / "long", wording=True)
    with bench.running(study.folder) as (_, address):
        page.goto(address)
        page.get_by_role("button", name="I agree").click()
        for number in (1, 2, 3):
            for width, height in ((667, 375), (375, 553)):
                page.set_viewport_size({"width": width, "height": height})
                page.get_by_text(f"Page {number} of").wait_for()
                page.get_by_text("More new text above").wait_for()
                chat, pointer, mark = (page.locator(name).bounding_box() for name in (".chat", ".above", "mark"))
                assert pointer["y"] + pointer["height"] <= mark["y"] <= chat["y"] + chat["height"] - mark["height"]
            assert chat["height"] >= 7 * 17  # lines
            assert number == 3 or page.evaluate("document.documentElement.scrollHeight") == 553
            answer(page, number)
