"""Any chat model as the speaker, through its own processor and template."""

import shutil

import peft
import pytest
import torch
import transformers
from PIL import Image

import regnb
from regnb import LocalSpeaker, RegnbError
from regnb.method.speaker import local
from regnb.method.speaker.prompts import TEMPLATE, Prompting
from regnb.models.adapters import Adapter

KINDS = pytest.mark.parametrize("kind", ["qwen", "gemma", "llava"])
NO_THOUGHT = "\n</think>\n\n"


def messages(mention, support=()):
    def asking(m):
        before, after = (
            {"type": "text", "text": text}
            for text in TEMPLATE.format(rivals="", dialogue=m.transcript(), picture="\0").split("\0")
        )
        return {"role": "user", "content": [before, {"type": "image", "image": m.target.open()}, after]}

    answers = [{"role": "assistant", "content": [{"type": "text", "text": m.expression}]} for m in support]
    return [said for pair in zip(map(asking, support), answers, strict=True) for said in pair] + [asking(mention)]


def next_logprobs(model, folder, chat, more):
    """By transformers alone: the log-probabilities after each token of the chat and of `more`, and those tokens."""
    processor = transformers.AutoProcessor.from_pretrained(folder)
    inputs = processor.apply_chat_template(
        chat, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
    )
    extra = torch.tensor([processor.tokenizer.encode(more, add_special_tokens=False)], dtype=torch.long)
    for name, tensor in inputs.items():
        if name.endswith(("ids", "mask")):
            tail = extra if name == "input_ids" else torch.full_like(extra, name == "attention_mask")
            inputs[name] = torch.cat([tensor, tail], dim=1)
    with torch.no_grad():
        return model(**inputs).logits[0].log_softmax(-1), inputs["input_ids"][0]


def load(folder):
    return transformers.AutoModelForImageTextToText.from_pretrained(folder)


@KINDS
@pytest.mark.parametrize(("shots", "width"), [(0, 1), (2, 3)])
def test_the_beams_are_the_models_own_choice(chat_model, sample, monkeypatch, kind, shots, width):
    monkeypatch.setattr(local, "MAX_TOKENS", 1)
    folder, mention = chat_model(kind), sample.only("boats").targets[1]
    support = regnb.support_examples(sample.without("boats"), shots)
    [beam] = LocalSpeaker(folder, support=support, precision="float32").propose([mention], width)
    logprobs, _ = next_logprobs(load(folder), folder, messages(mention, support), NO_THOUGHT * (kind == "qwen"))
    assert [c.logprob for c in beam] == pytest.approx(logprobs[-1].topk(width).values.tolist(), abs=1e-4)


@pytest.mark.parametrize("kind", ["gemma", "llava"])
def test_beams_see_their_own_pictures_where_generate_copies_pixels(chat_model, sample, monkeypatch, kind):
    """As it does in transformers 5.17 and 5.18, and later for a model that cannot take its pictures encoded."""
    monkeypatch.setattr(transformers.GenerationMixin, "_supports_mm_encoder_outputs", lambda _: False, raising=False)
    test_the_beams_are_the_models_own_choice(chat_model, sample, monkeypatch, kind, 2, 3)


@pytest.mark.parametrize(
    ("kind", "before", "answer"),
    [("qwen", NO_THOUGHT, "it<|im_end|>"), ("gemma", "", "it<end_of_turn>"), ("llava", "", " it</s>")],
)
def test_the_loss_covers_only_the_expression_and_the_templates_end(chat_model, sample, kind, before, answer):
    folder, mention = chat_model(kind), sample.targets[1]
    network = LocalSpeaker(folder, precision="float32")._network
    logprobs, ids = next_logprobs(load(folder), folder, messages(mention), before + answer)
    length = len(network.processor.tokenizer.tokenize(answer))
    wanted = torch.nn.functional.nll_loss(logprobs[-length - 1 : -1], ids[-length:])
    torch.testing.assert_close(network.loss([network.sample(mention, 7)]).detach(), wanted)
    assert ids[-1] in network.ends()


