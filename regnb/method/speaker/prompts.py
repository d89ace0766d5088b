"""The speaker's two prompts, for fine-tuning (Appendix D) and in context, and the support examples (Appendix C)."""

import random
from collections.abc import Collection, Sequence
from itertools import cycle, islice
from typing import Any, NamedTuple

from regnb.corpus import Candidate, Corpus, Mention, Picture
from regnb.corpus.forms import FORMS, form
from regnb.errors import RegnbError
from regnb.models.chat import END, START, Chat, Turn, turn, unmarked


class Control(NamedTuple):
    """One of the model's control tokens, as opposed to text that happens to spell it."""

    token: str


Prompt = tuple[str | Control | Picture, ...]

MAX_TEXT_TOKENS = 768
END_OF_TURN = Control("<end_of_utterance>")
REQUEST = "\nContinue the last message with only the words that refer to this picture."


def completion_prompt(mention: Mention, window: int) -> Prompt:
    return f"{unmarked(mention.transcript(window))} ", *mention.referents, START


def completion(mention: Mention) -> str:
    return f" {unmarked(mention.expression)}{END}"


def chat_prompt(mention: Mention, window: int) -> Prompt:
    return f"User: {mention.transcript(window)} ", *mention.referents, REQUEST, END_OF_TURN, "\nAssistant:"


def support_prompt(support: Sequence[Mention], window: int) -> Prompt:
    """Solved examples, each with its own task, history and picture, to go before a `chat_prompt`."""
    turns = [(*chat_prompt(example, window), f" {example.expression}", END_OF_TURN, "\n") for example in support]
    return tuple(part for turn in turns for part in turn)


def asking_turn(mention: Mention, window: int) -> Turn:
    """The words of `chat_prompt`, for a model that has a template of its own."""
    return turn("user", f"{mention.transcript(window)} ", *mention.referents, REQUEST)


def support_turns(support: Sequence[Mention], window: int) -> Chat:
    solved = [(asking_turn(example, window), turn("assistant", example.expression)) for example in support]
    return tuple(said for pair in solved for said in pair)


def as_text(prompt: Prompt) -> str:
    """For people to read, with each picture's id in its place."""
    return "".join(p if isinstance(p, str) else p.token if isinstance(p, Control) else f"<{p.id}>" for p in prompt)


def candidate_of(tokenizer: Any, tokens: Sequence[int], logprob: float, ends: Collection[int]) -> Candidate:
    """What the model wrote after a prompt, without its end marker."""
    finished = tokens[-1] in ends
    text = tokenizer.decode(tokens[:-1] if finished else tokens, skip_special_tokens=True)
    return Candidate(" ".join(text.split()), logprob, finished)


def support_examples(corpus: Corpus, shots: int, *, seed: int = 0) -> list[Mention]:
    """Draw a description, a pronoun, a one-anaphor and a bare proform, and then go round again.

    Where a form has run out, an example of another takes its place.
    Pass the training sets only: `corpus.without("dogs")`. With one seed, more shots extend the same examples.
    """
    usable = [mention for mention in corpus.targets if mention.target.path and mention.expression]
    if len(usable) < shots:
        raise RegnbError(f"{shots} shots need more than the training sets' {len(usable)} expressions with a picture.")
    random.Random(seed).shuffle(usable)
    support: list[Mention] = []
    for name in islice(cycle(FORMS), shots):
        place = next((place for place, mention in enumerate(usable) if form(mention.expression) == name), 0)
        support.append(usable.pop(place))
    return support
