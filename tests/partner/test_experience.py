import random
import shutil

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import regnb
from regnb.cli import main
from regnb.corpus import SAMPLE
from regnb.partner import hear_corpus
from regnb.partner.english import content
from regnb.partner.memory.experience import Experience
from regnb.partner.saying.choice import table

HEADER = "dialogue,speaker,text,pick,director,matcher,regnb game\n"


@pytest.fixture
def earlier(tmp_path):
    """Writes saved games from rows of (words, target, pick, director, matcher), so many to a game."""

    def write(rows, each=1):
        lines = [
            f"g{n // each},A,[{words}]({target}),{','.join(rest)},1" for n, (words, target, *rest) in enumerate(rows)
        ]
        (tmp_path / "games.csv").write_text(HEADER + "\n".join(lines))
        return tmp_path / "games.csv"

    return write


def by_people(*names):
    return [(words, target, target, "person", "partner") for words, target in names]


NICKNAMES = by_people(*[("the grandmother", "boat1"), ("the professor", "house1"), ("the tourist", "house2")] * 6)


def test_it_hears_what_earlier_people_meant_but_its_own_names_come_first(drawings, earlier):
    partner = regnb.Partner(drawings, view="shared", experience=earlier(NICKNAMES))
    assert [partner.hear(name)[0].pictures for name in ("the grandmother", "the professor")] == [
        ("boat1",),
        ("house1",),
    ]
    partner.outcome("boat4", "house1")
    assert partner.hear("the professor")[0].pictures == ("boat4",)


def test_pictures_are_matched_by_content_and_others_do_no_harm(drawings, earlier, tmp_path):
    saved = earlier(NICKNAMES, 3)
    (tmp_path / "pictures").mkdir()
    for name, other in [("boat1", "boat4"), ("house1", "balloon1"), ("house2", "balloon2")]:
        shutil.copy(drawings["boat4"].with_stem(other), tmp_path / "pictures" / f"{name}.png")
    assert regnb.Partner(drawings, view="shared", experience=saved).hear("the grandmother")[0].pictures == ("boat4",)
    [knowing], [new] = (regnb.Partner(drawings, experience=own).hear("the grandmother") for own in (saved, None))
    assert knowing.chances["boat4"] > 2 * new.chances["boat4"] and knowing.chances["boat1"] < new.chances["boat1"]
    rest = {name: path for name, path in drawings.items() if name != "boat4"}
    assert regnb.Partner(rest, experience=saved).hear("the grandmother") == regnb.Partner(rest).hear("the grandmother")


BASKETRY = """wicker handle rim lid weave tall squat oval round square flared narrow wide braided twisted loose tight
    striped banded pale dark golden glossy rough knotted looped hinged tapered shallow deep bamboo straw cane reed
    diamond spiral"""


def test_among_look_alikes_it_keeps_up_with_tf_idf_over_the_earlier_games(earlier):
    """The descriptions are long and share most of their words, and a look at the pictures tells nothing."""
    chooser, pictures = random.Random(0), sorted(SAMPLE.parent.glob("pictures/*.png"))
    ids = [path.stem for path in pictures]
    traits = {name: chooser.sample(BASKETRY.split(), 8) for name in ids}

    def describe(name):
        words = chooser.sample(traits[name], 5) + chooser.sample(BASKETRY.split(), 9)
        return "the basket with " + " ".join(chooser.sample(words, len(words)))

    said = [(describe(name), name) for _ in range(24) for name in ids]
    experience, tf_idf = Experience.load(earlier(by_people(*said), len(ids))), TfidfVectorizer()
    profiles = tf_idf.fit_transform([" ".join(words for words, meant in said if meant == name) for name in ids])
    ours = baseline = 0
    for _ in range(2):
        details = {name: [f"the {name[:-1]}"] for name in ids}
        partner = regnb.Partner(pictures, view="shared", descriptions=details, experience=experience)
        for name in chooser.sample(ids, len(ids)):
            partner.reply(words := describe(name))
            ours += (picked := max(ids, key=partner.chances.get)) == name
            baseline += ids[(profiles @ tf_idf.transform([words]).T).argmax()] == name
            partner.outcome(name, picked)
    assert baseline > len(ids) and ours >= 0.9 * baseline


def test_a_denial_in_earlier_games_counts_for_the_picture_that_it_was_said_of(earlier):
    experience = Experience.load(
        earlier(by_people(*[("a basket without a lid", "a"), ("a basket with a lid", "b")] * 2), 2)
    )
    for words, meant in [("not lid", 1), ("lid", 2)]:
        found = experience.cues(frozenset([words]), [regnb.Picture("a"), regnb.Picture("b")])
        assert {values.argmax() for values in found.values()} == {meant}


def test_it_says_only_what_several_games_or_its_own_look_bear_out(drawings, details, earlier):
    def offered(rows):
        partner = regnb.Partner(drawings, descriptions=details, experience=earlier(rows))
        partner.show(drawings)
        slot = partner._conversation.slot(partner._pictures["boat4"], "")
        return " ".join(row.choice.expression for row in table(slot))

    rude, usual = ("the stupid black boat", "boat4"), ("the spooky black boat", "boat4")
    said = offered(by_people(rude, usual, usual))
    assert "spooky" in said and "stupid" not in said


def test_it_drops_words_that_people_missed(drawings, details, earlier):
    words = regnb.Partner(drawings, descriptions=details).say("boat4")
    missed = earlier([(words, "boat4", "boat1", "partner", "person")])
    assert regnb.Partner(drawings, descriptions=details, experience=missed).say("boat4") != words


def test_a_programs_words_count_only_where_a_person_found_them(earlier):
    rows = [("alpha", "a", "a", "partner", "person"), ("beta", "a", "b", "partner", "person")]
    rows += [("gamma", "a", "a", "partner", "following"), ("delta", "a", "b", "person", "partner")]
    assert set(Experience.load(earlier(rows)).of(regnb.Picture("a")).counts) == content("alpha delta")


def test_compare_refuses_dialogues_that_are_in_the_experience(sample):
    with pytest.raises(regnb.RegnbError, match="is in the experience"):
        regnb.evaluate(["partner"], sample, "none", experience=sample.path)


def test_training_on_a_users_corpus(drawings, tmp_path, sample):
    assert main(["train", "partner", "sample", "--held-out", "balloons", "--output", str(tmp_path / "mine")]) == 0
    mine, shipped = (regnb.Partner(drawings, weights=own).hear("the boat")[0] for own in (tmp_path / "mine", None))
    assert mine.chance != shipped.chance and mine.pictures[0].startswith("boat")
    with pytest.raises(regnb.RegnbError, match="trained on dialogues of boats, houses"):
        hear_corpus(sample, weights=tmp_path / "mine")
    assert main(["train", "partner", "sample", "--output", str(tmp_path / "mine")]) == 1
