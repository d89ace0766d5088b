"""The speaker's two prompts, for fine-tuning (Appendix D) and in context, and the support examples (Appendix C)."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import cycle, groupby, islice
from string import Formatter
from typing import Any, NamedTuple

from regnb.corpus import WINDOW, Candidate, Corpus, Mention, Picture
from regnb.corpus.forms import FORMS, form
from regnb.errors import RegnbError
from regnb.models.chat import END, START, Chat, Turn, prompting_name, turn, unmarked
from regnb.records.cache import digest


class Control(NamedTuple):
    """One of the model's control tokens, as opposed to text that happens to spell it."""

    token: str


Prompt = tuple[str | Control | Picture, ...]

MAX_TEXT_TOKENS, MAX_RIVALS = 768, 24
END_OF_TURN = Control("<end_of_utterance>")
TEMPLATE = "{rivals}{dialogue} {picture}\nContinue the last message with only the words that refer to this picture."
FIELDS = ("dialogue", "picture", "rivals")
CONTRAST = "Your words must tell the next picture apart from those.\n"


@dataclass(frozen=True)
class Prompting:
    """How a speaker without an adapter is asked."""

    window: int = WINDOW
    support: Sequence[Mention] = ()
    rivals: bool = False
    template: str = ""

    def __post_init__(self) -> None:
        try:
            named = {name for _, name in self._pieces() if name is not None}
        except ValueError as error:
            raise RegnbError(f"prompt cannot be read: {error}. Write a brace of your own as {{{{ or }}}}.") from error
        if unknown := sorted(named - set(FIELDS)):
            raise RegnbError(f"prompt has the field {{{unknown[0]}}}. Its fields can be {', '.join(FIELDS)}.")
        if lacking := sorted({"picture", *["rivals"] * self.rivals} - named):
            raise RegnbError(f"prompt must have the field {{{lacking[0]}}}.")

    def __str__(self) -> str:
        template = f",prompt={digest(self.template)[:7]}" if self.template else ""
        return prompting_name(self.window, self.support) + ",rivals" * self.rivals + template

    @property
    def is_plain(self) -> bool:
        """Whether a speaker with an adapter could do as well."""
        return not (self.support or self.rivals or self.template)

    def asking(self, mention: Mention) -> Turn:
        rivals = labelled_rivals(rivals_of(mention)) if self.rivals else []
        fields: dict[Any, Any] = {"dialogue": [mention.transcript(self.window)], "picture": mention.referents}
        fields |= {"rivals": rivals, None: []}
        return turn("user", *_joined([part for text, name in self._pieces() for part in (text, *fields[name])]))

    def solved(self) -> Chat:
        """The support examples, each with its own task, history and picture."""
        pairs = [(self.asking(example), turn("assistant", example.expression)) for example in self.support]
        return tuple(said for pair in pairs for said in pair)

    def _pieces(self) -> list[tuple[str, str | None]]:
        return [(text, name) for text, name, _, _ in Formatter().parse(self.template or TEMPLATE)]


def completion_prompt(mention: Mention, window: int) -> Prompt:
    return f"{unmarked(mention.transcript(window))} ", *mention.referents, START


def completion(mention: Mention) -> str:
    return f" {unmarked(mention.expression)}{END}"


def chat_prompt(chat: Chat) -> Prompt:
    """In the User-Assistant template that SmolVLM and IDEFICS share."""
    parts: list[Any] = []
    for role, said in chat:
        if role == "user":
            parts += [*_joined(["User: " if isinstance(said[0], str) else "User:", *said]), END_OF_TURN, "\nAssistant:"]
        else:
            parts += [f" {said[0]}", END_OF_TURN, "\n"]
    return tuple(parts)


def rivals_of(mention: Mention) -> tuple[Picture, ...]:
    rivals = tuple(picture for picture in mention.context if picture not in mention.referents)
    if len(rivals) > MAX_RIVALS:
        raise RegnbError(f"Mention {mention.id} has {len(rivals)} distractors, and a speaker takes {MAX_RIVALS}.")
    return rivals


def labelled_rivals(rivals: Sequence[Picture]) -> list[str | Picture]:
    """The other pictures, to go before the target."""
    shown = [part for n, rival in enumerate(rivals, start=1) for part in (f"Other picture {n}: ", rival, "\n")]
    return [*shown, CONTRAST] if rivals else []


def _joined(parts: Sequence[str | Picture]) -> list[str | Picture]:
    """With each run of texts as one, so that it is tokenised as a whole."""
    joined: list[Any] = []
    for is_text, run in groupby(filter(None, parts), key=lambda part: isinstance(part, str)):
        parts = list(run)
        joined += ["".join(map(str, parts))] if is_text else parts
    return joined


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
