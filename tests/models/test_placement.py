"""Models that are spread or offloaded, and adapters that cannot be merged. The disk stands in for a full GPU."""

import gc
import shutil
import weakref
from pathlib import Path

import accelerate
import peft
import pytest
import torch
import transformers
from transformers.integrations import accelerate as mapping

import regnb
from regnb import LocalSpeaker, Recipe, RegnbError
from regnb.models import training
from regnb.models.adapters import SHIPPED, Adapter
from regnb.models.checkpoint import Checkpoint
from regnb.records.cache import digest

VLM = transformers.AutoModelForImageTextToText
LAYERS = {"model.text_model.layers.0": "cpu", "model.text_model.layers.1": "disk"}
REST = ["lm_head", "model.connector", *(f"model.text_model.{name}" for name in ("embed_tokens", "norm", "rotary_emb"))]
MAPS = {
    "a layer": LAYERS | dict.fromkeys([*REST, "model.vision_model"], "cpu"),
    "all but a layer": LAYERS | dict.fromkeys([*REST, "model.vision_model"], "disk"),
}


@pytest.fixture(autouse=True)
def short(monkeypatch):
    monkeypatch.setattr("regnb.method.speaker.local.MAX_TOKENS", 2)


@pytest.fixture
def offload(monkeypatch, tmp_path):
    def start(device_map):
        def load(self, auto_class, **options):
            placed = {"device_map": dict(device_map), "offload_folder": tmp_path / "offloaded"}
            return original(self, auto_class, **options | (placed if "device_map" in options else {}))

        original = Checkpoint.load
        monkeypatch.setattr(Checkpoint, "load", load)
        monkeypatch.setenv("REGNB_CACHE", str(tmp_path / "another cache"))

    return start


def random_adapter(model, folder, targets, safe=True, **options):
    torch.manual_seed(1)
    adapted = peft.get_peft_model(model, peft.LoraConfig(target_modules=targets, init_lora_weights=False, **options))
    adapted.save_pretrained(folder, safe_serialization=safe, save_embedding_layers=False)
    return adapted.eval()


def logprobs(model, sample, **options):
    [beam] = LocalSpeaker(model, precision="float32", **options).propose(sample.only("boats").targets[:1], 2)
    return [candidate.logprob for candidate in beam]


@pytest.mark.parametrize("offloaded", MAPS)
def test_offloading_changes_neither_the_output_nor_the_files(tiny_speaker, sample, offload, tmp_path, offloaded):
    model = shutil.copytree(tiny_speaker, tmp_path / "model")
    random_adapter(VLM.from_pretrained(model), tmp_path / "adapter", r".*(text_model.*[qv]_proj|lm_head)")
    wanted = [logprobs(model, sample, adapter=adapter) for adapter in (None, tmp_path / "adapter")]
    offload(MAPS[offloaded])
    for adapter, expected in zip((None, tmp_path / "adapter"), wanted, strict=True):
        assert logprobs(model, sample, adapter=adapter) == pytest.approx(expected, abs=1e-4)
    assert (model / "model.safetensors").read_bytes() == (Path(tiny_speaker) / "model.safetensors").read_bytes()


def test_an_offloaded_describer(tiny_describer, sample, offload, tmp_path):
    model = shutil.copytree(tiny_describer, tmp_path / "model")
    random_adapter(transformers.AutoModelForSeq2SeqLM.from_pretrained(model), tmp_path / "adapter", ["q", "v"])

    def described(adapter):
        return regnb.LocalDescriber(model, adapter=adapter, precision="float32").describe(sample.targets[:1], ["it"])

    plain, adapted = described(None), described(tmp_path / "adapter")
    offload(dict.fromkeys(["shared", "encoder", "decoder", "lm_head"], "disk"))
    assert described(tmp_path / "adapter") == adapted != plain


def test_offloaded_layers_train(tiny_speaker, sample, offload):
    offload(MAPS["a layer"])
    adapter = Adapter(regnb.train_speaker(sample.only("houses"), model=tiny_speaker, recipe=Recipe(rate=1, epochs=2)))
    assert all(weight.isfinite().all() and weight.any() for weight in adapter._tensors().values())


def test_an_adapter_that_needs_the_offloaded_weights_is_refused(tiny_speaker, sample, offload, tmp_path):
    random_adapter(VLM.from_pretrained(tiny_speaker), tmp_path / "dora", r".*text_model.*q_proj", use_dora=True)
    offload(MAPS["a layer"])
    with pytest.raises(RegnbError, match="cannot run with layers offloaded"):
        logprobs(shutil.copytree(tiny_speaker, tmp_path / "model"), sample, adapter=tmp_path / "dora")


@pytest.fixture
def tied(tmp_path):
    small = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=32, tie_word_embeddings=True, initializer_range=0.3, **small)
    transformers.LlamaForCausalLM(config).save_pretrained(tmp_path / "tied")
    base = Checkpoint(tmp_path / "tied", "cpu", "float32")
    return base, lambda: base.load_model(transformers.AutoModelForCausalLM)


