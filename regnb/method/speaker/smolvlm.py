"""Running a model of the Idefics3 class, which reads a picture as a run of embeddings among the text's."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache as once
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import torch
import transformers

from regnb.corpus import Candidate, Picture
from regnb.method.speaker.network import Network
from regnb.method.speaker.prompts import MAX_TEXT_TOKENS, Control, Prompt, candidate_of
from regnb.models.adapters import Adapter
from regnb.models.beams import BeamSearch
from regnb.models.chat import encode_text
from regnb.models.checkpoint import Checkpoint
from regnb.models.continuing import Continuer, Embedded
from regnb.models.devices import device_of, inference
from regnb.models.tree import TokenTree
from regnb.records.cache import Cache


class SmolNetwork(Network):
    lora_modules = r".*text_model.*\.(q|k|v|o|gate|up|down)_proj"

    def __init__(self, base: Checkpoint, adapter: Adapter | None, cache: Cache) -> None:
        super().__init__(base, adapter)
        self.cache = cache
        self.side: int | None = adapter.card.get("picture_side") if adapter else None
        """In pixels, if the adapter was trained on smaller pictures than the model's own."""
        self._features = lru_cache(maxsize=256)(self._load_features)

    @cached_property
    def processor(self) -> Any:
        return self.base.load(transformers.AutoProcessor, do_image_splitting=False)

    def embed(self, prompt: Prompt) -> Embedded:
        tokenizer = self.processor.tokenizer
        names: list[Hashable] = []
        pieces = []

        def add(ids: list[int]) -> None:
            names.extend(ids)
            pieces.append(self._language.embed(ids))

        add([tokenizer.bos_token_id])
        for part in prompt:
            if isinstance(part, Picture):
                content = part.appearance()
                features = self._features(part, content)
                add(tokenizer.convert_tokens_to_ids(["<fake_token_around_image>", "<global-img>"]))
                names.extend((content, place) for place in range(len(features)))
                pieces.append(features.to(pieces[0].device))
                add(tokenizer.convert_tokens_to_ids(["<fake_token_around_image>"]))
            elif isinstance(part, Control):
                add(tokenizer.convert_tokens_to_ids([part.token]))
            else:
                add(encode_text(tokenizer, part)[-MAX_TEXT_TOKENS:])
        return names, torch.cat(pieces)

    def decoder(self, shared: Prompt, search: BeamSearch) -> Callable[[Sequence[Prompt]], list[list[Candidate]]]:
        """Decodes batches of prompts that follow `shared`, which is read once, and only if there is a batch."""
        tree = once(lambda: self.plant(shared))
        return lambda prompts: self.decode(tree(), [shared + prompt for prompt in prompts], search)

    @inference()
    def plant(self, *starts: Prompt) -> TokenTree:
        """A tree that holds the start of every prompt to come."""
        tree = TokenTree(self.model.model.text_model)
        tree.read([self.embed(start) for start in starts])
        return tree

    def decode(
        self, tree: TokenTree, prompts: Sequence[Prompt], search: BeamSearch, together: bool = False
    ) -> list[list[Candidate]]:
        twins = [twin for prompt in prompts for twin in (prompt, *(_about(prompt, rival) for rival in search.rivals))]
        found = self._language.search(tree, list(map(self.embed, twins)), search, together)
        tokenizer = self.processor.tokenizer
        return [[candidate_of(tokenizer, beam.tokens, beam.logprob, search.ends) for beam in beams] for beams in found]

    def likelihoods(self, tree: TokenTree, pairs: Sequence[tuple[Prompt, str]]) -> Sequence[torch.Tensor]:
        """For each prompt and text, the log-probability of each of the text's tokens."""
        answers = [encode_text(self.processor.tokenizer, text) for _, text in pairs]
        return self._language.likelihoods(tree, [self.embed(prompt) for prompt, _ in pairs], answers)

    def loss(self, samples: Sequence[tuple[Prompt, str]]) -> torch.Tensor:
        tokenizer = self.processor.tokenizer
        answers = [[*encode_text(tokenizer, text), tokenizer.eos_token_id] for _, text in samples]
        return self._language.loss([self.embed(prompt)[1] for prompt, _ in samples], answers)

    @cached_property
    def _language(self) -> Continuer:
        return Continuer(self.model.model.text_model, self.model.lm_head)

    def _load_features(self, picture: Picture, content: str) -> torch.Tensor:
        """[positions, width]. `content` is there to keep a changed file out of the memory cache."""
        # Our own adapters leave the vision tower alone, so they all share its output.
        outside = self.adapter.identity(self.base) if self.adapter and not self.adapter.card else None
        settings = [self.base.identity, outside, *filter(None, [self.side])]
        [features] = self.cache.map("Speaker: pictures", settings, [picture], self._encode, 1)
        return torch.from_numpy(features).to(self.base.dtype)

    @torch.no_grad()
    def _encode(self, pictures: list[Picture]) -> np.ndarray:
        images = [picture.open(small=True) for picture in pictures]
        sizing = {"do_resize": False, "max_image_size": {"longest_edge": self.side}} if self.side else {}
        pixels = self.processor.image_processor(images, return_tensors="pt", **sizing)
        # Training and decoding share these entries, so training's autocast must not shape them.
        device = device_of(self.model.model.vision_model)
        with torch.autocast(device.type, enabled=False):
            output = self.model.get_image_features(pixels["pixel_values"].to(device), return_dict=True)
        return torch.stack(list(output.pooler_output)).float().cpu().numpy()


def _about(prompt: Prompt, rival: Picture) -> Prompt:
    """With the rival in the place of the target, which is the last picture."""
    last = max(place for place, part in enumerate(prompt) if isinstance(part, Picture))
    return *prompt[:last], rival, *prompt[last + 1 :]
