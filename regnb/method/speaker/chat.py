"""Running any chat vision-language model through its own processor and chat template, one prompt at a time."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import jinja2
import torch
import transformers

from regnb.corpus import Candidate, Mention, Picture
from regnb.errors import RegnbError
from regnb.method.speaker.network import Network
from regnb.method.speaker.prompts import MAX_TEXT_TOKENS, Prompting, candidate_of
from regnb.models.beams import BeamSearch, generated
from regnb.models.chat import Chat, chat_text, encode_text, inert, last_tokens, pictures_of, shown, turn
from regnb.models.devices import device_of

ANSWER = "ANSWER"


class ChatNetwork(Network):
    """With or without an adapter, the model is asked in a user's turn and answers in its own."""

    @cached_property
    def lora_modules(self) -> str:
        """Every linear layer in the blocks of the language model."""
        model = self.base.skeleton(transformers.AutoModelForImageTextToText)
        language = set(model.get_decoder().modules())
        names = (name for name, layer in model.named_modules() if layer in language and type(layer) is torch.nn.Linear)
        patterns = {re.sub(r"\\\.\d+\\\.", r"\\.\\d+\\.", re.escape(name)) for name in names}
        return "|".join(sorted(pattern for pattern in patterns if r"\d+" in pattern))

    def asked(self, chat: Chat) -> Chat:
        return chat

    def own(self, mention: Mention, prompting: Prompting) -> Chat:
        return (prompting.asking(mention),)

    def sample(self, mention: Mention, window: int) -> tuple[Chat, str]:
        return self.own(mention, Prompting(window)), " ".join(mention.expression.split())

    def as_text(self, prompt: Chat) -> str:
        return chat_text(prompt)

    def ends(self) -> list[int]:
        tokenizer = self.processor.tokenizer
        ends = encode_text(tokenizer, "\n")[-1], tokenizer.convert_tokens_to_ids(self._end_of_turn)
        return sorted({*ends, tokenizer.eos_token_id} - {None})

    def decoder(self, shared: Chat, search: BeamSearch) -> Callable[[Sequence[Chat]], list[list[Candidate]]]:
        return lambda prompts: [self._decode(shared + prompt, search) for prompt in prompts]

    def loss(self, samples: Sequence[tuple[Chat, str]]) -> torch.Tensor:
        tokenizer, losses = self.processor.tokenizer, []
        for chat, expression in samples:
            opening = self._opening(chat)
            text = opening + inert(tokenizer, expression) + self._end_of_turn
            length = len(tokenizer.tokenize(text)) - len(tokenizer.tokenize(opening.rstrip(" ")))
            inputs = self.inputs(chat, text)
            keep = {"logits_to_keep": length + 1} if self._keeps_logits else {}
            logits = self.model(**inputs, **keep, use_cache=False).logits[0, -length - 1 : -1]
            wanted = inputs["input_ids"][0, -length:].to(logits.device)
            losses.append(torch.nn.functional.cross_entropy(logits.float(), wanted, reduction="none"))
        return torch.cat(losses).mean()

    def inputs(self, chat: Chat, text: str) -> Any:
        start, pictures = self.processor.tokenizer.bos_token, [shown(picture) for picture in pictures_of(chat)]
        options = {"add_special_tokens": False} if start and text.startswith(start) else {}
        inputs = self.processor(text=[text], images=[pictures], return_tensors="pt", **options)
        return inputs.to(device=device_of(self.model), dtype=self.base.dtype)

    def _decode(self, chat: Chat, search: BeamSearch) -> list[Candidate]:
        own = self.model.generation_config.eos_token_id or []
        search = replace(search, ends={*search.ends, *(own if isinstance(own, list) else [own])})
        beams = generated(self.model, self.inputs(chat, self._opening(chat).rstrip(" ")), search)
        return [self._candidate(tokens, logprob, search) for tokens, logprob in beams]

    def _candidate(self, tokens: list[int], logprob: float, search: BeamSearch) -> Candidate:
        """Many tokens hold a line break among other characters, and decoding stops only at the bare one."""
        tokenizer = self.processor.tokenizer
        line, more, _ = tokenizer.decode(tokens, skip_special_tokens=True).lstrip().partition("\n")
        if more:
            return Candidate(" ".join(line.split()), logprob)
        return candidate_of(tokenizer, tokens, logprob, search.ends)

    def _opening(self, chat: Chat) -> str:
        """The text up to the first word of the answer.

        Before an answer, a template may write more than its generation prompt: a space, or the end of a block of
        thought, which a reasoning model would otherwise go on to fill.
        """
        asked, answered = self._rendered(chat, True), self._answered(chat)[0]
        return answered if answered.startswith(asked) else asked

    @cached_property
    def _end_of_turn(self) -> str:
        """The control token that the template writes after an answer. Some write none."""
        tokenizer = self.processor.tokenizer
        after = tokenizer.tokenize(self._answered((turn("user", "?"),))[1].strip())
        return after[0] if after and after[0] in tokenizer.get_added_vocab() else tokenizer.eos_token

    @cached_property
    def _keeps_logits(self) -> bool:
        return "logits_to_keep" in inspect.signature(self.model.forward).parameters

    def _answered(self, chat: Chat) -> tuple[str, str]:
        """What the template writes before and after an answer to the chat."""
        before, _, after = self._rendered((*chat, turn("assistant", ANSWER)), False).rpartition(ANSWER)
        return before, after

    def _rendered(self, chat: Chat, asking: bool) -> str:
        if not (template := getattr(self.processor, "chat_template", None)):
            raise RegnbError(f"{self.base.name} has no chat template, so it cannot be the speaker. Use its chat model.")
        messages = [{"role": role, "content": list(map(self._part, parts))} for role, parts in chat]
        options = {"enable_thinking": False} if "enable_thinking" in str(template) else {}
        try:
            return self.processor.apply_chat_template(messages, add_generation_prompt=asking, tokenize=False, **options)
        except jinja2.TemplateError as error:
            raise RegnbError(f"The chat template of {self.base.name} refuses the prompt: {error}") from error

    def _part(self, part: str | Picture) -> dict[str, str]:
        if isinstance(part, Picture):
            return {"type": "image"}
        tokenizer = self.processor.tokenizer
        return {"type": "text", "text": inert(tokenizer, last_tokens(tokenizer, part, MAX_TEXT_TOKENS))}
