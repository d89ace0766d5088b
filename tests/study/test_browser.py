"""Participants in real Chromium, against a real server."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from PIL import Image

import regnb
from regnb.cli import main
from regnb.study import build_study


@pytest.fixture
def recruiter():
    """Stands where Prolific's completion page would."""

    class Thanks(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Thanks) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def exported(study):
    assert main(["study", "export", str(study.folder)]) == 0
    return regnb.read_results(study.folder / "answers.jsonl")


def test_from_consent_to_the_way_back_by_keyboard(page, study, recruiter, configure, bench):
    configure(study, completion_code="DONE7", completion_url=recruiter + "/complete?cc={code}")
    chosen, highlighted = [], []
    with bench.running(study.folder) as (_, address):
        link = f"{address}?PROLIFIC_PID=5f0ann&STUDY_ID=6a1&SESSION_ID=7b2"
        page.goto(link)
        with page.expect_navigation():
            page.keyboard.press("Tab")
            page.keyboard.press("Enter")
        while page.locator("mark").count():
            if len(chosen) == 2:  # the tab is closed, and the link opened again
                page, closed = page.context.new_page(), page
                closed.close()
                page.goto(link)
            assert page.locator("h1").inner_text().startswith(f"Page {len(chosen) + 1} of")
            assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
            highlighted.append(words := page.locator("mark").inner_text())
            check = words.startswith("picture")
            for key in [words[-1]] if check else ["2"] if len(chosen) % 2 else ["ArrowRight", "ArrowRight"]:
                page.keyboard.press(key)
            assert check or page.locator("input[type=radio]").nth(1).is_checked()
            chosen.append(page.locator("label:has(:checked) img").get_attribute("src").removeprefix("pictures/"))
            with page.expect_navigation():
                page.keyboard.press("Enter")
        assert "DONE7" in page.inner_text("main") and page.locator("meta[http-equiv]").count() == 0
        page.get_by_role("link", name="Go back").click()
        page.wait_for_url(f"{recruiter}/complete?cc=DONE7")

    answers = exported(study)
    assert list(answers["choice"]) == [study.plan.pictures[name] for name in chosen]
    assert list(answers["expression"]) == highlighted and answers["finished"].all()
    assert set(answers.query("check")["correct"]) == {1}
    assert not any("5f0ann" in (study.folder / name).read_text() for name in ("answers.jsonl", "answers.csv"))
    [paid] = pd.read_csv(study.folder / "participants-private.csv").itertuples()
    assert (paid.id, paid.study_id, paid.session_id, paid.failed_checks) == ("5f0ann", "6a1", "7b2", 0)
    assert paid.participant == answers["participant"][0]


def test_on_a_phone_without_scripts(browser, tmp_path, bench):
    study = bench.made_up_study(tmp_path, messages=12)
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    with (
        bench.running(study.folder) as (_, address),
        browser.new_context(java_script_enabled=False, **phone) as context,
    ):
        page = context.new_page()
        page.goto(address)
        page.get_by_role("button", name="I agree").tap()
        page.get_by_role("button", name="Next").tap()  # with nothing chosen
        for number in range(1, 10):
            page.get_by_text(f"Page {number} of 9").wait_for()
            chat, mark, button = (page.locator(name).bounding_box() for name in (".chat", "mark", "button"))
            assert chat["y"] < mark["y"] < mark["y"] + mark["height"] < chat["y"] + chat["height"]
            assert button["x"] + button["width"] <= 360 and button["y"] + button["height"] <= 740
            page.locator("img").last.tap()
            page.get_by_role("button", name="Next").tap()
        page.get_by_text("Your completion code is").wait_for()
    assert len(exported(study)) == 9


def test_dialogue_stays_text_in_the_page_and_the_csv(page, hostile, tmp_path, bench):
    study = build_study(regnb.human(hostile.targets), hostile, tmp_path / "study")
    with bench.running(study.folder) as (_, address):
        page.goto(address)
        page.get_by_role("button", name="I agree").click()
        for count in (1, 2):
            page.get_by_text(f"Page {count} of 2").wait_for()
            lines = [line.partition(": ")[2] for line in page.locator(".chat p").all_inner_texts()]
            assert lines == [message.text for message in hostile.dialogues[0].messages[:count]]
            assert page.locator(".chat :is(script, img)").count() == 0 and page.title() != "ran"
            page.locator("img").first.click()
            page.get_by_role("button", name="Next").click()
        page.get_by_text("Your completion code is").wait_for()
    assert list(exported(study)["expression"]) == ["<b>it</b>", "=HYPERLINK(1)"]
    assert list(pd.read_csv(study.folder / "answers.csv")["expression"]) == ["<b>it</b>", "'=HYPERLINK(1)"]


def test_two_digits_choose_among_ten_pictures_or_more(page, tmp_path, bench):
    (tmp_path / "pictures").mkdir()
    for number in range(1, 13):
        Image.new("RGB", (9, 9), (20 * number, 0, 0)).save(tmp_path / f"pictures/{number}.png")
    context = "|".join(map(str, range(1, 13)))
    (tmp_path / "chat.csv").write_text(f"dialogue,speaker,text,context\n1,A,[this](1),{context}")
    corpus = regnb.load_corpus(tmp_path / "chat.csv")
    with bench.running(build_study(regnb.human(corpus.targets), corpus, tmp_path / "study").folder) as (_, address):
        page.goto(address)
        with page.expect_navigation():
            page.get_by_role("button", name="I agree").click()
        for keys, number in ("12", 12), ("10", 10), ("13", 3):
            page.keyboard.type(keys)
            assert page.locator(":checked").get_attribute("aria-label") == f"Picture {number}"
