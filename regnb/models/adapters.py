"""LoRA adapters in peft's format, with a card that says what they were trained on."""

import hashlib
import io
import json
import logging
import pickle
import re
import shutil
import warnings
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import peft
import safetensors.torch
import torch

from regnb.corpus import Dialogue
from regnb.errors import RegnbError
from regnb.models.checkpoint import Checkpoint
from regnb.models.devices import offloaded, with_adapter_layers
from regnb.records.atomic import draft_of, writing

SHIPPED = Path(__file__).parents[1] / "adapters"
CARD, CONFIG, WEIGHTS = "regnb.json", "adapter_config.json", "adapter_model.safetensors"
OLD_WEIGHTS = "adapter_model.bin"
VERSION = 1
# Only what we set. peft would write every option that it has, and its earlier releases warn about the new ones.
CONFIG_KEYS = ("peft_type", "base_model_name_or_path", "r", "lora_alpha", "lora_dropout", "target_modules")

logger = logging.getLogger("regnb")


class Adapter:
    """An adapter's folder. One made outside regnb has no card, so nothing is known of its training."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser()
        stored = (self.folder / name for name in (WEIGHTS, OLD_WEIGHTS))
        self._file = next((path for path in stored if path.is_file()), self.folder / WEIGHTS)
        if absent := [path.name for path in (self.folder / CONFIG, self._file) if not path.is_file()]:
            raise RegnbError(f"{self.folder} is not a peft adapter: it has no {absent[0]}.")
        card = self.folder / CARD
        # Read once, so that the cache key and the loaded weights agree even if the folder is replaced.
        self._weights = self._file.read_bytes()
        self._digest = hashlib.sha256((self.folder / CONFIG).read_bytes() + self._weights).hexdigest()
        try:
            self.card: dict[str, Any] = json.loads(card.read_bytes()) if card.is_file() else {}
            self._tensors()
        except (ValueError, RuntimeError, EOFError, OSError, safetensors.SafetensorError) as error:
            raise RegnbError(f"The adapter in {self.folder} is damaged: {error}") from error
        if self.card.get("version", VERSION) > VERSION:
            raise RegnbError(f"{card} has format version {self.card['version']}. Upgrade regnb to read it.")

    def digest(self) -> str:
        return self._digest

    def identity(self, base: Checkpoint) -> object:
        """The part of a cache key that stands for this adapter on that model."""
        # Entries under the bare digest can be wrong where layers were offloaded or an outside adapter met tied weights.
        return self if self.card and not base.device.startswith("cuda") else [self, 2]

    def has_seen(self, dialogue: Dialogue) -> bool:
        return dialogue.fingerprint in self.card.get("dialogues", {}).values()

    def refuse_seen(self, dialogues: Iterable[Dialogue]) -> None:
        if seen := sorted({dialogue.set for dialogue in dialogues if self.has_seen(dialogue)}):
            raise RegnbError(
                f"The adapter in {self.folder} was trained on dialogues of {', '.join(seen)}, so scores on them "
                "would flatter it. Use its held-out set, train another adapter, or set allow_seen."
            )

    def attach(self, model: Any, base: Checkpoint) -> Any:
        """peft's model, whose adapter can be trained further."""
        if not base.local and self.card.get("revision", base.revision) != base.revision:
            logger.warning("%s was trained on revision %s of its base model.", self.folder, self.card["revision"])
        try:
            config = peft.PeftConfig.from_pretrained(str(self.folder))
            config.base_model_name_or_path, config.inference_mode = None, False
            if config.is_prompt_learning or getattr(config, "alora_invocation_tokens", None):
                raise ValueError("it acts on the prompt, and only an adapter of the weights can be used")
            if offloaded(model):
                self._refuse_unless_plain(config)
            adapted = with_adapter_layers(model, config)
            outcome = peft.set_peft_model_state_dict(adapted, self._tensors())
            # peft only warns about these, and would run the base model under the adapter's name.
            if strays := outcome.unexpected_keys + [key for key in outcome.missing_keys if "lora_" in key]:
                raise ValueError(f"no match for {strays[0]}")
        except (ValueError, RuntimeError, KeyError, TypeError) as error:
            raise RegnbError(f"The adapter in {self.folder} does not fit {base.name}: {str(error)[:200]}") from error
        return adapted

    def apply(self, model: Any, base: Checkpoint) -> Any:
        adapted = self.attach(model, base)
        # Merging saves time. But rounding the sum to four bits would undo the training, an offloaded weight is not
        # there to add to, and a tied one would carry the change into another layer.
        if base.quantised or offloaded(adapted) or _adapts_tied_weights(adapted):
            return adapted.get_base_model().eval()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Input and output embeddings are no longer tied")  # flan-t5's never were
            return adapted.merge_and_unload().eval()

    def _tensors(self) -> dict[str, torch.Tensor]:
        if self._file.name == WEIGHTS:
            return safetensors.torch.load(self._weights)
        try:
            stored = torch.load(io.BytesIO(self._weights), map_location="cpu", weights_only=True)
        except (pickle.UnpicklingError, LookupError):
            stored = None
        if not isinstance(stored, dict) or not all(map(torch.is_tensor, stored.values())):
            raise ValueError(f"{OLD_WEIGHTS} holds something other than named tensors.")
        return stored

    def _refuse_unless_plain(self, config: Any) -> None:
        """Anything but LoRA's two matrices reads or replaces the base's weights, which offloading has taken away."""
        plain = all(re.search(r"\.lora_[AB]\.", name) for name in self._tensors())
        if not plain or config.peft_type != "LORA" or config.init_lora_weights not in (True, False, "gaussian"):
            raise RegnbError(
                f"The model does not fit in memory, and the adapter in {self.folder} is more than a LoRA of linear "
                "layers, so it cannot run with layers offloaded. Set precision to nf4, or device to cpu."
            )


