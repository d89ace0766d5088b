from dataclasses import replace

import regnb
from regnb import LocalDescriber
from regnb.describer.samples import training_samples
from regnb.speed.plain import PlainGuide


def test_batched_descriptions_are_those_of_plain_generate(tiny_describer, tiny_listener, sample):
    mentions, plain = sample.targets[:5], PlainGuide(tiny_describer, None, tiny_listener)
    described = LocalDescriber(tiny_describer, precision="float32").describe(mentions, ["it"] * 5)
    assert described == [plain.describe(mention, ["it"])[0] for mention in mentions]
    assert len(set(described)) > 1


def test_a_long_history_loses_its_start_and_keeps_the_expression(tiny_describer):
    network = LocalDescriber(tiny_describer)._network
    [ids] = network.inputs(["first " + "word " * 600 + ">> the husky"])["input_ids"]
    text = network.tokenizer.decode(ids)
    assert len(ids) == 512 and text.endswith(">> the husky</s>") and "first" not in text


def test_the_noun_is_swapped_in_prompt_and_description_alike(write_corpus):
    row = '1,A,"Pastries! [it](dog3 ""the pastry"")"\n'
    [mention] = regnb.load_corpus(write_corpus("dialogue,speaker,text\n" + row)).mentions
    assert training_samples([mention], 7, seed=0, swap=0) == [("A: Pastries! >> it", "the pastry")]
    [(prompt, description)] = training_samples([mention], 7, seed=0, swap=1)
    assert description != "the pastry" and prompt.startswith(f"A: {description.removeprefix('the ')}")
    unrelated = [replace(mention, description=text) for text in ("red", "the pastry")]
    assert training_samples(unrelated, 7, seed=0, swap=1)[1][1] == "the pastry"
