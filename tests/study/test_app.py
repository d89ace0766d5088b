import re
import sqlite3
from collections import Counter

import pytest

from regnb.pages.visits import read_texts
from regnb.study.app import create_app

ANN = "/?PROLIFIC_PID=ann&STUDY_ID=study1&SESSION_ID=session1"


@pytest.fixture
def app(study, store):
    return create_app(study, store)


def agree(client, link=ANN):
    return "/" + client.post(link, data={"consent": "yes"}).location


def offered(page):
    return re.findall(r'name="picture" value="([^"]+)"', page)


def finish(client, sitting):
    pages = []
    while pictures := offered(page := client.get(sitting).text):
        pages.append(page)
        client.post(sitting, data={"step": len(pages), "picture": pictures[0]})
    return [*pages, page]


def test_nothing_is_stored_without_consent(app, store):
    client = app.test_client()
    assert "I agree" in client.get(ANN).text
    assert "Nothing was stored" in client.post(ANN, data={"consent": "no"}).text
    assert store.sittings() == [] and client.get_cookie("regnb-browser") is None


def test_a_double_click_on_consent_starts_one_sitting(app, store):
    client = app.test_client(use_cookies=False)
    form = {"consent": "yes", "browser": re.search(r'name="browser" value="(\w+)"', client.get("/").text)[1]}
    assert client.post("/", data=form).location == client.post("/", data=form).location
    assert len(store.sittings()) == 1


def test_no_page_names_a_source_a_mention_or_a_picture(app, study):
    hidden = [*study.plan.pictures.values(), *study.questionnaires, "greedy", "rerank", "human", "made-up", "target"]
    for person in range(9):
        client = app.test_client()
        sitting = agree(client, f"/?participant=p{person}")
        text = "".join([sitting, *finish(client, sitting)])
        assert '<html lang="en" translate="no">' in text
        assert "<mark>" in text and not [word for word in [*hidden, study.plan.secret] if word in text]


def test_a_page_is_the_same_whichever_picture_is_the_target(app, store):
    client = app.test_client()
    sitting = agree(client)
    step = store.progress(sitting.removeprefix("/sitting-")).questionnaire.steps[0]
    pages = set()
    for picture in step.pictures:
        step.target = picture
        pages.add(client.get(sitting).text)
    assert len(step.pictures) == 4 and len(pages) == 1


def test_pictures_take_every_place(app, store):
    places = Counter()
    for _ in range(100):
        client = app.test_client()
        sitting = agree(client, "/")
        target = store.progress(sitting.removeprefix("/sitting-")).questionnaire.steps[0].target
        places[offered(client.get(sitting).text).index(target)] += 1
    # Without shuffling, the three dialogues' targets could fill three places at most.
    assert sorted(places) == [0, 1, 2, 3]


def test_a_double_submit_counts_once_and_an_answer_cannot_be_changed_or_skipped(app, store):
    client = app.test_client()
    sitting = agree(client)
    first, second, *_ = offered(client.get(sitting).text)
    for step, picture in [(1, first), (1, first), (1, second), (3, second)]:
        assert client.post(sitting, data={"step": step, "picture": picture}).status_code == 303
    assert {step: answer.picture for step, answer in store.sittings()[0].answers.items()} == {0: first}
    assert "Page 2 of" in client.get(sitting).text


def test_of_two_submits_in_flight_the_first_stands(app, store):
    progress = store.progress(agree(app.test_client()).removeprefix("/sitting-"))
    first, second, *_ = progress.questionnaire.steps[0].pictures
    store.answer(progress, first)
    store.answer(progress, second)
    assert [answer.picture for answer in store.sittings()[0].answers.values()] == [first]


@pytest.mark.parametrize("form", [{}, {"picture": "house1"}, {"picture": "x" * 1000}])
def test_only_an_offered_picture_is_an_answer(app, store, form):
    client = app.test_client()
    assert client.post(agree(client), data=form | {"step": 1}).status_code == 400
    assert store.sittings()[0].answers == {}


def test_resuming_takes_the_browser_or_the_whole_link(app):
    client = app.test_client()
    sitting = agree(client)
    for browser, link in ((client, "/?PROLIFIC_PID=ann"), (client, ANN + "new"), (app.test_client(), ANN)):
        assert "/" + browser.get(link).location == sitting
    for link in ("/", "/?PROLIFIC_PID=ann", "/?PROLIFIC_PID=ann&SESSION_ID=guess", "/?SESSION_ID=session1"):
        stranger = app.test_client()
        assert stranger.get(link).status_code == 200 and agree(stranger, link) != sitting


