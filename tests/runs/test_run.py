import pandas as pd
import pytest

import regnb
from regnb import RegnbError, Settings
from regnb.method.describer import PronounsOnly
from regnb.runs import RESULTS

TABLE = pd.DataFrame({"words": [3]})
PIPELINE = {"corpus": "sample", "held_out": "", "weight": Settings.weight, "precision": "auto"}


def names(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def test_a_preset_fills_in_only_what_the_user_left(start):
    defaults = {"preset": "laptop", "speaker": "", "speaker_adapter": ""}
    assert start(defaults=defaults).settings.speaker == Settings.speaker
    assert start(defaults=defaults, preset="paper").settings.speaker == "HuggingFaceM4/idefics-80b"
    settings = start(defaults=defaults, preset="paper", speaker=Settings.speaker, speaker_rate=1e-3).settings
    assert (settings.speaker, settings.speaker_rate, settings.speaker_adapter) == (Settings.speaker, 1e-3, "train")


def test_a_notebook_with_a_model_takes_every_setting_and_others_only_their_own(start):
    assert start(defaults={"listener": ""}, length_penalty="0.5").settings.length_penalty == 0.5
    with pytest.raises(RegnbError, match="no parameter 'length_penalty'"):
        start(length_penalty=0.5)
    with pytest.raises(RegnbError, match="shots is -1"):
        start(defaults={"listener": ""}, shots=-1)


class Shouting:
    def describe(self, mentions, expressions):
        return [expression.upper() for expression in expressions]


@pytest.mark.parametrize("as_parameter", [True, False])
def test_the_users_own_describer_is_saved_in_place_of_ours(start, sample, tmp_path, as_parameter):
    given = {"describer": Shouting()} if as_parameter else {}
    run = start(defaults={"describer": Settings.describer, "describer_adapter": "auto"}, **given)
    describer = regnb.build_describer(run.settings) if as_parameter else Shouting()
    run.save("said", regnb.describe(describer, sample, regnb.human(sample))), run.save("summary", TABLE)
    for name in ("said", "summary"):
        settings = regnb.read_results(tmp_path / f"out/{name}.jsonl").attrs["settings"]
        assert settings["describer"] == "Shouting" and "describer_adapter" not in settings


def test_a_model_that_was_built_from_the_settings_leaves_them_as_they_are(start, sample, tmp_path):
    run = start(defaults={"describer": "none"})
    run.save("said", regnb.describe(regnb.build_describer(run.settings), sample, regnb.human(sample)))
    settings = regnb.read_results(tmp_path / "out/said.jsonl").attrs["settings"]
    assert (settings["describer"], settings["models"]) == ("none", {"describer": "NoDescriber"})


def test_a_recording_fills_in_what_was_left_empty_and_must_match_the_rest(start):
    defaults = PIPELINE | {"corpus": "agos", "judge": "", "speaker_adapter": "", "listener": ""}
    settings = start("pipeline", defaults, source="recorded", held_out="cars").settings
    assert (settings.judge, settings.speaker_adapter) == ("describing", "train")
    with pytest.raises(RegnbError, match="pipeline-dogs was made with judge='describing', but this run has 'bare'"):
        start("pipeline", defaults, source="recorded", judge="bare")
    with pytest.raises(RegnbError, match="beam_width=6, but this run has 3"):
        start("pipeline", defaults, source="recorded", beam_width=3)


def test_another_run_moves_the_last_one_aside_and_leaves_the_users_files(start, tmp_path):
    first = start(defaults={"seed": 0})
    first.save("first", TABLE), first.export("shared", TABLE)
    (tmp_path / "out/notes.txt").write_text("mine")
    second = start(defaults={"seed": 1})
    assert len(names(tmp_path / "out")) == 4  # until it has something to write
    second.export("shared", TABLE + 1)
    assert names(tmp_path / "out") == ["notes.txt", "shared.csv", "shared.tex"]
    assert names(tmp_path / "out-earlier-1") == ["first.jsonl", "shared.csv", "shared.tex"]


def test_the_same_run_replaces_its_files_unless_they_were_edited(start, tmp_path):
    start().export("table", TABLE), start().export("table", TABLE)
    assert names(tmp_path) == ["out"]
    (tmp_path / "out/table.csv").write_text("my notes")
    start().export("table", TABLE)
    assert (tmp_path / "out-earlier-1/table.csv").read_text() == "my notes"


def test_a_released_runs_tables_are_moved_aside_too(start, tmp_path):
    regnb.write_results(TABLE, tmp_path / "out/old.jsonl", settings={"source": "live"})
    regnb.write_results(TABLE, tmp_path / "out/mine.jsonl")
    start().save("new", TABLE)
    assert (names(tmp_path / "out"), names(tmp_path / "out-earlier-1")) == (["mine.jsonl", "new.jsonl"], ["old.jsonl"])


def test_a_recorded_table_keeps_the_settings_that_made_it(start, tmp_path):
    run = start("pipeline", PIPELINE, source="recorded", weight=0, precision="nf4")
    run.save("choices", regnb.select(run.table("candidates", pytest.fail), 0))
    recorded, derived = (regnb.read_results(tmp_path / f"out/{name}.jsonl") for name in ("candidates", "choices"))
    assert recorded.attrs["settings"]["weight"] == Settings.weight
    assert [derived.attrs["settings"][name] for name in ("weight", "precision")] == [0, "auto"]
    with pytest.raises(RegnbError, match="No run was recorded with weight=0"):
        run.recorded("choices")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"listener": "other/model"}, "was made with listener='google/siglip-base-patch16-224'"),
        ({"corpus": "sample"}, "was made with corpus='agos'"),
        ({"held_out": "dogs,cars"}, "hold nothing of the set 'cars'"),
    ],
)
def test_results_must_come_from_the_same_models_and_sets(start, parameters, message):
    with pytest.raises(RegnbError, match=message):
        start(defaults={"results": str(RESULTS / "pipeline-dogs")} | parameters).earlier("choices")


def test_results_are_cut_to_the_held_out_sets(start):
    folders = f"{RESULTS / 'pipeline-dogs'},{RESULTS / 'pipeline-cars'}"
    assert set(start(defaults={"results": folders, "held_out": "cars"}).earlier("choices")["set"]) == {"cars"}


def test_the_fast_preset_reaches_the_describer_and_has_no_recorded_run(start):
    assert isinstance(
        regnb.build_describer(start(defaults={"preset": "fast", "describer": "none"}).settings), PronounsOnly
    )
    with pytest.raises(RegnbError, match="this run has 'pronouns'"):
        start("pipeline", PIPELINE | {"preset": "fast"}, source="recorded")


def test_a_notebook_is_refused_at_once_if_its_output_is_a_file(start, tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(regnb.RegnbError, match="out is not a folder"):
        start()


def test_a_notebook_keeps_other_results_of_the_same_parameters(start, tmp_path):
    start().export("table", pd.DataFrame({"found": [1]}))
    again = start()
    again.export("table", pd.DataFrame({"found": [2]})), again.export("table", pd.DataFrame({"found": [3]}))
    assert [pd.read_csv(path)["found"][0] for path in sorted(tmp_path.glob("*/table.csv"))] == [3, 1]
