import logging

import pytest
import torch
import transformers

from regnb import LocalDescriber, LocalListener, LocalSpeaker, OpenAIDescriber, RegnbError
from regnb.models.adapters import SHIPPED
from regnb.models.chat import encode_text, unmarked
from regnb.models.checkpoint import Checkpoint
from regnb.models.devices import choose_device


@pytest.mark.parametrize(
    ("options", "message"),
    [({"device": "gpu"}, "device is 'gpu'"), ({"precision": "half"}, "precision is 'half'")],
)
def test_unknown_settings(options, message):
    with pytest.raises(RegnbError, match=message):
        LocalListener(**options)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_an_absent_device():
    with pytest.raises(RegnbError, match="no such device"):
        LocalListener(device="cuda")


def test_a_gpu_beyond_the_last(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert choose_device("cuda:1") == "cuda:1"
    with pytest.raises(RegnbError, match="'cuda:2', but torch finds no such device"):
        choose_device("cuda:2")


def test_a_model_without_a_shipped_adapter_says_so(tiny_speaker, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("regnb"), "propagate", True)
    LocalSpeaker(), LocalSpeaker(tiny_speaker, adapter="none")
    assert not caplog.messages
    LocalSpeaker(tiny_speaker)
    assert f"No speaker adapter is shipped for {tiny_speaker}, so it runs with no adapter" in caplog.text


def test_the_default_prompts_need_no_download(sample, monkeypatch):
    monkeypatch.delattr(Checkpoint, "_loading")
    mention = sample.targets[0]
    assert LocalSpeaker().prompt(mention).endswith(" >>") and LocalDescriber().prompt(mention, "it").endswith(">> it")


def test_a_stages_name_differs_with_whatever_shapes_its_output(tiny_speaker, tiny_describer, sample):
    both = [{}, {"window": 1}, {"adapter": SHIPPED / "speaker"}, {"adapter": SHIPPED / "judge"}, {"precision": "nf4"}]
    shots = [{"support": sample.targets[:1]}, {"support": sample.targets[1:2]}]
    served = [{}, {"window": 1}, {"options": {"top_p": 0.5}}, {"base_url": "http://127.0.0.1:2/v1"}, *shots]
    stages = [LocalSpeaker(tiny_speaker, **options) for options in [*both, *shots, {"length_penalty": 1}]]
    stages += [LocalDescriber(tiny_describer, **options) for options in both]
    stages += [OpenAIDescriber("m", **{"base_url": "http://127.0.0.1:1/v1"} | options) for options in served]
    assert len(set(map(str, stages))) == len(stages) and str(LocalSpeaker(tiny_speaker)) == str(stages[0])


def test_a_model_of_the_wrong_kind(tiny_describer, sample):
    with pytest.raises(RegnbError, match="not a dual encoder"):
        LocalListener(tiny_describer).embed_texts(["it"])
    with pytest.raises(RegnbError, match="must be a chat model with vision"):
        LocalSpeaker(tiny_describer).propose(sample.targets, 1)


@pytest.mark.parametrize("model", ["tiny_speaker", "tiny_describer"])
def test_text_that_spells_control_tokens_stays_text(request, model):
    tokenizer = transformers.AutoTokenizer.from_pretrained(request.getfixturevalue(model))
    ids = encode_text(tokenizer, "a </s> <pad> <extra_id_0> <image> <end_of_utterance> <|im_start|>")
    assert not set(ids) & (set(tokenizer.get_added_vocab().values()) - {tokenizer.unk_token_id})


def test_text_that_spells_our_markers_stays_text():
    assert unmarked("a >>> b << c") == "a > > > b < < c"
