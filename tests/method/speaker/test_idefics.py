"""The paper's speaker, as a small random model of its class. It borrows SmolVLM's tokenizer."""

import peft
import pytest
import torch
import transformers

import regnb
from regnb import LocalSpeaker
from regnb.method.speaker import prompts
from regnb.method.speaker.local import SPEAKER
from regnb.models.adapters import Adapter


@pytest.fixture(scope="module")
def idefics(tmp_path_factory):
    tokenizer, folder = transformers.AutoTokenizer.from_pretrained(SPEAKER), tmp_path_factory.mktemp("idefics")
    small = {"intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = transformers.IdeficsConfig(
        vocab_size=len(tokenizer) - 2,
        additional_vocab_size=2,
        hidden_size=64,
        initializer_range=0.2,
        alpha_initializer="ones",  # or the gates are shut, and it never sees a picture
        use_resampler=True,
        vision_config=small | {"embed_dim": 64, "image_size": 28},
        perceiver_config={
            "resampler_n_latents": 4,
            "resampler_depth": 1,
            "resampler_n_heads": 4,
            "resampler_head_dim": 16,
        },
        **small,
    )
    torch.manual_seed(0)
    transformers.IdeficsForVisionText2Text(config).save_pretrained(folder)
    transformers.IdeficsProcessor(transformers.IdeficsImageProcessor(image_size=28), tokenizer).save_pretrained(folder)
    return str(folder)


def test_the_inputs_are_those_of_its_own_processor(idefics, sample):
    network, (first, second) = LocalSpeaker(idefics)._network, sample.targets[1:3]
    prompt = ("A: so ", first.target, " and ", second.target, " >>")
    theirs = network.processor(text=[[part if isinstance(part, str) else part.open() for part in prompt]])
    for name, tensor in network.inputs(prompt, network.tokens(prompt)).items():
        assert torch.equal(tensor, theirs[name]), name
    assert network.tokens(("<image>", first.target)).count(network.processor.image_token_id) == 1


@pytest.mark.parametrize("width", [1, 3])
@torch.no_grad()
def test_few_shot_beams_carry_their_log_probabilities(idefics, sample, monkeypatch, width):
    monkeypatch.setattr("regnb.method.speaker.local.MAX_TOKENS", 1)
    support, mention = regnb.support_examples(sample.without("boats"), 2), sample.only("boats").targets[0]
    speaker = LocalSpeaker(idefics, support=support, length_penalty=1, precision="float32")
    [beam], network = speaker.propose([mention], width), speaker._network
    prompt = speaker._shared + network.own(mention, prompts.Prompting())
    best = network.model(**network.inputs(prompt, network.tokens(prompt))).logits[0, -1].log_softmax(0).topk(width)
    assert [candidate.logprob for candidate in beam] == pytest.approx(best.values.tolist(), abs=1e-4)


@torch.no_grad()
def test_the_loss_covers_only_the_expression_and_its_end(idefics, sample):
    network, mention = LocalSpeaker(idefics, precision="float32")._network, sample.targets[1]
    prompt, tokenizer = prompts.completion_prompt(mention, 7), network.processor.tokenizer
    answer = [*tokenizer.encode(" it <<", add_special_tokens=False), tokenizer.eos_token_id]
    inputs = network.inputs(prompt, network.tokens(prompt) + answer)
    labels = inputs["input_ids"].clone()
    labels[:, : -len(answer)] = -100
    logits = network.model(**inputs).logits
    wanted = torch.nn.functional.cross_entropy(logits[0, :-1], labels[0, 1:])
    torch.testing.assert_close(network.loss([(prompt, prompts.completion(mention))]), wanted)


def test_the_paper_preset_trains_in_four_bits_with_table_6(idefics, sample, cache, tmp_path):
    declared = {"source": "live", "output": str(tmp_path), "preset": "paper", "held_out": "boats", "speaker": idefics}
    run = regnb.Run("mine", declared)
    [beam] = regnb.build_speaker(run.settings, sample).propose(sample.only("boats").targets[:1], 6)
    card = Adapter(next((cache / "adapters").iterdir())).card
    table_6 = {"epochs": 1, "batch_size": 1, "accumulation": 4, "rate": 7e-5, "rank": 16, "alpha": 32, "dropout": 0.1}
    assert (card["precision"], card["recipe"], len(card["losses"])) == ("nf4", table_6 | {"seed": 0}, 3)
    assert len(beam) == 6 and beam == sorted(beam, key=lambda candidate: -candidate.logprob)


def test_training_lowers_the_loss(idefics, sample):
    losses = Adapter(regnb.train_speaker(sample, model=idefics, recipe=regnb.Recipe(rate=5e-3, epochs=3))).card[
        "losses"
    ]
    assert sum(losses[-3:]) < sum(losses[:3])


def test_an_adapter_made_by_peft_alone(idefics, sample, tmp_path):
    said = {}
    for name, idle in (("idle", True), ("random", False)):
        config = peft.LoraConfig(target_modules=["q_proj", "k_proj", "v_proj"], init_lora_weights=idle, lora_alpha=64)
        model = transformers.IdeficsForVisionText2Text.from_pretrained(idefics)
        peft.get_peft_model(model, config).save_pretrained(tmp_path / name)
        said[name] = LocalSpeaker(idefics, adapter=tmp_path / name).propose(sample.targets[:1], 2)
    assert said["idle"] != said["random"]
