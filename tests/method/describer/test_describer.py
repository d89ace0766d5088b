from dataclasses import replace

import pytest
import torch
import transformers
from speed.plain import PlainGuide

import regnb
from regnb import LocalDescriber
from regnb.method.describer import PronounsOnly, training_samples
from regnb.models.adapters import shipped_adapter


def test_batched_descriptions_are_those_of_plain_generate(tiny_describer, tiny_listener, sample):
    mentions, plain = sample.targets[:5], PlainGuide(tiny_describer, None, tiny_listener)
    described = LocalDescriber(tiny_describer, precision="float32").describe(mentions, ["it"] * 5)
    assert described == [plain.describe(mention, ["it"])[0] for mention in mentions]
    assert len(set(described)) > 1


def test_a_decoder_alone_learns_to_describe(tiny_speaker, sample, tmp_path):
    torch.manual_seed(0)
    config = transformers.AutoConfig.from_pretrained(tiny_speaker).text_config
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder := tmp_path / "decoder")
    transformers.AutoTokenizer.from_pretrained(tiny_speaker).save_pretrained(folder)
    mentions = (replace(sample.targets[0], description="house"),)
    recipe = regnb.Recipe(rate=3e-2, epochs=40)
    adapter = regnb.train_describer(replace(sample, mentions=mentions), model=folder, recipe=recipe)
    before, after = (
        LocalDescriber(folder, adapter=chosen, allow_seen=True).describe(mentions, [mentions[0].expression])
        for chosen in (None, adapter)
    )
    assert before != after == ["house"]


@pytest.mark.slow
def test_the_judge_resolves_a_pronoun_and_never_saw_the_scored_sets(sample, agos):
    model, mention = "HuggingFaceTB/SmolLM2-135M-Instruct", sample.targets[1]
    assert mention.expression == "it" and "yellow" in LocalDescriber(model).describe([mention], ["it"])[0]
    assert not any(map(shipped_adapter("describer", model).has_seen, agos.only("dogs", "cars").dialogues))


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


def test_the_fast_describer_asks_once_for_all_pronouns_and_never_for_a_description(tiny_describer, sample):
    describer, [one, other] = LocalDescriber(tiny_describer), sample.targets[:2]
    group = replace(one, referents=one.context[:2])
    it, both = describer.describe([other, group], ["it", "both"])
    fast = PronounsOnly(describer)
    said = ["That one", "the red one", "it", "both"]
    assert fast.describe([other, other, other, group], said) == [it, "the red one", it, both]
    assert fast.describe([one], ["the house"]) == ["the house"] != describer.describe([one], ["the house"])