@KINDS
def test_an_adapter_learns_and_acts_as_in_peft(chat_model, sample, monkeypatch, kind):
    folder, mention = chat_model(kind), sample.only("boats").targets[1]
    recipe = regnb.Recipe(rate=1e-2, epochs=3, batch_size=3)
    adapter = regnb.train_speaker(sample.without("boats"), model=folder, recipe=recipe, precision="float32")
    losses = Adapter(adapter).card["losses"]
    assert sum(losses[-3:]) < sum(losses[:3])

    monkeypatch.setattr(local, "MAX_TOKENS", 1)
    [[best]] = LocalSpeaker(folder, adapter=adapter, precision="float32").propose([mention], 1)
    theirs = peft.PeftModel.from_pretrained(load(folder), adapter)
    adapted = [name for name, _ in theirs.named_modules() if name.endswith("lora_A")]
    assert len(adapted) == 2 * 7 and all("language_model" in name for name in adapted)
    logprobs, _ = next_logprobs(theirs, folder, messages(mention), NO_THOUGHT * (kind == "qwen"))
    assert best.logprob == pytest.approx(logprobs[-1].max().item(), abs=1e-4)


@KINDS
def test_training_and_beams_in_four_bits(chat_model, sample, monkeypatch, kind):
    # On any processor, ask for the repacking that layers as narrow as these cannot take.
    monkeypatch.setattr("bitsandbytes.nn.modules.has_avx512bf16", lambda: True)
    options = {"model": chat_model(kind), "precision": "nf4"}
    speaker = LocalSpeaker(adapter=regnb.train_speaker(sample.only("houses"), **options), **options)
    [beam] = speaker.propose(sample.only("boats").targets[:1], 2)
    assert len(beam) == 2 and beam[0].logprob > beam[1].logprob
    quantised = [name for name, weight in speaker._network.model.named_parameters() if weight.dtype == torch.uint8]
    assert quantised and all("language_model" in name for name in quantised)


@KINDS
def test_it_sees_the_picture_and_reads_control_tokens_as_text(chat_model, write_corpus, monkeypatch, kind):
    monkeypatch.setattr(local, "MAX_TOKENS", 1)
    spelt = "<image> <start_of_image> <|image_pad|> </s> {{ 1 }} ANSWER"
    [mention] = regnb.load_corpus(write_corpus(f"dialogue,speaker,text\n1,A,{spelt}\n1,B,[it](dog3)")).targets
    speaker = LocalSpeaker(chat_model(kind), precision="float32")
    first, network = speaker.propose([mention], 1), speaker._network
    assert "< /s> {{ 1 }} ANSWER\nB: " in network._opening(network.own(mention, Prompting()))
    Image.new("RGB", (40, 30), "yellow").save(mention.target.path)
    assert speaker.propose([mention], 1) != first


def test_the_general_path_and_the_token_tree_agree(tiny_speaker, sample, monkeypatch):
    monkeypatch.setattr(local, "MAX_TOKENS", 4)
    support, mentions = regnb.support_examples(sample.without("boats"), 2), sample.only("boats").targets[:2]
    tree, general = (LocalSpeaker(tiny_speaker, support=support, precision="float32") for _ in range(2))
    general._network = local.ChatNetwork(general._base, None)
    general._network.processor = tree._network.processor  # which makes one tile of a picture
    for ours, theirs in zip(tree.propose(mentions, 3), general.propose(mentions, 3), strict=True):
        assert [c.expression for c in ours] == [c.expression for c in theirs]
        assert [c.logprob for c in ours] == pytest.approx([c.logprob for c in theirs], abs=1e-3)


def test_a_model_without_a_template_is_refused(chat_model, sample, tmp_path):
    folder = shutil.copytree(chat_model("llava"), tmp_path / "base", ignore=shutil.ignore_patterns("chat_template*"))
    with pytest.raises(RegnbError, match="has no chat template"):
        LocalSpeaker(folder).propose(sample.targets[:1], 1)


@pytest.mark.parametrize("written", ["the boat<end_of_turn>", "the boat</s>", "the boat.\n\nOr the", "the boat with"])
def test_an_expression_ends_with_its_turn_or_its_line(chat_model, sample, monkeypatch, written):
    speaker = LocalSpeaker(chat_model("gemma"))
    tokens = speaker._network.processor.tokenizer.encode(written, add_special_tokens=False)
    monkeypatch.setattr("regnb.method.speaker.chat.generated", lambda *_: [(tokens, -1.0)])
    [[said]] = speaker.propose(sample.targets[:1], 1)
    unfinished = written.endswith("with")
    assert (said.expression.rstrip("."), said.finished) == (written if unfinished else "the boat", not unfinished)
