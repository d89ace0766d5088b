import json

import pandas as pd
import pytest
from PIL import Image

import regnb
from regnb.cli import main
from regnb.pages.visits import read_texts
from regnb.study import Study, build_study


def pick(study, system, dialogue=None):
    return next(q for q in study.plan.questionnaires if q.system == system and dialogue in (None, q.dialogue))


def shown(questionnaire):
    """The text of each question, with the highlight in brackets."""
    return [
        "/".join(line.text for line in [*questionnaire.lines[: step.earlier], step.opening]) + f"[{step.expression}]"
        for step in questionnaire.steps
        if not step.check
    ]


@pytest.fixture
def build(write_corpus, tmp_path):
    """A study of one dialogue, in which a system says S1, S2 and so on."""

    def build(*messages, **options):
        corpus = regnb.load_corpus(write_corpus("\n".join(["dialogue,speaker,text", *(f"1,A,{m}" for m in messages)])))
        said = [(m.id, "ours", f"S{n}") for n, m in enumerate(corpus.targets, start=1)]
        return build_study(
            pd.DataFrame(said, columns=["mention", "system", "expression"]), corpus, tmp_path / "s", **options
        )

    return build


def test_a_questionnaire_for_each_dialogue_and_source(study):
    questions = study.overview().pivot(index="dialogue", columns="system", values="questions")
    assert questions.to_dict("list") == {"greedy": [6, 4, 3], "human": [6, 3, 3], "rerank": [6, 4, 3]}


def test_a_question_offers_the_pictures_in_play(study, sample):
    steps = {step.mention: step for q in study.plan.questionnaires for step in q.steps}
    for mention in sample.targets:
        step = steps[mention.id]
        assert {study.plan.pictures[name] for name in step.pictures} == {picture.id for picture in mention.context}
        assert study.plan.pictures[step.target] == mention.target.id


def test_earlier_mentions_keep_the_sources_words_and_nothing_follows_the_highlight(build):
    study = build("take [a](dog3) or [b](dog4) now", "[both](dog3|dog4) or [](dog3)?", "no [c](dog4)!")
    assert shown(pick(study, "ours")) == [
        "take [S1]",
        "take S1 or [S2]",
        "take S1 or S2 now/both or [S3]",
        "take S1 or S2 now/both or S3?/no [S4]",
    ]
    assert shown(pick(study, "human")) == ["take [a]", "take a or [b]", "take a or b now/both or …?/no [c]"]


def test_earlier_mentions_can_show_the_players_words(build):
    study = build("take [a](dog3) or [](dog4) now", "no [c](dog4)!", history="players")
    assert shown(pick(study, "ours")) == ["take [S1]", "take a or [S2]", "take a or … now/no [S3]"]


def test_a_mention_inside_an_asked_one_is_not_asked(build):
    study = build("[the dog by [its](dog3) pup](dog4) and [[this](dog3) and that](dog3|dog4)")
    assert shown(pick(study, "ours")) == ["[S1]", "S1 and [S3]"]
    assert shown(pick(study, "human")) == ["[the dog by its pup]", "the dog by its pup and [this]"]


def test_a_corpus_without_expressions_has_no_human_source(build):
    assert list(build("take [](dog3)").overview()["system"]) == ["ours"]


def test_a_check_follows_every_25_questions_and_time_is_estimated(build):
    study = build(*["one two three [it](dog3)"] * 75)
    steps = pick(study, "ours").steps
    assert [number for number, step in enumerate(steps, start=1) if step.check] == [26, 52, 78]
    assert all(step.expression == f"picture {step.pictures.index(step.target) + 1}" for step in steps if step.check)
    assert list(study.overview()["minutes"]) == [14, 14]  # 2 + 300 words / 200 + 78 steps * 8 / 60


