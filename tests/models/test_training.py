import json
import shutil
from dataclasses import replace

import pytest
import safetensors.torch
import torch

import regnb
from regnb import LocalDescriber, LocalSpeaker, Recipe, RegnbError
from regnb.models.adapters import SHIPPED, WEIGHTS, Adapter
from regnb.models.training import schedule

RECIPE = Recipe(rate=5e-3, epochs=4)


@pytest.mark.parametrize("precision", ["float32", "bfloat16", "nf4"])
@pytest.mark.parametrize("role", ["speaker", "describer"])
@pytest.mark.slow
def test_training_lowers_the_loss_and_changes_the_output(request, sample, role, precision):
    model, held_out = request.getfixturevalue(f"tiny_{role}"), sample.only("boats").targets
    train = getattr(regnb, f"train_{role}")
    folder = train(sample.without("boats"), model=model, recipe=RECIPE, precision=precision)
    card = Adapter(folder).card
    assert (card["sets"], card["mentions"]) == (["balloons", "houses"], {"speaker": 9, "describer": 10}[role])
    assert sum(card["losses"][-3:]) < sum(card["losses"][:3])

    # The same adapter with no effect, so that both runs get the same prompt.
    idle = shutil.copytree(folder, folder.with_name("idle"))
    weights = safetensors.torch.load_file(folder / WEIGHTS)
    assert {weight.dtype for weight in weights.values()} == {torch.float16}
    safetensors.torch.save_file({name: weight * 0 for name, weight in weights.items()}, idle / WEIGHTS)

    def output(adapter, mentions, **options):
        if role == "speaker":
            return LocalSpeaker(model, adapter=adapter, precision=precision, **options).propose(mentions, 2)
        describer = LocalDescriber(model, adapter=adapter, precision=precision, **options)
        return describer.describe(mentions, ["it"] * len(mentions))

    assert output(folder, held_out) != output(idle, held_out)
    with pytest.raises(RegnbError, match="trained on dialogues of houses"):
        output(folder, sample.targets[:1])
    assert len(output(folder, sample.targets[:1], allow_seen=True)) == 1


def test_accumulated_batches_make_one_step(sample, tiny_describer):
    same = [mention for mention in sample.mentions if mention.description == "the yellow house"]
    corpus, options = replace(sample, mentions=tuple(same)), {"model": tiny_describer, "precision": "float32"}
    recipes = replace(RECIPE, batch_size=2, seed=2), replace(RECIPE, batch_size=1, accumulation=2, seed=2)
    whole, parts = (Adapter(regnb.train_describer(corpus, recipe=r, **options)).card["losses"] for r in recipes)
    assert len(whole) == 4 and parts == pytest.approx(whole, rel=0.01)


def test_nf4_really_quantises(tiny_speaker):
    layer = LocalSpeaker(tiny_speaker, precision="nf4")._network.model.model.text_model.layers[0].mlp.up_proj
    assert layer.weight.quant_state.quant_type == "nf4" and layer.weight.dtype == torch.uint8


def test_an_adapter_is_neither_trained_twice_nor_overwritten(sample, tiny_describer, tmp_path):
    folder = regnb.train_describer(sample, tmp_path / "mine", model=tiny_describer, recipe=RECIPE)
    written = (folder / WEIGHTS).stat().st_mtime_ns
    regnb.train_describer(sample, folder, model=tiny_describer, recipe=RECIPE)
    with pytest.raises(RegnbError, match="already holds something else"):
        regnb.train_describer(sample, folder, model=tiny_describer, recipe=replace(RECIPE, seed=1))
    assert (folder / WEIGHTS).stat().st_mtime_ns == written


def test_a_damaged_adapter_in_the_cache_is_trained_again(sample, tiny_describer):
    folder = regnb.train_describer(sample, model=tiny_describer)
    whole = (folder / WEIGHTS).read_bytes()
    (folder / WEIGHTS).write_bytes(whole[:-10])
    with pytest.raises(RegnbError, match="is damaged"):
        LocalDescriber(tiny_describer, adapter=folder)
    assert (regnb.train_describer(sample, model=tiny_describer) / WEIGHTS).read_bytes() == whole


def test_an_adapter_for_another_model_is_refused(sample, tiny_describer):
    for role in ("speaker", "describer"):
        with pytest.raises(RegnbError, match="does not fit"):
            LocalDescriber(tiny_describer, adapter=SHIPPED / role).describe(sample.targets[:1], ["it"])


def test_every_epoch_holds_every_sample_once():
    steps = schedule([n % 7 + 1 for n in range(10)], Recipe(rate=1, epochs=2))
    assert len(steps) == 6
    assert sorted(sum(steps[:3], [])) == sorted(sum(steps[3:], [])) == list(range(10))


def test_the_shipped_adapters_are_small_and_never_saw_the_held_out_sets(agos, photobook):
    sizes = {folder.name: sum(path.stat().st_size for path in folder.iterdir()) for folder in SHIPPED.iterdir()}
    assert sizes["speaker"] <= 20e6 and sum(sizes.values()) <= 50e6
    dialogues = agos.dialogues + photobook.dialogues
    for role in sizes.keys() - {"partner"}:  # which holds no LoRA weights, and has tests of its own
        adapter = Adapter(SHIPPED / role)
        assert sorted({d.set for d in dialogues if adapter.has_seen(d)}) == adapter.card["sets"]
        assert not {"dogs", "test"} & set(adapter.card["sets"]) and len(adapter.card["revision"]) == 40


def test_a_later_adapter_format_is_refused(tmp_path):
    folder = shutil.copytree(SHIPPED / "describer", tmp_path / "later")
    (folder / "regnb.json").write_text(json.dumps({"version": 2}))
    with pytest.raises(RegnbError, match="Upgrade regnb"):
        Adapter(folder)