def _adapts_tied_weights(adapted: Any) -> bool:
    uses = Counter(id(weight) for _, weight in adapted.named_parameters(remove_duplicate=False))
    layers = (layer for layer in adapted.modules() if isinstance(layer, peft.tuners.tuners_utils.BaseTunerLayer))
    return any(uses[id(weight)] > 1 for layer in layers for weight in layer.get_base_layer().parameters())


def find_adapter(adapter: str | Path | None, role: str, base: Checkpoint) -> Adapter | None:
    """`"auto"` is the shipped adapter if it belongs to this base model, and otherwise none."""
    if adapter is None or adapter == "none":
        return None
    found = shipped_adapter(role, base.name) if adapter == "auto" else Adapter(adapter)
    if found is None:
        message = 'No %s adapter is shipped for %s, so it runs with no adapter. Set the adapter to "none" to mean this.'
        logger.warning(message, role, base.name)
    return found


def model_name(base: Checkpoint, adapter: Adapter | None) -> str:
    return f"{base.name}@{base.revision[:7]}{f'+{adapter.digest()[:7]}' if adapter else ''},{base.precision}"


def shipped_adapter(role: str, model: str) -> Adapter | None:
    for path in SHIPPED.glob(f"*/{CARD}"):
        card = json.loads(path.read_bytes())
        if (card["role"], card["base"]) == (role, model):
            return Adapter(path.parent)
    return None


def holds(folder: Path, key: str) -> bool:
    """Whether the folder has the whole result of the training with this key."""
    try:
        return Adapter(folder).card.get("key") == key
    except RegnbError:
        return False


def save_adapter(model: Any, folder: Path, card: dict[str, Any]) -> None:
    """Store the weights in float16. The folder appears whole or not at all."""
    weights = {key: value.half().cpu() for key, value in peft.get_peft_model_state_dict(model).items()}
    config = model.peft_config["default"].to_dict() | {"base_model_name_or_path": card["base"]}
    draft = draft_of(folder)
    try:
        with writing(folder):
            draft.mkdir(parents=True)
            (draft / CONFIG).write_text(json.dumps({name: config[name] for name in CONFIG_KEYS}, indent=1))
            (draft / WEIGHTS).write_bytes(safetensors.torch.save(weights))
            (draft / CARD).write_text(json.dumps({"format": "regnb-adapter", "version": VERSION} | card, indent=1))
            try:
                draft.replace(folder)
            except OSError:
                if not holds(folder, card["key"]):
                    raise
                # Otherwise another run has just trained the same adapter.
    finally:
        shutil.rmtree(draft, ignore_errors=True)
