"""Running a model of the Idefics3 class, which reads a picture as a run of embeddings among the text's."""

import logging
from collections.abc import Hashable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from regnb.corpus import Candidate, Picture
from regnb.errors import RegnbError
from regnb.models.adapters import Adapter
from regnb.models.beams import BeamSearch
from regnb.models.checkpoint import Checkpoint
from regnb.models.text import encode_text
from regnb.models.tree import TokenTree
from regnb.records.cache import Cache
from regnb.speaker.prompts import Control, Prompt

LORA_MODULES = r".*text_model.*\.(q|k|v|o|gate|up|down)_proj"
MAX_TEXT_TOKENS = 768

logger = logging.getLogger("regnb")


class Network:
    def __init__(self, base: Checkpoint, adapter: Adapter | None, cache: Cache) -> None:
        self.base, self.adapter, self.cache = base, adapter, cache
        self._features = lru_cache(maxsize=256)(self._load_features)

    @cached_property
    def processor(self) -> Any:
        kind = self.base.load(transformers.AutoConfig).model_type
        if kind not in ("idefics3", "smolvlm"):
            raise RegnbError(f"{self.base.name} is a {kind} model; the speaker must be SmolVLM or Idefics3.")
        return self.base.load(transformers.AutoProcessor, do_image_splitting=False)

    @cached_property
    def model(self) -> Any:
        model = self.base.load_model(transformers.AutoModelForImageTextToText)
        return self.adapter.apply(model, self.base) if self.adapter else model

    def embed(self, prompt: Prompt) -> tuple[list[Hashable], torch.Tensor]:
        """A name for each position, by which shared prefixes are found, and the [positions, width] embeddings."""
        tokenizer = self.processor.tokenizer
        names: list[Hashable] = []
        pieces = []

        def add(ids: list[int]) -> None:
            names.extend(ids)
            pieces.append(self._lookup(ids))

        add([tokenizer.bos_token_id])
        for part in prompt:
            if isinstance(part, Picture):
                content = part.digest()
                features = self._features(part, content)
                add(tokenizer.convert_tokens_to_ids(["<fake_token_around_image>", "<global-img>"]))
                names.extend((content, place) for place in range(len(features)))
                pieces.append(features)
                add(tokenizer.convert_tokens_to_ids(["<fake_token_around_image>"]))
            elif isinstance(part, Control):
                add(tokenizer.convert_tokens_to_ids([part.token]))
            else:
                ids = encode_text(tokenizer, part)
                if len(ids) > MAX_TEXT_TOKENS:
                    logger.warning("The speaker sees only the last %d tokens of a long history.", MAX_TEXT_TOKENS)
                add(ids[-MAX_TEXT_TOKENS:])
        return names, torch.cat(pieces)

    @torch.inference_mode()
    def plant(self, shared: Prompt) -> TokenTree:
        """A tree that holds the start of every prompt to come."""
        names, embeddings = self.embed(shared)
        tree = TokenTree(self.model.model.text_model)
        tree.read(names, embeddings)
        return tree

    @torch.inference_mode()
    def decode(self, tree: TokenTree, prompts: Sequence[Prompt], search: BeamSearch) -> list[list[Candidate]]:
        """Search on from all the prompts together, and leave the tree as it was."""

        def step(parents: list[int], tokens: list[int]) -> tuple[range, torch.Tensor]:
            states = tree.grow(parents, self._lookup(tokens))
            return range(len(tree) - len(tokens), len(tree)), self._logprobs(states)

        trunk = len(tree)
        nodes, states = zip(*(tree.read(*self.embed(prompt)) for prompt in prompts), strict=True)
        found = search(step, nodes, self._logprobs(torch.stack(states)))
        tree.prune(trunk)
        return [[self._candidate(beam.tokens, beam.logprob, search) for beam in beams] for beams in found]

    def loss(self, samples: Sequence[tuple[Prompt, str]]) -> torch.Tensor:
        """The mean loss over the completions' tokens and the end of sequence. Only these get logits."""
        tokenizer = self.processor.tokenizer
        answers = [[*encode_text(tokenizer, text), tokenizer.eos_token_id] for _, text in samples]
        rows = [
            torch.cat([self.embed(prompt)[1], self._lookup(answer[:-1])])
            for (prompt, _), answer in zip(samples, answers, strict=True)
        ]
        # Causal attention never looks ahead to padding on the right, so it needs no mask.
        decoder = self.model.model.text_model
        states = decoder(inputs_embeds=pad_sequence(rows, batch_first=True), use_cache=False).last_hidden_state
        ends = [states[n, len(rows[n]) - len(answer) : len(rows[n])] for n, answer in enumerate(answers)]
        logprobs = self._logprobs(torch.cat(ends))
        wanted = torch.tensor([token for answer in answers for token in answer], device=logprobs.device)
        return torch.nn.functional.nll_loss(logprobs, wanted)

    def _candidate(self, tokens: Sequence[int], logprob: float, search: BeamSearch) -> Candidate:
        finished = tokens[-1] in search.ends
        text = self.processor.tokenizer.decode(tokens[:-1] if finished else tokens, skip_special_tokens=True)
        return Candidate(" ".join(text.split()), logprob, finished)

    def _lookup(self, ids: list[int]) -> torch.Tensor:
        return self.model.get_input_embeddings()(torch.tensor(ids, dtype=torch.long, device=self.model.device))

    def _logprobs(self, states: torch.Tensor) -> torch.Tensor:
        return self.model.lm_head(states).float().log_softmax(dim=-1)

    def _load_features(self, picture: Picture, content: str) -> torch.Tensor:
        """[positions, width]. `content` is there to keep a changed file out of the memory cache."""
        # Our own adapters leave the vision tower alone, so they all share its output.
        outside = self.adapter if self.adapter and not self.adapter.card else None
        [features] = self.cache.map("Speaker: pictures", [self.base.identity, outside], [picture], self._encode, 1)
        return torch.from_numpy(features).to(self.model.device, self.base.dtype)

    @torch.no_grad()
    def _encode(self, pictures: list[Picture]) -> np.ndarray:
        pixels = self.processor.image_processor([picture.open() for picture in pictures], return_tensors="pt")
        # Training and decoding share these entries, so training's autocast must not shape them.
        with torch.autocast(self.model.device.type, enabled=False):
            output = self.model.get_image_features(pixels["pixel_values"].to(self.model.device), return_dict=True)
        return torch.stack(list(output.pooler_output)).float().cpu().numpy()
