"""The partner's chapters, live. They share the partner's cache."""

import regnb


def test_hearing(execute):
    heard = regnb.read_results(execute("hearing", corpus="sample", held_out="boats") / "heard.jsonl")
    assert heard.query("target")["right"].mean() > 0.7


def test_next_steps(execute, tiny_speaker, tiny_listener):
    models = {"speaker": tiny_speaker, "speaker_adapter": "none", "listener": tiny_listener, "judge": "none"}
    output = execute("next-steps", corpus="sample", develop_on="boats", held_out="houses", mentions=2, **models)
    tried, tested = (regnb.read_results(output / f"{name}.jsonl") for name in ("tried", "tested"))
    assert tried["system"].nunique() == 7 and set(tried["set"]) == {"boats"} and set(tested["set"]) == {"houses"}


def test_try_it_with_ten_pictures_and_a_stray_bar(execute, tiny_describer, tiny_listener):
    ten = " | ".join(path.stem for path in sorted(regnb.corpus.SAMPLE.parent.glob("pictures/*"))[-10:])
    scene = {"in_play": ten, "target": ten.split()[-1], "expressions": "it | a hut |"}
    output = execute("try-it", describer=tiny_describer, listener=tiny_listener, **scene)
    assert list(regnb.read_results(output / "heard.jsonl")["expression"]) == ["it", "a hut"]
    talked = regnb.read_results(output / "talked.jsonl")
    assert scene["target"] in set(talked.query("`the partner` == 'would say'")["picture"])
