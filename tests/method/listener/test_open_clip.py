import json
import logging

import numpy as np
import open_clip
import pytest
import torch
from PIL import Image

import regnb
from regnb import OpenClipListener, RegnbError
from regnb.method.listener import listener_named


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
        ("ViT-B-32", f"{__file__}@laion", "neither a file nor a tag"),
        ("ViT-B-32", f"{__file__}@openai", "Use the architecture ViT-B-32-quickgelu"),
    ],
)
def test_what_open_clip_would_only_warn_about(architecture, checkpoint, message):
    with pytest.raises(RegnbError, match=message):
        OpenClipListener(architecture, checkpoint)


PLAIN = {"mean": (0.5,) * 3, "std": (0.5,) * 3, "interpolation": "bilinear", "resize_mode": "squash"}


@pytest.mark.parametrize("told_by", ["its only tag", "most tags", "a named tag", "the configuration beside it"])
@torch.no_grad()
def test_a_file_gets_the_preprocessing_of_its_tag(saved, monkeypatch, caplog, told_by):
    (model, _, path), usual = saved, {"url": "", "mean": open_clip.OPENAI_DATASET_MEAN}
    tags = {"its only tag": {"a": PLAIN}, "most tags": {"a": usual, "b": PLAIN, "c": PLAIN}}
    monkeypatch.setitem(open_clip.pretrained._PRETRAINED, "Tiny", tags.get(told_by, {"a": usual, "b": PLAIN}))
    monkeypatch.setattr(logging.getLogger("regnb"), "propagate", True)
    if told_by == "the configuration beside it":
        path.with_name("open_clip_config.json").write_text(json.dumps({"preprocess_cfg": PLAIN}))
    picture = regnb.Picture("wide", path.with_name("wide.png"))
    Image.linear_gradient("L").rotate(90).resize((90, 30)).save(picture.path)
    [ours] = OpenClipListener("Tiny", f"{path}@b" if told_by == "a named tag" else path).embed_pictures([picture])
    theirs = model.encode_image(open_clip.image_transform(32, False, **PLAIN)(picture.open())[None])[0]
    assert ours.tolist() == pytest.approx(theirs.tolist(), abs=1e-4)
    assert ("@TAG to choose" in caplog.text) == (told_by == "most tags")
