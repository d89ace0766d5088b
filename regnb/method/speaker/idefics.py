"""Running the paper's IDEFICS, which reads pictures through cross-attention. It takes one prompt at a time."""

from collections.abc import Callable, Sequence

import torch

from regnb.corpus import Candidate, Picture
from regnb.method.speaker.network import Network
from regnb.method.speaker.prompts import MAX_TEXT_TOKENS, Control, Prompt, candidate_of
from regnb.models.beams import BeamSearch, generated
from regnb.models.chat import inert, last_tokens
from regnb.models.devices import device_of

IMAGE, AROUND_IMAGE = "<image>", "<fake_token_around_image>"


class IdeficsNetwork(Network):
    # The paper does not name the layers that it adapted. These are the attention projections of the language model.
    lora_modules = r"model\.(layers|gated_cross_attn_layers)\..*\.(q|k|v|o)_proj"

    def decoder(self, shared: Prompt, search: BeamSearch) -> Callable[[Sequence[Prompt]], list[list[Candidate]]]:
        return lambda prompts: [self._decode(shared + prompt, search) for prompt in prompts]

    def loss(self, samples: Sequence[tuple[Prompt, str]]) -> torch.Tensor:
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
                part = last_tokens(tokenizer, part, MAX_TEXT_TOKENS)
                text += inert(tokenizer, part.lstrip(" ") if after_picture else part)
            after_picture = isinstance(part, Picture)
        return tokenizer.encode(text, add_special_tokens=False, verbose=False)

    def inputs(self, prompt: Prompt, tokens: list[int]) -> dict[str, torch.Tensor]:
        pictures = [part.open(small=True) for part in prompt if isinstance(part, Picture)]
        ids = torch.tensor([tokens])
        latest = (ids == self.processor.tokenizer.convert_tokens_to_ids(IMAGE)).cumsum(dim=1)
        inputs = {
            "input_ids": ids,
            "attention_mask": torch.ones_like(ids),
            "pixel_values": self.processor.image_processor(pictures, return_tensors="pt")[None],
            # [1, tokens, pictures]: a token attends to the latest picture alone.
            "image_attention_mask": torch.nn.functional.one_hot(latest, len(pictures) + 1)[..., 1:],
        }
        return {name: tensor.to(device_of(self.model)) for name, tensor in inputs.items()}

    def _decode(self, prompt: Prompt, search: BeamSearch) -> list[Candidate]:
        beams = generated(self.model, self.inputs(prompt, self.tokens(prompt)), search)
        return [candidate_of(self.processor.tokenizer, tokens, logprob, search.ends) for tokens, logprob in beams]
