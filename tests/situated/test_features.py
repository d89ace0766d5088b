from dataclasses import replace

import pandas as pd
import pytest

from regnb.situated import HISTORY, SPACE, load_log, tabulate


def test_history_counts_both_speakers_and_sets(made_up):
    row = made_up.set_index("mention").loc["1:4"]
    assert row[list(HISTORY)].to_dict() == {
        **{"count": 3, "chain_count": 3, "seconds": 3, "chain_seconds": 3, "words": 4, "chain_words": 4},
        **{"prev_det": "that", "prev_head": "one", "prev_mod": "no", "prev_speaker": "other", "prev_kind": "single"},
        **{"prev2_det": "the", "prev2_head": "noun", "prev2_mod": "yes", "category": "button", "first_locate": "no"},
    }
    assert made_up.set_index("mention").loc["1:2", "prev_kind"] == "set"


def test_only_the_givers_phrases_are_listed_and_each_exclusion_is_counted(made_up):
    assert made_up["excluded"].value_counts().to_dict() == {"": 20, "set": 1, "vague": 1, "abandoned": 1, "empty": 1}
    assert "1:3" not in set(made_up["mention"])


def test_a_rare_value_drops_its_targets():
    table = tabulate(load_log("sample"), min_count=2)
    assert list(table.loc[table["excluded"] == "rare", "text"]) == ["a button behind you"]


STAYS, RETURNS = "1,0,0,0,90,hall", "1,0,0,0,90,hall\n1,5,0,9,90,store\n1,9,0,0,90,hall"


@pytest.mark.parametrize(
    "poses, time, gap, chain_count",
    [(STAYS, 99, 25, 1), (RETURNS, 26, 25, 1), (RETURNS, 26.5, 25, 0), (RETURNS, 12, 10, 0)],
)
def test_a_chain_restarts_after_leaving_the_room_and_a_pause(write_log, poses, time, gap, chain_count):
    log = write_log(f"1,1,giver,the button,b1\n1,{time},giver,it,b1", poses)
    row = tabulate(log, chain_gap=gap, min_count=1).iloc[1]
    assert (row["count"], row["seconds"], row["chain_count"]) == (1, time - 1, chain_count)
    assert pd.isna(row["chain_seconds"]) == (chain_count == 0)


@pytest.mark.parametrize(
    "first, first_locate",
    [
        ("giver,a button,b1", "yes"),
        ("giver,a button,b1,,6", "yes"),
        ("giver,a button,b1,,4", "no"),
        ("follower,this,b1", "no"),
    ],
)
def test_first_locate_holds_until_the_follower_has_shown_that_they_found_it(write_log, first, first_locate):
    table = tabulate(write_log(f"1,1,{first}\n1,5,giver,it,b1"), min_count=1)
    assert table["first_locate"].iloc[-1] == first_locate


def test_objects_appear_move_and_go(write_log):
    objects = "b1,button,0,5,2\nb1,button,0,5,3\nb1,button,0,7,6\nb1,,,,8,yes"
    table = tabulate(write_log("\n".join(f"1,{t},giver,it,b1" for t in (1, 4, 7, 9)), objects=objects), min_count=1)
    assert list(table["excluded"]) == ["absent", "", "", "absent"]
    assert table[["distance", "age"]].iloc[1:3].to_numpy().tolist() == [[5, 2], [7, 1]]


def test_no_feature_reads_the_phrase_or_looks_ahead(made_up):
    log, features = load_log("sample"), [*HISTORY, *SPACE, "age"]
    rows = []
    for episode in log.episodes:
        for n, now in enumerate(episode.references):
            past = [
                replace(r, found=r.found if r.found and r.found <= now.time else None) for r in episode.references[:n]
            ]
            cut = replace(
                episode,
                references=(*past, replace(now, text="", found=None)),
                poses=tuple(pose for pose in episode.poses if pose[0] <= now.time),
                changes=tuple(change for change in episode.changes if change.time <= now.time),
            )
            rows += [tabulate(replace(log, episodes=(cut,))).iloc[-1].to_dict()] if now.role == "giver" else []
    pd.testing.assert_frame_equal(pd.DataFrame(rows)[features], made_up[features], check_dtype=False)


def test_agos_has_its_scored_mentions_and_no_space(agos):
    table = tabulate(load_log("agos"))
    single = table[table["excluded"].isin(["", "empty", "rare"])]
    assert set(single["mention"]) == {mention.id for mention in agos.targets}
    assert table[list(SPACE)].isna().all(axis=None) and single["seconds"].min() == 0
    assert (single["chain_count"] < single["count"]).any() and set(single["prev_speaker"]) == {"same", "other", "-"}
