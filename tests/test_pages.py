"""What the README and the book's prose say, against the recorded results. Nothing here needs the built book."""

import runpy
from pathlib import Path

import pandas as pd

import regnb
from regnb.corpus import form
from regnb.runs import RESULTS

ROOT = Path(__file__).parents[1]


def table_rows(page):
    return [line for line in page.splitlines() if line.startswith("| ")]


def recorded(*names):
    return pd.concat([regnb.read_results(RESULTS / f"{name}.jsonl") for name in names], ignore_index=True)


def test_the_readme_and_the_front_page_show_the_recorded_results():
    with_tables = runpy.run_path(str(ROOT / "book/headline.py"))["with_tables"]
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert readme == with_tables(readme), "the README is stale: run `python book/headline.py`"
    front_page = with_tables((ROOT / "book/intro.md").read_text(encoding="utf-8"))
    results = table_rows(front_page.partition("## How well")[2])
    assert len(results) > 10 and results == table_rows(readme.partition("## Limits")[0])


def test_the_data_chapters_answers_hold():
    targets = recorded("data/targets")
    ones = (targets["form"] == "one-anaphor").groupby(targets["set"]).mean()
    assert round(ones["pastries"] / ones["dogs"]) == 2
    judged = regnb.comparison(recorded("photobook/judged"))
    assert (
        judged["judge_accuracy"]["human"] < judged["judge_accuracy"]["ReRef"] < judged["judge_accuracy_high"]["human"]
    )


def test_the_describer_helps_far_more_with_pronouns():
    found = recorded("describer/ours", "describer/baselines").pivot_table("accuracy", "system", "pronouns")
    gain = found.loc["ours"] - found.loc["bare mention"]
    assert gain[1] > gain[0] + 0.2


def test_few_shot_prompts_give_sentences_and_only_two_shots_give_pronouns():
    said = recorded("in-context/choices").set_index("system")["expression"]
    assert said.str.contains(".", regex=False).groupby("system").mean().min() > 0.5
    assert set(said[said.map(form) == "pronoun"].index) == {"2-shot"}


def test_greedy_never_says_it_top_1_mostly_does_and_rerank_needs_its_describer_for_that():
    pronouns = recorded("pipeline-dogs/choices", "pipeline-cars/choices").groupby("system")["pronouns"].mean()
    assert pronouns["greedy"] == 0 and pronouns["top-1"] > 0.5
    ablated = recorded("ablations/summary").set_index("system")["pronouns"]
    assert ablated["no describer"] < 0.05 < ablated["unchanged"]


def test_the_speed_chapter_compares_one_speaker_and_generating_is_most_of_what_is_left():
    tables = [regnb.read_results(RESULTS / f"fast/{name}.jsonl") for name in ("default", "summary")]
    assert len({table.attrs["settings"]["speaker"] for table in tables}) == 1
    fast = recorded("speed-fast/speed").set_index("stage").loc["pipeline-fast"]
    assert fast["generate_seconds"] > (fast["seconds"] - fast["describe_seconds"]) / 2


def test_the_trees_match_fewer_than_half_of_the_frames():
    assert recorded("situated/summary")["exact"].max() < 0.5
