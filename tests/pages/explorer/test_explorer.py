import numpy as np
import pandas as pd
import pytest

import regnb
from regnb.pages.explorer.cards import typed_mention


@pytest.fixture
def candidates(sample):
    """Random logits, with a tie between the first two candidates and an empty fourth."""
    chance, rows = np.random.default_rng(0), []
    for number, mention in enumerate(sample.targets):
        logits = chance.normal(0, 2, (6, len(mention.context)))
        logits[1] = logits[0]
        said = ["it", "the first", "the second", "", "that one", "it" if number % 2 else "the greedy one"]
        rows += [
            {"mention": mention.id, "decoding": "beam" if place < 5 else "greedy", "rank": place % 5 + 1}
            | {"expression": words, "description": words and f"about {words}", "logprob": -1.0 - place}
            | {"logits": logits[place].tolist(), "target": mention.context.index(mention.target)}
            for place, words in enumerate(said)
        ]
    return pd.DataFrame(rows)


@pytest.fixture
def show(page, tmp_path):
    def show(explorer):
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        explorer.save(tmp_path / "explorer.html")
        page.goto((tmp_path / "explorer.html").as_uri())
        assert len([address for address in requests if not address.startswith("data:")]) == 1

    return show


def walk(page):
    """The highlighted expression at each mention that passes the filters."""
    return page.evaluate("""() => {
        const form = document.forms[0], seen = {};
        for (let left = +form.place.value.split(" of ")[1]; left; left--, form.next.click())
            seen[document.querySelector(".rx-chat .rx-note").innerText.match(/\\S+:\\d+/)[0]] =
                document.querySelector("mark").innerText;
        return seen;
    }""")


def said(choices, system):
    return choices[choices["system"] == system].set_index("mention")["expression"].to_dict()


def test_a_selection_displays_itself_without_scripts(page, candidates, sample):
    mention = sample.targets[3]
    html = regnb.Selection(candidates, mention)._repr_html_()
    page.set_content(html)
    ranked = regnb.select(candidates).query("mention == @mention.id and system == 'rerank'").iloc[0]
    assert "<script" not in html
    assert page.locator(".rx-chat p").nth(-2).inner_text() == f"B: hmm, I prefer {ranked['expression']}"
    assert page.locator(".rx-target").inner_text().split() == ["target", "house2"]
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
    scores = page.locator(".rx-chosen .rx-number").all_inner_texts()
    assert scores == [f"{ranked[name]:.2f}" for name in ("tim", "itm", "pooled")]


def test_the_slider_chooses_as_the_library_does(page, show, candidates, sample):
    show(regnb.Explorer(candidates, sample))
    assert walk(page) == said(regnb.select(candidates), "rerank")
    seen = []
    for weight in ("0", "0.3", "1"):
        page.get_by_label("Weight of TIM").fill(weight)
        seen.append(walk(page))
        assert seen[-1] == said(regnb.select(candidates, float(weight)), "rerank")
    assert seen[0] != seen[-1]


def test_the_filters(page, show, candidates, sample):
    candidates = candidates.query("mention != 'made-up-1:2:1' or rank == 1")  # where every system says "it"
    choices = regnb.select(candidates)
    wrong = choices[[np.argmax(row.logits) != row.target for row in choices.itertuples()]]
    bare = choices[choices["expression"].isin(["it", "that one"])]
    show(regnb.Explorer(candidates, "sample"))
    for system in ("greedy", "rerank"):
        page.get_by_label("System", exact=False).first.select_option(system)
        assert (
            page.locator("[name=tally]").inner_text()
            == f"The listener finds {13 - len(said(wrong, system))} of 13 targets."
        )
        for label, expected in {"Errors": wrong, "Pronouns": bare}.items():
            page.get_by_label(label).check()
            assert walk(page) == said(expected, system) and 0 < len(walk(page)) < 13
            page.get_by_label(label).uncheck()
    for other in ("top-1", "max-disc"):
        page.get_by_label("Disagrees with").select_option(other)
        different = dict(said(choices, "rerank").items() - said(choices, other).items())
        assert walk(page) == different and 0 < len(different) < 12


def test_a_mention_that_the_weight_puts_right_stays_in_view_but_is_no_error(page, show, sample):
    mention = sample.targets[0]
    target, rival = (np.eye(len(mention.context))[mention.context.index(mention.target) - n] for n in (0, 1))
    rows = {"expression": ["the vague one", "the clear one"], "logits": [9 * target + 10 * rival, 3 * target]}
    table = pd.DataFrame(rows).assign(mention=mention.id, decoding="beam", rank=[1, 2], logprob=[-1, -2])
    show(regnb.Explorer(table.assign(description="it", target=int(target.argmax())), sample, weight=0))
    page.get_by_label("Errors").check()
    assert page.locator("[name=place]").inner_text() == "1 of 1"
    page.get_by_label("Weight of TIM").fill("1")
    assert page.locator("mark").inner_text() == "the clear one"
    assert page.locator("[name=place]").inner_text() == "This one no longer passes the filters"