@pytest.mark.filterwarnings("ignore:.*tie_word_embeddings")
@pytest.mark.parametrize(("target", "safe"), [("lm_head", True), ("embed_tokens", True), ("v_proj", False)])
def test_tied_weights_and_the_older_format_give_pefts_output(tied, tmp_path, target, safe):
    (base, load), ids = tied, torch.tensor([[3, 4, 5]])
    theirs = random_adapter(load(), tmp_path / "adapter", [target], safe)
    torch.testing.assert_close(Adapter(tmp_path / "adapter").apply(load(), base)(ids).logits, theirs(ids).logits)


@pytest.mark.parametrize("content", [b"", b"torn", [1], {"weight": print}])
def test_an_older_file_that_is_not_weights_is_refused(tmp_path, content):
    shutil.copy(SHIPPED / "speaker/adapter_config.json", tmp_path)
    file = tmp_path / "adapter_model.bin"
    file.write_bytes(content) if isinstance(content, bytes) else torch.save(content, file)
    with pytest.raises(RegnbError, match="is damaged"):
        Adapter(tmp_path)


def test_a_learned_prompt_is_refused(tied, tmp_path):
    base, load = tied
    config = peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)
    peft.get_peft_model(load(), config).save_pretrained(tmp_path / "prompt")
    with pytest.raises(RegnbError, match="acts on the prompt"):
        Adapter(tmp_path / "prompt").apply(load(), base)


def test_only_entries_that_could_be_wrong_are_left_behind(tied, tmp_path):
    base, load = tied
    random_adapter(load(), tmp_path / "outside", ["v_proj"])
    ours, outside = Adapter(SHIPPED / "speaker"), Adapter(tmp_path / "outside")
    assert digest(ours.identity(base)) == digest(ours) and digest(outside.identity(base)) != digest(outside)
    base.device = "cuda"
    assert digest(ours.identity(base)) != digest(ours)


@pytest.mark.parametrize(
    ("layers", "width", "free", "used"),
    [(80, 8192, [24] * 8, range(8)), (4, 1024, [24] * 8, [0]), (4, 1024, [1, 24], [1])],
    ids=["80B", "small", "first GPU taken"],
)
def test_each_gpu_keeps_room_to_compute(tmp_path, monkeypatch, layers, width, free, used):
    """transformers' own planner, on a model without weights and GPUs that only report their memory."""
    shape = {"hidden_size": width, "intermediate_size": 22016 * width // 8192, "num_attention_heads": 64}
    transformers.IdeficsConfig(num_hidden_layers=layers, cross_layer_interval=4, **shape).save_pretrained(tmp_path)
    base, plan = Checkpoint(tmp_path, "cpu", "bfloat16"), {}
    # In bfloat16, which this machine can plan for, four times the memory stands for four bits.
    memory = {gpu: int(size * 1e9 * (4 if layers == 80 else 1)) for gpu, size in enumerate(free)}
    for module, name in ((accelerate.utils, "get_max_memory"), (mapping, "get_max_memory")):
        monkeypatch.setattr(module, name, lambda given=None: dict(given or memory))
    monkeypatch.setattr(accelerate.utils.modeling, "get_max_memory", lambda given=None: dict(given or memory))

    def load(name, device_map, dtype, **_):
        with torch.device("meta"):
            model = VLM.from_config(transformers.AutoConfig.from_pretrained(name), dtype=dtype)
        places = (
            {"": int(device_map[5:])} if ":" in device_map else mapping._get_device_map(model, device_map, None, None)
        )
        sizes = mapping.compute_module_sizes(model, only_modules=False)[0]
        for part, gpu in places.items():
            plan[gpu] = plan.get(gpu, 0) + sizes[part]
        return model, {"missing_keys": []}

    monkeypatch.setattr(VLM, "from_pretrained", load)
    base.device = "cuda"
    base.load_model(VLM)
    assert list(plan) == list(used) and all(plan[gpu] < memory[gpu] / 2 for gpu in plan)


def kept_for_backward(train):
    """The bytes that training's passes keep for their gradients, and the adapter."""
    sizes = []
    with torch.autograd.graph.saved_tensors_hooks(lambda x: sizes.append(x.nbytes) or x.detach(), lambda x: x):
        adapter = Adapter(train())
    return sum(sizes), adapter


def test_a_large_model_recomputes_its_activations_and_learns_the_same(tiny_describer, sample, tmp_path, monkeypatch):
    def train(name):
        recipe = Recipe(rate=1e-2, epochs=2, dropout=0.1)
        options = {"model": tiny_describer, "recipe": recipe, "precision": "float32"}
        return lambda: regnb.train_describer(sample.only("houses"), tmp_path / name, **options)

    whole, plain = kept_for_backward(train("plain"))
    monkeypatch.setattr(training, "LARGE", 0, raising=False)
    part, recomputed = kept_for_backward(train("recomputed"))
    assert part < 0.75 * whole and recomputed.digest() == plain.digest()


@pytest.mark.parametrize("role", ["speaker", "describer"])
def test_the_trained_model_is_freed(request, sample, monkeypatch, role):
    def load_model(self, auto_class):
        loaded.append(weakref.ref(model := original(self, auto_class)))
        return model

    original, loaded, model = Checkpoint.load_model, [], request.getfixturevalue(f"tiny_{role}")
    monkeypatch.setattr(Checkpoint, "load_model", load_model)
    gc.disable()
    try:
        getattr(regnb, f"train_{role}")(sample.only("houses"), model=model, precision="nf4")
        assert [alive() for alive in loaded] == [None]
    finally:
        gc.enable()
