"""Tables as R, chat programs and we ourselves export them."""

import json

import pandas as pd
import pytest

import regnb
from regnb import RegnbError, load_corpus

CHAT = "dialogue,speaker,text\n1,A,[it](dog3)\n1,B,[it](dog4)\n"


def texts(corpus):
    return [message.text for dialogue in corpus.dialogues for message in dialogue.messages]


@pytest.mark.parametrize(
    "table",
    [
        '"dialogue"\t"speaker"\t"text"\t"note"\n"1"\t7\t"A"\t"hi"\t""\n"2"\t7\t"B"\t"ho"\t""\n',
        '"dialogue","speaker","text","note"\n"first",7,"A","hi",NA\n',
        "dialogue\tspeaker\ttext\tnote\n4\t7\tA\thi\t\n9\t7\tB\tho\t\n",
    ],
)
def test_row_names_without_a_heading_are_refused(write_corpus, table):
    with pytest.raises(RegnbError, match="row.names = FALSE"):
        load_corpus(write_corpus(table))


def test_a_separator_at_each_rows_end_is_no_row_name(write_corpus):
    assert texts(load_corpus(write_corpus("dialogue,speaker,text\n1,A,hi,\n1,B,ho,\n"))) == ["hi", "ho"]


def test_a_bare_na_among_quoted_text_is_an_empty_cell(write_corpus, warnings):
    corpus = load_corpus(write_corpus(CHAT))
    said = write_corpus('"","mention","expression"\n"1","1:1:1",NA\n"2","1:2:1","a, NA"\n', name="mine.csv")
    assert list(regnb.evaluate([said], corpus, "none", players=False)["expression"]) == ["", "a, NA"]
    assert warnings() == ["mine says nothing, which scores as a miss, at: 1:1:1."]
    [mention] = load_corpus(write_corpus('"dialogue","speaker","text","context"\n1,"NA","[it](dog3)",NA')).targets
    assert (mention.message.speaker, len(mention.context)) == ("NA", 2)


def test_any_other_na_is_a_word_with_a_warning(write_corpus, warnings):
    said = write_corpus("mention,expression\n1:1:1,it\n1:2:1,NA\n", name="mine.csv")
    assert list(regnb.read_output(said, load_corpus(write_corpus(CHAT)))["expression"]) == ["it", "NA"]
    assert "row 3: 'NA' is scored as a word" in warnings()[0]


@pytest.mark.parametrize("text", [["the ", {"type": "bold", "text": "husky"}], ["the ", "husky"], {"text": "hi"}])
def test_a_message_in_parts_is_refused(write_corpus, tmp_path, text):
    row = {"dialogue": 1, "speaker": "A", "text": text}
    for table in (write_corpus(json.dumps(row), name="chat.jsonl"), pd.DataFrame([row])):
        with pytest.raises(RegnbError, match="the text cell holds a list or an object"):
            load_corpus(table, tmp_path / "pictures")


def test_a_list_of_ids_is_read_and_other_columns_stay_json(write_corpus, tmp_path):
    row = {"dialogue": 1, "speaker": "A", "text": "[it](a&vert;b)", "context": ["a|b", "c"], "likes": [{"by": None}]}
    corpus = load_corpus(write_corpus(json.dumps(row), ["a|b", "c", "d"], name="chat.jsonl"))
    assert [picture.id for picture in corpus.targets[0].context] == ["a|b", "c"]
    regnb.export_choices(regnb.human(corpus.targets), corpus, tmp_path / "rows.csv")
    assert pd.read_csv(tmp_path / "rows.csv")["likes"][0] == '[{"by": null}]'


def test_an_ordinary_link_is_text_unless_a_picture_has_its_name(write_corpus):
    links = ["[a](https://example.org/a_(b))", "![a](./a.png)", '[a](www.example.org "A")', "[a](mailto:a@example.org)"]
    corpus = load_corpus(write_corpus("\n1,A,".join(["dialogue,speaker,text", *links, "[it](www.dog)"]), ["www.dog"]))
    assert texts(corpus) == [*links, "it"] and len(corpus.targets) == 1


def test_ids_with_another_separator_get_a_hint(write_corpus):
    with pytest.raises(RegnbError, match=r"separate ids with \|, as in dog3\|dog4"):
        load_corpus(write_corpus("dialogue,speaker,text,context\n1,A,[it](dog3),dog3;dog4"))


def test_the_users_own_numbers_and_errors_are_exported_as_typed(write_corpus, tmp_path):
    corpus = load_corpus(write_corpus("dialogue,speaker,text,a,b,c,d,e\n1,A,[it](dog3),-3,+1.5e-3,-,#N/A,-3+A1"))
    regnb.export_choices(regnb.human(corpus.targets), corpus, tmp_path / "rows.csv")
    assert (tmp_path / "rows.csv").read_text().splitlines()[1] == "1,A,[it](dog3),-3,+1.5e-3,-,#N/A,'-3+A1,it"


@pytest.mark.parametrize("depth", [900, 100_000])
def test_deeply_nested_json_gets_a_short_error(write_corpus, depth):
    row = '{"dialogue": 1, "speaker": "A", "text": %s}' % ("[" * depth + "]" * depth)
    with pytest.raises(RegnbError, match="row 1: the (JSON is nested too deeply|text cell holds a list)"):
        load_corpus(write_corpus(row, name="chat.jsonl"))