def test_stepping_by_keyboard_and_an_empty_filter(page, show, sample, tmp_path):
    table = regnb.human(sample.targets).assign(expression="the one on the left")
    regnb.write_results(table, tmp_path / "choices.jsonl")
    show(regnb.Explorer(tmp_path / "choices.jsonl", "sample"))
    assert page.get_by_label("Weight of TIM").is_hidden() and page.get_by_label("Errors").is_hidden()
    for key, place in [("Tab", 1), ("Enter", 12), ("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1)]:
        page.keyboard.press(key)
        assert page.locator("[name=place]").inner_text() == f"{place} of 12"
    page.get_by_label("Pronouns").check()
    page.get_by_role("button", name="Next").click()
    assert page.locator(".rx-card").inner_text() == "No mention passes these filters."


def test_text_stays_text(page, show, hostile):
    attack = "</script></select><img src=x onerror=document.title='ran'>"
    table = regnb.human(hostile.targets).assign(system=attack, description=attack)
    show(regnb.Explorer(table, hostile))
    page.get_by_role("button", name="Next").click()
    lines = [line.partition(": ")[2] for line in page.locator(".rx-chat p").all_inner_texts()]
    assert lines[:2] == [message.text for message in hostile.dialogues[0].messages]
    assert page.locator("td").all_inner_texts() == [f"=HYPERLINK(1)\n{attack}", attack]
    assert page.locator("img").count() == 2 and page.title() != "ran"


def test_two_on_a_page_are_independent(page, candidates, sample):
    page.set_content(regnb.Explorer(candidates, sample)._repr_html_() * 2)
    page.get_by_role("button", name="Next").last.click()
    assert page.locator("[name=place]").all_inner_texts() == ["1 of 13", "2 of 13"]


def test_the_authors_output_with_pictures_missing(page, show, agos, released, tmp_path):
    choices = regnb.read_output(released / "output_ft_greedy.jsonl", agos)
    (tmp_path / "none").mkdir()
    show(regnb.Explorer(choices, "agos", tmp_path / "none"))
    assert page.locator("[name=place]").inner_text() == "1 of 1305" and page.locator(".rx-absent").count() == 9


def test_of_many_pictures_the_target_and_the_listeners_pick_are_shown(write_corpus):
    [mention] = regnb.load_corpus(
        write_corpus("dialogue,speaker,text\n1,A,[](p38)", [f"p{n:02}" for n in range(40)])
    ).targets
    row = {"mention": mention.id, "system": "ours", "expression": "it", "description": "it", "logits": list(range(40))}
    html = regnb.Selection(pd.DataFrame([row]), mention)._repr_html_()
    assert html.count("<img") == 20 and 'alt="Picture p38"' in html and 'alt="Picture p39"' in html


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="logits"), "no column 'logits'"),
        (lambda table: table.assign(mention="nowhere:1:1"), "not among the mentions"),
        (lambda table: table.assign(logits=[[0.0] * 9] * len(table)), "scores 9 pictures"),
        (lambda table: table[:0], "has 0 mentions"),
        (lambda table: pd.DataFrame({"mention": range(3001)}), "1 to 3000"),
    ],
)
def test_bad_tables(candidates, sample, change, message):
    with pytest.raises(regnb.RegnbError, match=message):
        regnb.Explorer(change(candidates), sample)


def test_a_typed_dialogue():
    mention = typed_mention("\n Ann: at 10:30 [a](b)\n\nBo : take \n", "boat2", ["boat1"])
    assert mention.transcript() == "A: at 10:30 [a](b)\nB: take"
    assert [picture.id for picture in mention.context] == ["boat1", "boat2"] and mention.target.id == "boat2"


@pytest.mark.parametrize(
    ("dialogue", "target", "message"),
    [("hello", "boat1", "speaker's name"), (" ", "boat1", "is empty"), ("A:", "ship", "no picture 'ship'")],
)
def test_a_mistyped_dialogue(dialogue, target, message):
    with pytest.raises(regnb.RegnbError, match=message):
        typed_mention(dialogue, target)


def test_trying_it_with_ones_own_words_and_pictures(execute, write_corpus, tiny_describer, tiny_listener):
    write_corpus("")
    typed = {"dialogue": "Ann: $x^$ <b>\nBo: take", "expressions": "it | $y^$", "target": "dog4", "in_play": ""}
    models = {"describer": tiny_describer, "listener": tiny_listener}
    heard = regnb.read_results(execute("try-it", pictures="pictures", **typed, **models) / "heard.jsonl")
    assert list(heard["expression"]) == ["it", "$y^$"] and list(heard["target"]) == [1, 1]
