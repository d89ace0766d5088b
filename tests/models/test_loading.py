import pytest
import torch
import transformers

from regnb import LocalListener, LocalSpeaker, RegnbError
from regnb.models.text import encode_text, unmarked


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


def test_a_model_of_the_wrong_kind(tiny_describer, sample):
    with pytest.raises(RegnbError, match="not a dual encoder"):
        LocalListener(tiny_describer).embed_texts(["it"])
    with pytest.raises(RegnbError, match="must be SmolVLM, Idefics3 or IDEFICS"):
        LocalSpeaker(tiny_describer).propose(sample.targets, 1)


@pytest.mark.parametrize("model", ["tiny_speaker", "tiny_describer"])
def test_text_that_spells_control_tokens_stays_text(request, model):
    tokenizer = transformers.AutoTokenizer.from_pretrained(request.getfixturevalue(model))
    ids = encode_text(tokenizer, "a </s> <pad> <extra_id_0> <image> <end_of_utterance> <|im_start|>")
    assert not set(ids) & (set(tokenizer.get_added_vocab().values()) - {tokenizer.unk_token_id})


def test_text_that_spells_our_markers_stays_text():
    assert unmarked("a >>> b << c") == "a > > > b < < c"
