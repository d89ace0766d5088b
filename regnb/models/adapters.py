"""LoRA adapters in peft's format, with a card that says what they were trained on."""

import hashlib
import json
import logging
import shutil
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import peft
import safetensors.torch

from regnb.corpus import Dialogue
from regnb.errors import RegnbError
from regnb.models.checkpoint import Checkpoint
from regnb.records.atomic import draft_of, writing

SHIPPED = Path(__file__).parents[1] / "adapters"
CARD, CONFIG, WEIGHTS = "regnb.json", "adapter_config.json", "adapter_model.safetensors"
VERSION = 1
# Only what we set. peft would write every option that it has, and its earlier releases warn about the new ones.
CONFIG_KEYS = ("peft_type", "base_model_name_or_path", "r", "lora_alpha", "lora_dropout", "target_modules")

logger = logging.getLogger("regnb")


class Adapter:
    """An adapter's folder. One made outside regnb has no card, so nothing is known of its training."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser()
        if absent := [name for name in (CONFIG, WEIGHTS) if not (self.folder / name).is_file()]:
            raise RegnbError(f"{self.folder} is not a peft adapter: it has no {absent[0]}.")
        card = self.folder / CARD
        # Read once, so that the cache key and the loaded weights agree even if the folder is replaced.
        self._weights = (self.folder / WEIGHTS).read_bytes()
        self._digest = hashlib.sha256((self.folder / CONFIG).read_bytes() + self._weights).hexdigest()
        try:
            self.card: dict[str, Any] = json.loads(card.read_bytes()) if card.is_file() else {}
            safetensors.deserialize(self._weights)
        except (ValueError, safetensors.SafetensorError) as error:
            raise RegnbError(f"The adapter in {self.folder} is damaged: {error}") from error
        if self.card.get("version", VERSION) > VERSION:
            raise RegnbError(f"{card} has format version {self.card['version']}. Upgrade regnb to read it.")

    def digest(self) -> str:
        return self._digest

    def has_seen(self, dialogue: Dialogue) -> bool:
        return dialogue.fingerprint in self.card.get("dialogues", {}).values()

    def refuse_seen(self, dialogues: Iterable[Dialogue]) -> None:
        if seen := sorted({dialogue.set for dialogue in dialogues if self.has_seen(dialogue)}):
            raise RegnbError(
                f"The adapter in {self.folder} was trained on dialogues of {', '.join(seen)}, so scores on them "
                "would flatter it. Use its held-out set, train another adapter, or set allow_seen."
            )

    def apply(self, model: Any, base: Checkpoint) -> Any:
        if not base.local and self.card.get("revision", base.revision) != base.revision:
            logger.warning("%s was trained on revision %s of its base model.", self.folder, self.card["revision"])
        try:
            config = peft.PeftConfig.from_pretrained(str(self.folder))
            config.base_model_name_or_path = None
            adapted = peft.get_peft_model(model, config)
            outcome = peft.set_peft_model_state_dict(adapted, safetensors.torch.load(self._weights))
            # peft only warns about these, and would run the base model under the adapter's name.
            if strays := outcome.unexpected_keys + [key for key in outcome.missing_keys if "lora_" in key]:
                raise ValueError(f"no match for {strays[0]}")
        except (ValueError, RuntimeError) as error:
            raise RegnbError(f"The adapter in {self.folder} does not fit {base.name}: {str(error)[:200]}") from error
        # Merging saves time, but rounding the sum to four bits would undo the training.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Input and output embeddings are no longer tied")  # flan-t5's never were
            return (adapted.get_base_model() if base.quantised else adapted.merge_and_unload()).eval()


def find_adapter(adapter: str | Path | None, role: str, base: Checkpoint) -> Adapter | None:
    """`"auto"` is the shipped adapter if it belongs to this base model, and otherwise none."""
    if adapter is None or adapter == "none":
        return None
    return shipped_adapter(role, base.name) if adapter == "auto" else Adapter(adapter)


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
    config = model.peft_config["default"].to_dict()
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
