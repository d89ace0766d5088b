"""From English to events. This is the only place that decides what a message does."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from regnb.partner import english
from regnb.partner.english import content, plain
from regnb.partner.hearing.cuts import cut
from regnb.partner.hearing.hearer import Hearer
from regnb.partner.memory.events import Answered, Confirmed, Event, Mentioned, Rejected, Said
from regnb.partner.memory.state import Memory, Talk
from regnb.partner.models.finder import Act, Found, Span

BRIEF = 12  # words beside its mentions. In a discussion, a longer message is an argument and no correction

Links = Mapping[Span, tuple[str, ...]]
"""The pictures of any span whose meaning is known."""


def find(hearer: Hearer, text: str) -> Found:
    """The finder's reading. A message of which it marks nothing may still be a name that it cannot know."""
    memory = hearer.memory
    found, words = hearer.parts.finder.find(text, [said.text for said in memory.messages]), content(plain(text))
    playing = memory.vectors[memory.in_play[1:]]
    found = found._replace(spans=[part for span in found.spans for part in cut(hearer.parts, playing, text, span)])
    shared = max((words & name.words for name in memory.standing_names()), key=len, default=frozenset())
    if found.spans or found.act not in (Act.PLAIN, Act.CHAT) or not shared or len(shared) < 0.6 * len(words):
        return found
    known = [word for word in re.finditer(r"[^\W_]+", text) if content(word[0]) & shared]
    return Found([Span(known[0].start(), known[-1].end())]) if known else found


def read(memory: Memory, text: str, ours: bool, found: Found, links: Links | None = None) -> tuple[Said, list[Event]]:
    """A whole message, and the events that it brings."""
    links = links or {}
    said = Said(text, ours, bool(english.HAVING.search(text)), "?" in text or bool(english.GUESSING.search(text)))
    verdict = _verdict(memory, said, found)
    spans = found.spans
    if isinstance(verdict, Confirmed | Rejected):
        spans = [span for span in spans if span in links or _survives(text, span, verdict)]
    mentions = [
        Mentioned(*span, links.get(span, ()), "renaming" if _renames(text, span) else "new")
        for span in _backwards_first(text, spans)
    ]
    talk = memory.talk
    if found.act == Act.MORE and talk and talk.last.ours == ours and memory.turn - talk.turn <= 1 and not links:
        mentions = _as_more(text, mentions)
    return said, [*filter(None, [verdict]), *mentions]


def _verdict(memory: Memory, said: Said, found: Found) -> Event | None:
    """What the message says of the description under way."""
    talk, act = memory.talk, found.act
    directing = bool(talk and talk.last.ours == said.ours)
    if talk and directing and len(talk.options) > 1:
        for left, pattern in english.CHOICES.items():
            if pattern.fullmatch(said.text):
                return Confirmed(*left) if left else Rejected()
    answerable = bool(talk and directing and talk.options)
    if said.ours and not directing and (act in (Act.YES, Act.NO) or (act == Act.WRONG and memory.apart)):
        return Answered(act == Act.YES)
    if not talk or talk.last.scene != memory.scene and not answerable:
        return None
    if act == Act.YES and len(talk.options) < 2 and (talk.options or not directing):
        return Confirmed()
    beside = len(english.split(said.text)) - sum(len(english.split(said.text[a:b])) for a, b, _ in found.spans)
    mending = directing and not (english.NEGATIVE.search(said.text) or english.MISTAKEN.search(said.text))
    if (beside > BRIEF or mending) and not talk.options and memory.setting == "shared":
        return None  # "my mistake" is about the speaker's own words
    if act == Act.PUZZLED and not directing:
        return Rejected(puzzled=True, denied=_denied(said.text, talk))
    # A plain no may be about taste, or about who has what. From the director, straight after a guess, it corrects.
    guessed = english.CHECKING.search(memory.messages[-1].text)
    corrects = (
        answerable
        or guessed
        or (not memory.apart and memory.turn - talk.turn <= 1 and len(english.split(said.text)) < 3)
    )
    if (act == Act.WRONG and (directing or not memory.apart)) or (act == Act.NO and directing and corrects):
        return Rejected(denied=() if directing else _denied(said.text, talk))
    if act == Act.NO and not directing and not memory.apart and (denied := _denied(said.text, talk)):
        return Rejected(puzzled=True, denied=denied)
    return None