def test_a_new_session_gets_a_new_set_once_the_last_is_finished_and_then_the_code(app):
    client, sittings = app.test_client(), []
    for session in "123":
        welcome = client.get(ANN + session).text
        assert ("already finished a question" in welcome) == ("Your completion code is" in welcome) == bool(sittings)
        sittings.append(agree(client, ANN + session))
        finish(client, sittings[-1])
    assert len(set(sittings)) == 3 and "/" + client.get(ANN + "4").location == sittings[-1]
    elsewhere = app.test_client().get(ANN + "4").text
    assert "already finished this study" in elsewhere and "I agree" not in elsewhere and "sitting-" not in elsewhere
    assert "Your completion code is" in elsewhere and "app.prolific.com" in elsewhere


def test_a_picture_that_has_gone_from_the_folder_blocks_the_answer(app, study, store):
    client = app.test_client()
    first, second, *_ = offered(client.get(sitting := agree(client)).text)
    (study.folder / "pictures" / second).unlink()
    assert client.post(sitting, data={"step": 1, "picture": first}).status_code == 503
    assert store.sittings()[0].answers == {}


def test_two_people_can_share_a_browser(app):
    client = app.test_client()
    assert agree(client, "/?participant=Ann") == agree(client, "/?participant=ann") != agree(client, "/?participant=bo")


def test_no_route_lists_or_serves_the_studys_files(app, study):
    routes = {"/", "/sitting-<token>", "/about", "/about-<token>", "/pictures/<name>", "/static/<path:filename>"}
    assert {rule.rule for rule in app.url_map.iter_rules()} == routes
    client = app.test_client()
    agree(client)
    (study.folder / "pictures/notes.txt").write_text("the researcher's")
    for path in (
        "sitting-1",
        "sitting-",
        "pictures/",
        "pictures/notes.txt",
        "pictures/../study.json",
        "answers.sqlite",
    ):
        assert client.get(f"/{path}").status_code == 404


def test_only_those_from_prolific_are_sent_there(study, store, configure):
    configure(study, completion_code="DONE7")
    app = create_app(study, store)
    last = {link: finish(client := app.test_client(), agree(client, link))[-1] for link in (ANN, "/")}
    assert 'href="https://app.prolific.com/submissions/complete?cc=DONE7"' in last[ANN]
    assert "DONE7" in last["/"] and "prolific" not in last["/"]
    assert "DONE7" not in app.test_client().get(ANN.replace("ann", "bo")).text


def test_a_link_with_an_unfilled_placeholder_says_so(app):
    response = app.test_client().get("/?PROLIFIC_PID={{%25PROLIFIC_PID%25}}")
    assert response.status_code == 400 and "PROLIFIC_PID in this link is not an id" in response.text


def test_the_researchers_texts_are_shown(study, store):
    (study.folder / "consent.md").write_text("Ask **us** <script>", encoding="utf-8-sig")
    assert "<p>Ask <strong>us</strong> &lt;script&gt;</p>" in create_app(study, store).test_client().get("/").text


@pytest.mark.parametrize(
    ("consent", "contact"),
    [
        ("Terms\n\n- Age\n- Us: a@b.org\n\nEthics: c@d.org", "<p>Us: a@b.org</p><p>Ethics: c@d.org</p>"),
        ("Terms\n\nRing 123", "<p>Terms</p>\n<p>Ring 123</p>\n"),
    ],
)
def test_the_contact_is_quoted_from_the_consent(study, consent, contact):
    (study.folder / "consent.md").write_text(consent)
    assert read_texts(study.folder).contact == contact


def test_an_answer_that_cannot_be_saved_is_not_acknowledged(app, study, store):
    client = app.test_client()
    sitting = agree(client)
    form = {"step": 1, "picture": offered(client.get(sitting).text)[0]}
    other = sqlite3.connect(study.folder / "answers.sqlite", isolation_level=None)
    other.execute("CREATE TRIGGER full BEFORE INSERT ON answers BEGIN SELECT RAISE(FAIL, 'the disk is full'); END")
    assert client.post(sitting, data=form).status_code == 503
    other.execute("DROP TRIGGER full")
    other.close()
    assert client.post(sitting, data=form).status_code == 303 and len(store.sittings()[0].answers) == 1
