"""One dialogue and one source's expressions, as the steps of a questionnaire."""

import random
from collections.abc import Iterable, Mapping, Sequence

from more_itertools import map_reduce

from regnb.corpus import Mention, Picture
from regnb.study.plan import History, Line, Step

GAP = "…"


def outermost(mentions: Iterable[Mention]) -> list[Mention]:
    """A dialogue's mentions in order, without those inside another, whose place a system's words would remove."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda m: (m.position, m.start, m.number)):
        if not kept or (mention.position, mention.start) >= (kept[-1].position, kept[-1].end):
            kept.append(mention)
    return kept


def ask(
    said: Mapping[Mention, str],
    silent: Sequence[Mention],
    history: History,
    files: Mapping[Picture, str],
    wording: bool = False,
) -> tuple[list[Line], list[Step]]:
    """The lines of the dialogue and a question for each mention in `said`, which is in order.

    `silent` are the dialogue's mentions for which the corpus has no words.
    """
    replaced = dict.fromkeys(silent, "") | (dict(said) if history == "source" else {})
    replaced_at = map_reduce(replaced, lambda mention: mention.position)
    said_at = map_reduce(said, lambda mention: mention.position)
    last = list(said)[-1]
    dialogue = last.dialogue
    lines, steps, heading = [], [], ""
    for position, message in enumerate(dialogue.messages[: last.position + 1]):
        current = ". ".join(filter(None, [message.round and f"Round {message.round}", message.task]))
        if current != heading:
            lines.append(Line(speaker="", text=(heading := current)))
        speaker = dialogue.letters[message.speaker]
        reworded = {m: replaced[m] for m in outermost(replaced_at.get(position, []))}
        for mention in said_at.get(position, []):
            before = {
                m: words for m, words in reworded.items() if (m.start, m.number) < (mention.start, mention.number)
            }
            steps.append(
                Step(
                    mention=mention.id,
                    earlier=len(lines),
                    opening=Line(speaker=speaker, text=_reword(message.text[: mention.start], before)),
                    expression=said[mention].strip() or GAP,
                    pictures=sorted(files[picture] for picture in mention.context),
                    target=files[mention.target],
                    own=bool(message.hearer_context),
                    wording=wording,
                )
            )
        lines.append(Line(speaker=speaker, text=_reword(message.text, reworded)))
    return lines, steps


def with_checks(questions: Sequence[Step], every: int) -> list[Step]:
    """Add attention checks. Each names a picture by its number, so it gives away nothing about the dialogue."""
    pictures = max((question.pictures for question in questions), key=len)
    chance = random.Random(questions[0].mention)
    steps = []
    for count, question in enumerate(questions, start=1):
        steps.append(question)
        if count % every == 0:
            place = chance.randrange(len(pictures))
            steps.append(
                Step(
                    mention=None,
                    earlier=0,
                    opening=Line(speaker="", text="This is an attention check. Please choose "),
                    expression=f"picture {place + 1}",
                    pictures=pictures,
                    target=pictures[place],
                )
            )
    return steps


def _reword(text: str, replaced: Mapping[Mention, str]) -> str:
    for mention, words in reversed(list(replaced.items())):
        text = text[: mention.start] + (words.strip() or GAP) + text[mention.end :]
    return text