def _denied(text: str, talk: Talk) -> tuple[str, ...]:
    """The words of the description that come back after a negative. Its subject is denied only if nothing else is."""
    clauses = [clause for clause in re.split(r"[,.?!;]", text) if english.NEGATIVE.search(clause)]
    echoed = content(" ".join(clauses)) & talk.words
    subject = content("".join(english.phrases(talk.last.text)[0].split()[-1:]))
    return tuple(sorted(echoed - subject or echoed))


def _survives(text: str, span: Span, verdict: Confirmed | Rejected) -> bool:
    """In "not that one" and "nobody is on a bench", nothing is referred to. In "no, the other one", something is."""
    words = text[span.start : span.end]
    if isinstance(verdict, Confirmed):
        return not any(pattern.fullmatch(text) for pattern in english.CHOICES.values())
    return not content(words) & set(verdict.denied) and bool(content(words) or english.OTHER.search(words))


def _renames(text: str, span: Span) -> bool:
    return bool(english.NAMING.search(text, max(0, span.start - 40), span.start))


def _backwards_first(text: str, spans: Sequence[Span]) -> list[Span]:
    """A pronoun that points forwards is heard after the name that it points to."""
    clause = english.SUBORDINATE.match(text)
    ahead = [span for span in spans if clause and span.end <= clause.end()]
    rest = spans[len(ahead) :]
    if rest and content(text[rest[0].start : rest[0].end]) and not any(content(text[s.start : s.end]) for s in ahead):
        return [rest[0], *ahead, *rest[1:]]
    return list(spans)


def _as_more(text: str, mentions: list[Mentioned]) -> list[Mentioned]:
    """All of the message adds to the description, through its first mention."""
    first, *rest = mentions or [Mentioned(0, len(text))]
    remark = "" if content(text[first.start : first.end]) else text
    return [replace(first, several=False, role="more", remark=remark), *rest]


def whole_description(hearer: Hearer, text: str, found: Found) -> Found:
    """In a game, a director's message is about one picture, so all that it says of it is one mention."""
    talk, lexicon = hearer.memory.talk, hearer.parts.lexicon
    named = [span for span in found.spans if content(text[span.start : span.end])]
    words = list(re.finditer(r"[^\W_]+", english.NO_WORDS.sub(lambda none: " " * len(none[0]), text)))
    telling = [word for word in words if any(map(lexicon.describes, content(word[0])))]
    answers = talk and not talk.last.ours and found.act != Act.PLAIN
    if not named and (answers or found.act in (Act.CHAT, Act.YES, Act.PUZZLED, Act.WRONG) or not telling):
        return found
    start = named[0].start if named and (not talk or found.act != Act.MORE) else words[0].start()
    if re.fullmatch(r"\W*not? ", text[:start], re.I) and not talk:
        start = 0
    end = max([span.end for span in named] + [word.end() for word in telling])
    return Found([Span(start, end)], found.act)


def question_in(text: str, found: Found) -> str:
    """What a matcher asks about how the target looks, as opposed to a guess at it or a question about us."""
    named = [span for span in found.spans if content(text[span.start : span.end])]
    asked = english.OPEN_QUESTION.search(text) or english.YES_OR_NO.search(text)
    if (
        not asked
        or english.GUESSING.search(text)
        or english.PERSONAL.search(asked[1])
        or (named[1:] and " or " in text)
    ):
        return ""
    looks = english.AUXILIARY.search(asked[1]) and content(asked[1]) and not english.NEGATIVE.search(asked[1])
    if found.act == Act.PUZZLED and not looks:  # "What bench? There is none."
        return ""
    return plain(asked[1]).rstrip("?. ") + "?"
