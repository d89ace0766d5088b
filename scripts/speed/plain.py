"""The loop that a careful researcher would write: float32, one tile a picture, one mention at a time.

It shares only the prompts and the models' files with the tuned path, so the tests also use it as the reference.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

from regnb.corpus import WINDOW, Mention, Picture
from regnb.method.describer import local as describer
from regnb.method.describer import marked_prompt
from regnb.method.selection import pooled_scores
from regnb.method.speaker import local as speaker
from regnb.method.speaker import prompts
from regnb.method.speaker.smolvlm import SmolNetwork
from regnb.models import Recipe
from regnb.models.chat import END
from regnb.models.checkpoint import Checkpoint


def load(auto_class: Any, name: str, adapter: Path | None = None) -> Any:
    model = Checkpoint(name).load(auto_class, dtype=torch.float32)
    return (peft.PeftModel.from_pretrained(model, adapter).merge_and_unload() if adapter else model).eval()


class PlainSpeaker:
    def __init__(self, name: str, adapter: Path | None = None) -> None:
        self.processor = Checkpoint(name).load(transformers.AutoProcessor, do_image_splitting=False)
        self.model = load(transformers.AutoModelForImageTextToText, name, adapter)

    def inputs(self, prompt: prompts.Prompt) -> Any:
        text = "".join("<image>" if isinstance(part, Picture) else getattr(part, "token", part) for part in prompt)
        pictures = [part.open(small=True) for part in prompt if isinstance(part, Picture)]
        return self.processor(text=self.processor.tokenizer.bos_token + text, images=pictures, return_tensors="pt")

    @torch.inference_mode()
    def generate(self, prompt: prompts.Prompt, width: int, end: str, length_penalty: float) -> list[str]:
        tokenizer, inputs = self.processor.tokenizer, self.inputs(prompt)
        ends = [tokenizer.encode(end, add_special_tokens=False)[0], tokenizer.eos_token_id]
        beams = {"num_beams": width, "num_return_sequences": width, "length_penalty": length_penalty}
        output = self.model.generate(
            **inputs,
            max_new_tokens=speaker.MAX_TOKENS,
            eos_token_id=ends,
            do_sample=False,
            **(beams if width > 1 else {}),
        )
        rows = [
            [token for token in row if token not in ends] for row in output[:, inputs["input_ids"].shape[1] :].tolist()
        ]
        return [" ".join(text.split()) for text in tokenizer.batch_decode(rows, skip_special_tokens=True)]

    def beam(self, mention: Mention, length_penalty: float = 0.0) -> list[str]:
        return self.generate(prompts.completion_prompt(mention, WINDOW), 6, END, length_penalty)

    def few_shot(self, mention: Mention, support: Sequence[Mention]) -> list[str]:
        prompting = prompts.Prompting(support=support)
        return self.generate(prompts.chat_prompt((*prompting.solved(), prompting.asking(mention))), 1, "\n", 1)

    def loss(self, mention: Mention) -> torch.Tensor:
        tokenizer = self.processor.tokenizer
        answer = prompts.completion(mention) + tokenizer.eos_token
        inputs = self.inputs((*prompts.completion_prompt(mention, WINDOW), answer))
        labels = inputs["input_ids"].clone()
        labels[:, : -len(tokenizer.encode(answer, add_special_tokens=False))] = -100
        return self.model(**inputs, labels=labels, use_cache=False).loss

    def train(self, mentions: Sequence[Mention], recipe: Recipe) -> None:
        config = peft.LoraConfig(
            r=recipe.rank, lora_alpha=recipe.alpha, lora_dropout=recipe.dropout, target_modules=SmolNetwork.lora_modules
        )
        self.model = peft.get_peft_model(self.model, config).train()
        optimiser = torch.optim.AdamW([w for w in self.model.parameters() if w.requires_grad], lr=recipe.rate)
        for count, mention in enumerate(mentions, start=1):
            (self.loss(mention) / recipe.batch_size).backward()
            if count % recipe.batch_size == 0:
                optimiser.step()
                optimiser.zero_grad()


class PlainGuide:
    def __init__(self, describer_name: str, adapter: Path | None, listener_name: str) -> None:
        self.tokenizer = Checkpoint(describer_name).load(transformers.AutoTokenizer)
        self.describer = load(transformers.AutoModelForSeq2SeqLM, describer_name, adapter)
        self.processor = Checkpoint(listener_name).load(transformers.AutoProcessor)
        self.listener = load(transformers.AutoModel, listener_name)

    @torch.inference_mode()
    def describe(self, mention: Mention, expressions: list[str]) -> list[str]:
        texts = [marked_prompt(mention, expression, WINDOW) for expression in expressions]
        inputs = self.tokenizer(texts, padding=True, return_tensors="pt")
        output = self.describer.generate(**inputs, max_new_tokens=describer.MAX_TOKENS)
        return [text.strip() for text in self.tokenizer.batch_decode(output, skip_special_tokens=True)]

    @torch.inference_mode()
    def logits(self, mention: Mention, descriptions: list[str]) -> torch.Tensor:
        texts, pictures = (
            [text.lower() for text in descriptions],
            [picture.open(small=True) for picture in mention.context],
        )
        inputs = self.processor(text=texts, images=pictures, padding="max_length", truncation=True, return_tensors="pt")
        return self.listener(input_ids=inputs["input_ids"], pixel_values=inputs["pixel_values"]).logits_per_text

    def choose(self, mention: Mention, expressions: list[str]) -> tuple[str, bool]:
        """Rerank's expression, and whether the listener finds the target from it."""
        logits = self.logits(mention, self.describe(mention, expressions)).numpy()
        target = mention.context.index(mention.target)
        chosen = int(pooled_scores(logits, target).argmax())
        return expressions[chosen], bool(logits[chosen].argmax() == target)
