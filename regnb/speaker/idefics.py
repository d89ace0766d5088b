"""Running the paper's IDEFICS, which reads pictures through cross-attention. It takes one prompt at a time."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import torch
import transformers

from regnb.corpus import Candidate, Picture
from regnb.models.adapters import Adapter
from regnb.models.beams import BeamSearch
from regnb.models.checkpoint import Checkpoint
from regnb.models.text import encode_text, inert
from regnb.speaker.prompts import MAX_TEXT_TOKENS, Control, Prompt, candidate_of

IMAGE, AROUND_IMAGE = "<image>", "<fake_token_around_image>"


class IdeficsNetwork:
    # The paper does not name the layers that it adapted. These are the attention projections of the language model.
    lora_modules = r"model\.(layers|gated_cross_attn_layers)\..*\.(q|k|v|o)_proj"

    def __init__(self, base: Checkpoint, adapter: Adapter | None) -> None:
        self.base, self.adapter = base, adapter

    @cached_property
    def processor(self) -> Any:
        return self.base.load(transformers.AutoProcessor)

    @cached_property
    def model(self) -> Any:
        model = self.base.load_model(transformers.IdeficsForVisionText2Text)
        return self.adapter.apply(model, self.base) if self.adapter else model

    def decoder(self, shared: Prompt, search: BeamSearch) -> Callable[[Sequence[Prompt]], list[list[Candidate]]]:
        return lambda prompts: [self._decode(shared + prompt, search) for prompt in prompts]

    def loss(self, samples: Sequence[tuple[Prompt, str]]) -> torch.Tensor:
        """The mean loss over the completions' tokens and the end of sequence."""
        tokenizer, losses = self.processor.tokenizer, []
        for prompt, completion in samples:
            # Tokenised with its prompt, as SentencePiece would put a space before a completion on its own.
            ids = [*self.tokens((*prompt, completion)), tokenizer.eos_token_id]
            wanted = torch.tensor(ids[len(self.tokens(prompt)) :])
            logits = self.model(**self.inputs(prompt, ids[:-1]), logits_to_keep=len(wanted), use_cache=False).logits[0]
            losses.append(torch.nn.functional.cross_entropy(logits.float(), wanted.to(logits.device), reduction="none"))
        return torch.cat(losses).mean()

    def tokens(self, prompt: Prompt) -> list[int]:
        """As the model's processor would give them, but for that it downloads any text that looks like an address."""
        tokenizer = self.processor.tokenizer
        text, after_picture = tokenizer.bos_token, False
        for part in prompt:
            if isinstance(part, Picture):
                text = text.rstrip(" ") + AROUND_IMAGE + IMAGE + AROUND_IMAGE
            elif isinstance(part, Control):
                text += part.token * (part.token in tokenizer.get_added_vocab())  # only the instruct models have it
            else:
                if len(ids := encode_text(tokenizer, part)) > MAX_TEXT_TOKENS:
                    part = tokenizer.decode(ids[-MAX_TEXT_TOKENS:])
                text += inert(tokenizer, part.lstrip(" ") if after_picture else part)
            after_picture = isinstance(part, Picture)
        return tokenizer.encode(text, add_special_tokens=False, verbose=False)

    def inputs(self, prompt: Prompt, tokens: list[int]) -> dict[str, torch.Tensor]:
        pictures = [part.open() for part in prompt if isinstance(part, Picture)]
        ids = torch.tensor([tokens])
        latest = (ids == self.processor.tokenizer.convert_tokens_to_ids(IMAGE)).cumsum(dim=1)
        inputs = {
            "input_ids": ids,
            "attention_mask": torch.ones_like(ids),
            "pixel_values": self.processor.image_processor(pictures, return_tensors="pt")[None],
            # [1, tokens, pictures]: a token attends to the latest picture alone.
            "image_attention_mask": torch.nn.functional.one_hot(latest, len(pictures) + 1)[..., 1:],
        }
        return {name: tensor.to(self.model.device) for name, tensor in inputs.items()}

    @torch.inference_mode()
    def _decode(self, prompt: Prompt, search: BeamSearch) -> list[Candidate]:
        ids, beams = self.tokens(prompt), search.width > 1
        output = self.model.generate(
            **self.inputs(prompt, ids),
            max_new_tokens=search.max_tokens,
            eos_token_id=list(search.ends),
            do_sample=False,
            num_beams=search.width,
            num_return_sequences=search.width,
            output_scores=True,
            return_dict_in_generate=True,
            **({"length_penalty": search.length_penalty} if beams else {}),
        )
        candidates = []
        for row, tokens in enumerate(output.sequences[:, len(ids) :].tolist()):
            length = next((n for n, token in enumerate(tokens, start=1) if token in search.ends), len(tokens))
            if beams:
                logprob = output.sequences_scores[row] * length**search.length_penalty
            else:
                logprob = sum(step[0].log_softmax(0)[token] for step, token in zip(output.scores, tokens, strict=True))
            candidates.append(candidate_of(self.processor.tokenizer, tokens[:length], float(logprob), search.ends))
        return candidates
