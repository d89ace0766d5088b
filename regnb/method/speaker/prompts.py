"""The speaker's two prompts: the fine-tuning format of Appendix D and the User-Assistant one of Appendix C."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from regnb.corpus import Candidate, Mention, Picture
from regnb.models.chat import Chat, Turn, turn
from regnb.models.text import END, START, unmarked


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
