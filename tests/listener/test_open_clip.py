import json

import numpy as np
import open_clip
import pytest
import torch

import regnb
from regnb import OpenClipListener, RegnbError
from regnb.stages import listener_named


@pytest.fixture
def saved(tmp_path):
    """A small random model with patch dropout, which would change its output in training mode."""
    vision = {"image_size": 32, "layers": 1, "width": 64, "patch_size": 8, "patch_dropout": 0.5}
    text = {"context_length": 16, "vocab_size": 49408, "width": 32, "heads": 2, "layers": 1}
    (tmp_path / "Tiny.json").write_text(json.dumps({"embed_dim": 16, "vision_cfg": vision, "text_cfg": text}))
    open_clip.add_model_config(tmp_path / "Tiny.json")
    model, _, transform = open_clip.create_model_and_transforms("Tiny")
    torch.save(model.state_dict(), tmp_path / "tiny.pt")
    return model.eval(), transform, tmp_path / "tiny.pt"


@torch.no_grad()
def test_the_logits_are_open_clips_own(saved, sample):
    (model, transform, path), mention = saved, sample.targets[0]
    said = regnb.human([mention]).assign(description="a yellow house")
    [logits] = regnb.listen(listener_named(f"open_clip:Tiny/{path}", "cpu", "auto"), [mention], said)["logits"]
    pixels = torch.stack([transform(picture.open()) for picture in mention.context])
    theirs = model.get_logits(pixels, open_clip.get_tokenizer("Tiny")(["a yellow house"]))[1][0]
    assert logits == pytest.approx(theirs.tolist(), abs=1e-3)


def test_a_replaced_checkpoint_is_not_served_stale(saved):
    path = saved[2]
    first = OpenClipListener("Tiny", path).embed_texts(["it"])
    torch.save(open_clip.create_model("Tiny").state_dict(), path)
    assert not np.allclose(OpenClipListener("Tiny", path).embed_texts(["it"]), first)
    path.write_bytes(b"torn")
    with pytest.raises(RegnbError, match="Cannot load the model open_clip:Tiny/tiny.pt"):
        OpenClipListener("Tiny", path).embed_texts(["it"])


@pytest.mark.parametrize(
    ("architecture", "checkpoint", "message"),
    [
        ("ViT-B-33", "openai", "no architecture 'ViT-B-33'"),
        ("ViT-B-32", "openai", "Use the architecture ViT-B-32-quickgelu"),
        ("ViT-B-32", "laion", "neither a file nor a tag.*laion2b"),
    ],
)
def test_what_open_clip_would_only_warn_about(architecture, checkpoint, message):
    with pytest.raises(RegnbError, match=message):
        OpenClipListener(architecture, checkpoint)