def test_pictures_lose_their_names_and_metadata(write_corpus, tmp_path):
    path = write_corpus("dialogue,speaker,text\n1,A,[it](husky)", ids=["other"])
    exif = Image.Exif()
    exif[0x010E] = "a husky"
    Image.new("RGB", (2000, 1000)).save(tmp_path / "pictures/husky.jpg", exif=exif, comment="a husky")
    corpus = regnb.load_corpus(path)
    folders = [build_study(regnb.human(corpus.targets), corpus, tmp_path / name).folder for name in "ab"]
    files = [file for folder in folders for file in (folder / "pictures").iterdir()]
    assert len({file.name for file in files}) == 4
    assert not any(b"husky" in file.name.encode() + file.read_bytes() for file in files)
    assert max(Image.open(file).size for file in files) == (512, 256)


def test_the_command_joins_named_files(choices, tmp_path, capsys):
    regnb.write_results(choices, both := tmp_path / "rate=1.jsonl")
    regnb.write_results(choices.query("system == 'rerank'"), one := tmp_path / "one.jsonl")
    command = ["study", "build", "--corpus", "sample", "--output", str(tmp_path / "study"), "--json"]
    assert main([*command, str(both), str(one)]) == 1
    assert "NAME=FILE" in capsys.readouterr().err and not (tmp_path / "study").exists()
    assert main([*command, f"old={both}", f"new={one}", "--systems", "old:rerank, new,human"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["sources"], report["questionnaires"], report["questions"]) == ("old:rerank,new,human", 9, 38)


def test_the_papers_study(agos, released, tmp_path):
    files = [f"greedy={released}/output_ft_greedy.jsonl", f"rerank={released}/output_ft_beam_search_rerank.jsonl"]
    if not any(dialogue.pictured for dialogue in agos.dialogues):
        pytest.skip("no image set could be downloaded whole")
    assert main(["study", "build", *files, "--output", str(tmp_path / "study")]) == 0
    study = Study(tmp_path / "study")
    assert len(study.questionnaires) == 3 * sum(dialogue.pictured for dialogue in agos.dialogues)
    for questionnaire in study.plan.questionnaires:
        pages = [page.rsplit("[", 1) for page in shown(questionnaire)]
        texts = [before + highlight[:-1] for before, highlight in pages]
        assert all(later.startswith(earlier) for earlier, later in zip(texts, texts[1:], strict=False))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"systems": ["gredy"]}, "no expressions from 'gredy'. The sources are greedy, rerank, human"),
        ({"history": "mine"}, "'source' or 'players'"),
        ({"check_every": 0}, "at least 1"),
    ],
)
def test_bad_options(choices, sample, tmp_path, options, message):
    with pytest.raises(regnb.RegnbError, match=message):
        build_study(choices, sample, tmp_path / "study", **options)


def test_too_many_pictures_in_play(write_corpus, tmp_path):
    corpus = regnb.load_corpus(write_corpus("dialogue,speaker,text\n1,A,[it](0)", ids=range(51)))
    with pytest.raises(regnb.RegnbError, match="51 pictures in play"):
        build_study(regnb.human(corpus.targets), corpus, tmp_path / "study")


def test_a_study_is_never_built_over(study, choices, sample):
    with pytest.raises(regnb.RegnbError, match="not an empty folder"):
        build_study(choices, sample, study.folder)
    assert Study(study.folder).plan == study.plan


def test_settings_stay_as_typed(study, configure):
    configure(study, completion_code="0123", title="no", completion_url="https://example.org/é?c={code}")
    settings = read_texts(study.folder).settings
    assert (settings.title, settings.way_back(prolific=False)) == ("no", "https://example.org/%C3%A9?c=0123")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"title": "Dogs: a study"}, "quotation marks"),
        ({"title": "Dogs\ncolour: red"}, "colour: Extra inputs"),
        ({"completion_url": "javascript:alert(1)"}, "completion_url"),
        ({"abandoned_after_minutes": "soon"}, "abandoned_after_minutes"),
    ],
)
def test_bad_settings(study, configure, setting, message):
    configure(study, **setting)
    with pytest.raises(regnb.RegnbError, match=message):
        read_texts(study.folder)
