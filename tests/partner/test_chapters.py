"""The partner's chapters, live. They share the partner's cache."""

import papermill

import regnb


def execute(folder, name, home, **parameters):
    [notebook] = folder.glob(f"*-{name}.ipynb")
    papermill.execute_notebook(notebook, home / "executed.ipynb", parameters, cwd=home, progress_bar=False)
    return lambda table: regnb.read_results(home / "outputs" / name / f"{table}.jsonl")


def test_hearing(notebooks, tmp_path):
    heard = execute(notebooks, "hearing", tmp_path, corpus="sample", held_out="boats")("heard")
    assert heard.query("target")["right"].mean() > 0.7


def test_saying(notebooks, tmp_path):
    scores = execute(notebooks, "saying", tmp_path, corpus="sample", held_out="houses", judge="none")("scores")
    assert {"detail", "pronoun"} <= set(scores["source"]) and scores["system"].nunique() == 3


def test_try_it_with_ten_pictures_and_a_stray_bar(notebooks, tiny_describer, tiny_listener, tmp_path):
    ten = " | ".join(path.stem for path in sorted(regnb.corpus.SAMPLE.parent.glob("pictures/*"))[-10:])
    scene = {"in_play": ten, "target": ten.split()[-1], "expressions": "it | a hut |"}
    read = execute(notebooks, "try-it", tmp_path, describer=tiny_describer, listener=tiny_listener, **scene)
    assert list(read("heard")["expression"]) == ["it", "a hut"]
    assert scene["target"] in set(read("talked").query("`the partner` == 'would say'")["picture"])


def test_experience(notebooks, photobook, tmp_path):
    read = execute(notebooks, "experience", tmp_path, dialogues=1)
    assert list(read("summary")["games"]) == [0, 2, 8, 24] and read("made-up")["boat2"][1] > 0.8
