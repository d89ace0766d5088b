import io
import re

import pandas as pd
import pytest

from regnb import RegnbError
from regnb.situated import load_log, tabulate

NAMES = ("mentions", "poses", "objects")


def edit(folder, name, old, new):
    path = folder / f"{name}.csv"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1), encoding="utf-8")


def german(text):
    return re.sub(r"(\d)\.(\d)", r"\1,\2", text.replace(",", ";"))


def upside_down(text):
    header, *rows = text.splitlines()
    return "\n".join([header, *reversed(rows)])


@pytest.mark.parametrize(
    "change",
    [
        german,
        upside_down,
        lambda text: text.replace(",", "\t").replace("\n", "\r\n"),
        lambda text: "\ufeffOur study, spring\n\n" + text.replace("\n", "\n,,\n"),
        lambda text: text.replace("giver", "DG").replace("follower", "Follower").replace("time,", " Time,"),
        lambda text: text.replace("hall", "Hall", 2).replace("b3,button", "b3,Button").replace(",-45", ",−45°"),
        lambda text: text.replace("1,72,", "1,0:01:12,").replace("1,70,", "1,00:01:10.0,"),
        lambda text: pd.read_csv(io.StringIO(text)).to_csv(index=False),  # a column with gaps gets 1.0
        lambda text: text.replace("\n3,", f"\n{text.splitlines()[0]}\n3,", 1),
    ],
)
def test_a_log_as_people_save_it(log_folder, made_up, change):
    for path in log_folder.iterdir():
        path.write_bytes(change(path.read_text()).encode())
    table = tabulate(load_log(log_folder), min_count=1).sort_values("dialogue", kind="stable", ignore_index=True)
    pd.testing.assert_frame_equal(table, made_up)


def test_one_workbook_with_three_sheets(log_folder, made_up):
    with pd.ExcelWriter(log_folder / "study.xlsx") as book:
        for number, name in enumerate(reversed(NAMES)):
            pd.read_csv(log_folder / f"{name}.csv").to_excel(book, sheet_name=f"Sheet{number}", index=False)
    pd.testing.assert_frame_equal(tabulate(load_log(log_folder / "study.xlsx"), min_count=1), made_up)


@pytest.mark.parametrize(
    "name, old, new, message",
    [
        ("poses", "2,0,5,4,90,hall\n", "", "mentions.csv, row 12: dialogue '2' has no pose at or before time 3"),
        ("mentions", "3,2,giver", "4,2,giver", "mentions.csv, row 21: dialogue '4' has no pose"),
        ("poses", "1,14,6,7,90", "1,14,6,7,", "poses.csv, row 4: the heading cell is empty"),
        ("poses", "1,14,6,7,90,hall", "1,14,6,7,90,", "poses.csv, row 4: the room cell is empty"),
        ("mentions", "it,b3", "it,B3", "mentions.csv, row 5: dialogue '1' has no object 'B3'; the nearest is 'b3'"),
        ("objects", "store,,\nc1", "store,1,\nc1", "mentions.csv, row 19: dialogue '2' has no object 'c3'"),
        ("mentions", "it,b3", "it,", "row 5: name one object"),
        ("mentions", "15,giver", "15,guide", "row 5: role is 'guide'; write one of giver, follower"),
        ("mentions", ",vague", ",unclear", "row 18: kind is 'unclear'"),
        ("mentions", "b3,,11", "b3,,5", "row 3: found is 5, before the mention's time 6"),
        ("mentions", "1,72,", "1,1:12,", "row 11: time is '1:12', which is not a number of seconds or hours:minutes"),
        ("mentions", "1,72,", "1,01/02/2024 10:00,", "row 11: time is '01/02/2024 10:00', which is not"),
        ("mentions", "1,72,", '1,"1,072",', "row 11: time is '1,072', whose comma may mark decimals or thousands"),
        ("poses", "1,14,6,", '1,14,"6,5",', "row 3: x is '5.5', but other numbers have a decimal comma"),
        ("objects", "b2,button,4", "b2,button,nan", "objects.csv, row 3: x is 'nan', which is not a number"),
        ("mentions", "it,b3", "very " * 101 + ",b3", "row 5: the phrase is longer than the limit of 500"),
        ("mentions", ",3,1\n", ",3,2\n", "row 2: the log has format version 2"),
        ("poses", "room", "rooms", "poses.csv, row 1: is the column 'rooms' meant to be 'room'"),
        ("objects", "b2,button", "b1,button", "objects.csv, row 3: a row above says otherwise of object 'b1'"),
        ("mentions", "it,b3", "#NAME?,b3", "row 5: the text cell holds the spreadsheet error"),
        ("poses", "heading", "yaw", "poses.csv: none of the first 20 rows has the columns"),
    ],
    ids=lambda value: value[:30],
)
def test_an_error_names_the_file_and_the_row(log_folder, name, old, new, message):
    edit(log_folder, name, old, new)
    with pytest.raises(RegnbError, match=re.escape(message)):
        load_log(log_folder)


@pytest.mark.parametrize(
    "old, new, warning",
    [
        ("hall,1,", "hall,01,", "dialogue '01' has no poses"),
        ("10,4,,", "10,4,NA,", "no pose is in the room 'na'"),
        ("b2,button", "b2,button.", "'button' and 'button.' count as two looks"),
    ],
)
def test_a_name_that_only_the_objects_use_is_pointed_out(log_folder, caplog, old, new, warning):
    load_log(log_folder)
    assert not caplog.text
    edit(log_folder, "objects", old, new)
    load_log(log_folder)
    assert warning in caplog.text


def test_a_missing_table_is_named(log_folder):
    (log_folder / "poses.csv").unlink()
    with pytest.raises(RegnbError, match="one table of poses, such as poses.csv, and has none"):
        load_log(log_folder)
    with pytest.raises(RegnbError, match="or a folder with mentions, poses, objects"):
        load_log(log_folder / "mentions.csv")
