"""People in real Chromium, against a real server."""

import io
import shutil
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from PIL import Image
from playwright.sync_api import expect

import regnb
from regnb.cli import main
from regnb.corpus import SAMPLE

PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
DESK = {"viewport": {"width": 1280, "height": 720}}
TURN = "#turn form button:enabled"
HOSTILE = "<img src=x onerror=document.title='ran'>"


@pytest.fixture
def open_page(browser):
    """Fails on a script's error, and on a request to anywhere but the server."""
    contexts, faults = [], []

    def open_page(address, screen):
        contexts.append(context := browser.new_context(**screen))
        context.set_default_timeout(120_000)
        context.on("weberror", lambda event: faults.append(event.error))
        context.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page = context.new_page()
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def fits(page):
    width, height = page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]")
    return width <= page.viewport_size["width"] and height <= page.viewport_size["height"]


def take_turn(page, colour_of):
    """Wait for the turn, and give what takes it rightly: by touch on a phone, and by keyboard at a desk."""
    page.wait_for_selector(TURN)
    page.wait_for_function("() => [...document.querySelectorAll('#board img')].every(image => image.naturalWidth)")
    assert fits(page)
    colours = page.evaluate("[...document.querySelectorAll('#board img')].map(image => image.src)")
    colours = [colour_of(io.BytesIO(page.request.get(address).body())) for address in colours]
    marks = page.eval_on_selector_all(".card", "all => all.map(card => card.dataset.mark)")
    touch = page.viewport_size == PHONE["viewport"]

    def finish():
        if "target" in marks:
            page.keyboard.insert_text(f"{colours[marks.index('target')]} {HOSTILE}")
            page.get_by_role("button", name="Send").tap() if touch else page.keyboard.press("Enter")
            return
        place = [colour in page.locator(".partner").last.inner_text() for colour in colours].index(True)
        if touch:
            box = page.locator(".picture").nth(place).bounding_box()
            for _ in range(2):  # a double tap
                page.touchscreen.tap(box["x"] + 40, box["y"] + 40)
        else:
            for key in (str(place + 1), "z", str(2 - place), "Escape", "Enter"):
                page.keyboard.press(key)

    return finish


def exported(folder):
    assert main(["play", "export", str(folder)]) == 0 and main(["check", str(folder / "games.csv")]) == 0
    return regnb.read_results(folder / "games.jsonl")


@pytest.mark.parametrize("role", ["director", "matcher"])
def test_whole_games_with_a_kill_midway(role, open_page, bench, photos, plain, tmp_path):
    for name in ("blue", "white"):
        (photos / f"secret-{name}.png").unlink()
    command = photos, "--output", tmp_path / "games", "--participants", "--rounds", 2, "--role", role
    command += "--player", "plain_players:Colours"
    with bench.running(*command) as server:
        pages = [open_page(server.address, screen) for screen in (PHONE, DESK)]
        for page in pages:
            page.get_by_role("button", name="I agree").click()
        for page in pages * 2:
            take_turn(page, plain.colour_of)()
        unsent = [take_turn(page, plain.colour_of) for page in pages]
    for page, finish in zip(pages, unsent, strict=True):
        finish()
        expect(page.get_by_role("alert")).to_contain_text("keeps trying")

    with bench.running(*command, port=urlsplit(server.address).port) as server:
        for page in pages:
            page.wait_for_selector(TURN)
            page.reload()
            expect(page.locator("#lines .right")).to_have_count(3)
            assert page.locator("#lines [onerror]").count() == 0
            take_turn(page, plain.colour_of)()
        for page in pages:
            page.get_by_role("heading", name="Three questions").wait_for()
            assert page.get_by_role("cell", name="2 of 2").count() == 2 and page.title() != "ran"
            for rating in page.get_by_label("4").all():
                rating.check()
            page.get_by_role("button", name="Send").click()
            page.get_by_text("Your completion code is").wait_for()
    trials = exported(tmp_path / "games")
    assert list(trials["accuracy"]) == [1] * 8 and set(trials[role]) == {"person"} and set(trials["questions"]) == {0}
    assert role == "matcher" or all(HOSTILE in expression for expression in trials["expression"])


def test_a_short_phone_a_failure_thoughts_and_a_second_tab(open_page, bench, photos, tmp_path):
    with bench.running(photos, "--output", tmp_path / "games", "--player", "plain_players:Fragile") as server:
        page = open_page(server.address, PHONE | {"viewport": {"width": 375, "height": 553}})
        box = page.get_by_label("Your message")

        def say(text):
            page.wait_for_selector(TURN)
            box.fill(text)
            box.press("Enter")

        say("x" * 501)
        expect(page.get_by_role("alert")).to_contain_text("at most 500")
        assert len(box.input_value()) == 501
        say("boom")
        page.get_by_role("button", name="Try again").tap()
        page.get_by_role("button", name="Skip").tap()
        say("red")
        page.get_by_role("switch").check()
        expect(page.locator("#lines .thought")).to_contain_text("Its chance: ")
        page.get_by_role("button", name="Enlarge picture 2").tap()
        page.locator("dialog img").tap()
        page.wait_for_selector(TURN)
        assert fits(page) and page.locator("dialog[open]").count() == 0
        assert "Called: red" in page.inner_text("#board") and "%" not in page.inner_text("#board")
        with closing(page.context.new_page()) as tab:
            tab.goto(server.address)
            expect(tab.locator(".you")).to_have_count(2)


