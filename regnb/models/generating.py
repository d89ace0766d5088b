"""Beam search by transformers' own `generate`, one prompt at a time, for models that the token tree does not fit."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch

from regnb.models.beams import BeamSearch


@torch.inference_mode()
def generated(model: Any, inputs: Mapping[str, Any], search: BeamSearch) -> list[tuple[list[int], float]]:
    """Each beam's tokens up to its end, and their log-probability. The best comes first."""
    beams = search.width > 1
    with _pictures_in_order(model, inputs, search.width):
        output = model.generate(
            **inputs,
            max_new_tokens=search.max_tokens,
            eos_token_id=list(search.ends),
            do_sample=False,
            # Some models come with penalties for repeating their prompt, and a speaker must be free to repeat a name.
            repetition_penalty=1.0,
            no_repeat_ngram_size=0,
            num_beams=search.width,
            num_return_sequences=search.width,
            output_scores=True,
            return_dict_in_generate=True,
            **({"length_penalty": search.length_penalty} if beams else {}),
        )
    found = []
    for row, tokens in enumerate(output.sequences[:, inputs["input_ids"].shape[1] :].tolist()):
        length = next((n for n, token in enumerate(tokens, start=1) if token in search.ends), len(tokens))
        if beams:
            logprob = output.sequences_scores[row] * length**search.length_penalty
        else:
            logprob = sum(step[0].log_softmax(0)[token] for step, token in zip(output.scores, tokens, strict=True))
        found.append((tokens[:length], float(logprob)))
    return found


@contextmanager
def _pictures_in_order(model: Any, inputs: Mapping[str, Any], width: int) -> Iterator[None]:
    """Before 5.19, transformers copies pictures or tiles A and B for two beams as A, A, B, B. They read A, B, A, B."""
    several = {name: rows for name, rows in inputs.items() if torch.is_tensor(rows) and len(rows) > 1}

    def reorder(_: Any, positional: tuple, named: dict[str, Any]) -> tuple[tuple, dict[str, Any]]:
        for name, rows in several.items():
            if torch.is_tensor(named.get(name)) and named[name].equal(rows.repeat_interleave(width, dim=0)):
                named[name] = torch.cat([rows] * width)
        return positional, named

    with model.register_forward_pre_hook(reorder, with_kwargs=True, prepend=True):
        yield