def test_words_stay_with_their_trial_and_nobody_plays_blind(browser, bench, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    for number in range(12):
        Image.new("RGB", (40, 30), (200, number, 0)).save(photos / f"{number}.png")
    command = photos, "--output", tmp_path / "games", "--participants", "--board-size", 12, "--role", "director"
    with (
        bench.running(*command, "--player", "plain_players:Colours") as server,
        browser.new_context(viewport={"width": 375, "height": 553}) as context,
    ):
        context.add_init_script("delete AbortSignal.timeout")  # as in Safari 15
        page, held = context.new_page(), []
        page.route("**/picture-*", lambda route: held.append(route))
        server.until("Ready")
        page.goto(server.address)
        page.get_by_role("button", name="I agree").click()
        box, alert = page.get_by_label("Your message"), page.get_by_role("alert")
        page.get_by_text("The pictures are loading").wait_for()
        box.fill("a square")
        box.press("Enter")
        expect(alert).to_contain_text("Not sent")
        page.unroute("**/picture-*")
        page.get_by_role("link", name="Instructions and contact").click()
        page.get_by_role("link", name="Back to the study").click()
        page.wait_for_selector(TURN)
        assert box.input_value() == "a square" and page.locator(".you").count() == 0 and fits(page)

        box.press("Escape")
        page.keyboard.type("12")
        expect(page.locator(".picture").last).to_be_focused()
        for card in page.locator(".card").all():
            zoom, *marks = (card.locator(part).bounding_box() for part in (".zoom", ".number", ".tag", "img"))
            assert not any(overlap(zoom, mark) for mark in marks)

        box.press("Enter")
        page.get_by_text("Which colour?").wait_for()
        page.wait_for_selector(TURN)
        page.route("**/game-*", lambda route: held.append(route), times=1)
        box.fill("red")
        with page.expect_request(lambda request: request.method == "POST"):
            box.press("Enter")
        box.fill("with a hat")
        box.press("Enter")
        expect(alert).to_contain_text("Not sent")
        held[-1].continue_()
        expect(alert).to_contain_text("that picture is over: “with a hat”")
        assert box.input_value() == "" and page.locator(".you").count() == 2


def overlap(one, other):
    sides = ("x", "width"), ("y", "height")
    return all(one[at] < other[at] + other[size] and other[at] < one[at] + one[size] for at, size in sides)


def take_real_turns(page, role, trials):
    """Rightly, until so many trials have ended."""
    while page.wait_for_selector(f"{TURN}, table, [data-do=retry]:visible").inner_text() == "Send":
        if page.locator("#lines :is(.right, .wrong)").count() == trials:
            return
        sources = page.eval_on_selector_all("#board img", "all => all.map(image => image.src)")
        corners = [Image.open(io.BytesIO(page.request.get(s).body())).getpixel((5, 250)) for s in sources]
        house = [green > blue for _, green, blue in corners].index(True)  # on grass, not at sea
        if role == "director":
            framed = page.locator(".card").nth(house).get_attribute("data-mark")
            page.get_by_label("Your message").fill("the red house" if framed else "the yellow boat")
            page.keyboard.press("Enter")
        else:
            words = page.locator(".partner").last.inner_text()
            page.locator(".picture").nth(house if "house" in words or "red" in words else 1 - house).click()


def test_the_real_partner_in_each_role_with_a_kill_midway(open_page, bench, tmp_path):
    (photos := tmp_path / "drawings").mkdir()
    for name in ("house1", "boat2"):
        shutil.copy(SAMPLE.parent / f"pictures/{name}.png", photos)
    for role, screen in ("director", PHONE), ("matcher", DESK):
        command = photos, "--output", tmp_path / role, "--role", role, "--rounds", 1
        with bench.running(*command) as server:
            take_real_turns(page := open_page(server.address, screen), role, 1)
        with bench.running(*command, port=urlsplit(server.address).port) as server:
            page.goto(server.address)
            take_real_turns(page, role, 2)
            assert page.get_by_role("cell", name="2 of 2").count() == 1, server.said
        assert "failed" not in "".join(server.said)
    assert list(exported(tmp_path / "matcher")["director"]) == ["partner"] * 2
