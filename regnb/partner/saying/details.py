"""Several short details of each picture, each checked by itself. No question is for one kind of picture."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from regnb.corpus import Candidate, Picture
from regnb.corpus.phrases import chunks, tag
from regnb.partner.english import (
    DETERMINER,
    PREPOSITIONS,
    content,
    is_noun,
    is_plural,
    phrases,
    undetermined,
    with_article,
)
from regnb.partner.models.looking import Ask, Eyes
from regnb.partner.models.parts import Parts

CAPTIONS = (
    ("Describe this photo in one short sentence.", "A photo of"),
    ("Describe this photo in detail.", "The image shows"),
)
CAPTION_TOKENS, ANSWER_TOKENS, TOGETHER = 19, 9, 4


class Probe(NamedTuple):
    kind: str
    question: str
    start: str
    wording: str
    """How its answer follows the subject. Empty for an adjective, which goes before."""
    person: bool | None = None
    """Whether it is only for people, or only for the rest."""


# `{s}` is the picture's subject. Two details are joined in this order.
PROBES = (
    Probe("colour", "What color is the {s}?", "The {s} {be}", "", person=False),
    Probe("clothes", "What {be} the {s} wearing?", "The {s} {be} wearing", "wearing {}", person=True),
    Probe("part", "What {do} the {s} have?", "The {s} {have}", "with {}", person=False),
    Probe("action", "What {be} the {s} doing?", "The {s} {be}", "{}", person=True),
    Probe("other", "What is next to the {s}?", "The {s} {be} next to", "with {}", person=False),
    Probe("other", "What else is in the photo?", "Besides the {s}, there is", "with {}"),
    Probe("object", "Name three objects in this photo, each with its color.", "1. A", "with {}"),
    Probe("background", "What is in the background?", "In the background, you can see", "with {} in the background"),
)
CLOSER = (
    Probe("part", "What {do} the {s} look like?", "The {s} {have}", "with {}"),
    Probe("place", "Where {be} the {s}?", "The {s} {be}", "{}"),
    Probe("background", "What is behind the {s}?", "The {s} {be} in front of", "in front of {}"),
    Probe("other", "What is on the left?", "On the left, there is", "with {}"),
    Probe("other", "What is on the right?", "On the right, there is", "with {}"),
)
# Words that only a caption would have. "A view of a street" is about the street.
FILLER = re.compile(
    r"^(?:(?!\w+ing )\S+ ){,4}?(?:(?:view|shot|close-?up|image|photo\w*|picture) of|scene (?:of|with|from|featuring)) "
    r"| scene\b| setup\b|\b(?:a variety of|various|a (?:\w+ )?(?:focus|emphasis) on|a group of(?= (?:two|three|four))) "
    r"|(?<=\w{3}) \w{4,}ed(?= (?:on|in|at|with|next|near) )"
)
HOLDING = re.compile(r",? (?:(?:that|which) (?:includes|has|contains)|including|containing|featuring|filled with) ")
VAGUE = re.compile(r"\b(?:object|item|element|colou?r|image|clothe|clothing)s?\b")
UNSEEN = "unclear scene"  # for a speaker that says nothing
ORDER = (
    "subject",
    "colour",
    "clothes",
    "part",
    "caption",
    "thing",
    "object",
    "action",
    "place",
    "other",
    "background",
    "given",
)


class Detail(NamedTuple):
    kind: str
    subject: str
    before: str = ""
    after: str = ""
    confidence: float = 1.0
    """The speaker's mean chance for each word of the answer that it came from."""
    truth: float = 1.0
    """The speaker's own chance that it is so, when asked about it alone."""
    echo: float = 1.0
    """The share of its words that another answer has too."""
    doubt: str = ""
    """The question that checks it, where that is not about the subject."""

    @property
    def words(self) -> str:
        return " ".join(filter(None, (self.before, self.subject, self.after)))

    @property
    def question(self) -> str:
        """About what it adds alone, since the speaker says yes to any words whose subject it sees."""
        link, _, thing = self.after.partition(" ")
        if self.doubt or not (self.before or self.after):
            return self.doubt or f"Do you see {with_article(self.subject, 'a')}?"
        if link in ("with", "and"):
            return f"Do you see {thing}?"
        return f"{_forms(self.subject)['be'].title()} the {self.subject} {self.before or self.after}?"


class Sight:
    """One partner's view of its pictures. One with `given` details is not looked at."""

    def __init__(self, parts: Parts, given: Mapping[str, Sequence[str]] | None = None) -> None:
        self._parts, self._given = parts, given or {}
        self._details = {
            (name, closer): [Detail("given", undetermined(text)) for text in texts]
            for name, texts in self._given.items()
            for closer in (False, True)
        }

    @property
    def eyes(self) -> Eyes:
        return self._parts.eyes

    def truths(self, details: Sequence[Detail], pictures: Sequence[Picture]) -> np.ndarray:
        """[details, pictures]: the chance that each is true of these others too. Details by hand go by their words."""
        asks = [Ask(p, detail.question) for p in pictures if p.id not in self._given for detail in details]
        asked = dict(zip(asks, self.eyes.confirm(asks), strict=True)) if asks else {}
        given = {name: content(" ".join(texts)) for name, texts in self._given.items()}
        rows = [
            [_news(d) <= given[p.id] if p.id in given else asked[Ask(p, d.question)] for p in pictures] for d in details
        ]
        return np.array(rows, dtype=float).reshape(len(details), len(pictures))

    def details(self, pictures: Sequence[Picture], closer: bool = False) -> list[list[Detail]]:
        """A `closer` look asks more questions, and adds their answers."""
        new = [picture for picture in pictures if (picture.id, closer) not in self._details]
        for start in range(0, len(new), TOGETHER):
            batch = new[start : start + TOGETHER]
            found = self._probed(batch, self.details(batch), CLOSER) if closer else self._first_look(batch)
            self._details |= {(picture.id, closer): own for picture, own in zip(batch, found, strict=True)}
        return [self._details[picture.id, closer] for picture in pictures]

    def _first_look(self, pictures: Sequence[Picture]) -> list[list[Detail]]:
        answers = iter(self.eyes.complete([Ask(p, *caption) for p in pictures for caption in CAPTIONS], CAPTION_TOKENS))
        return self._probed(pictures, [_captioned([next(answers) for _ in CAPTIONS]) for _ in pictures], PROBES)

    def _probed(
        self, pictures: Sequence[Picture], known: list[list[Detail]], probes: Sequence[Probe]
    ) -> list[list[Detail]]:
        """The first of a picture's known details is its subject."""
        subjects = [_bare(own[0].subject) for own in known]
        people = self.eyes.confirm(
            [Ask(p, f"{_forms(s)['be'].title()} the {s} human?") for p, s in zip(pictures, subjects, strict=True)]
        )
        asked = [
            (n, probe, Ask(picture, *(text.format(**_forms(about)) for text in probe[1:3])), about)
            for n, (picture, subject) in enumerate(zip(pictures, subjects, strict=True))
            for probe, about in [*((probe, subject) for probe in probes), *_colours(known[n], probes is CLOSER)]
            if probe.person in (None, people[n] > 0.8)
        ]
        found = [list(own) for own in known]
        answers = self.eyes.complete([ask for _, _, ask, _ in asked], ANSWER_TOKENS)
        for (n, probe, _, about), answer in zip(asked, answers, strict=True):
            found[n] += _sure(_worded(probe, answer, subjects[n], about, known[n]), answer)
        return self._checked(pictures, found)

    def _checked(self, pictures: Sequence[Picture], found: list[list[Detail]]) -> list[list[Detail]]:
        found = [own[:1] + list(filter(_says_something, own[1:])) for own in found]
        distinct = [list({content(d.words): d for d in reversed(own)}.values()) for own in found]
        distinct = [sorted(own, key=every.index) for own, every in zip(distinct, found, strict=True)]
        asks = [Ask(p, d.question) for p, own in zip(pictures, distinct, strict=True) for d in own]
        truths, checked = iter(self.eyes.confirm(asks)), []
        for own, every in zip(distinct, found, strict=True):
            votes = Counter(word for detail in every for word in _news(detail))
            echoes = [sum(votes[word] > 1 for word in _news(d)) / max(1, len(_news(d))) for d in own]
            checked.append([d._replace(truth=next(truths), echo=echo) for d, echo in zip(own, echoes, strict=True)])
        return checked


def _says_something(detail: Detail) -> bool:
    """Neither "with various objects" nor "sign in front of a stop sign" does."""
    repeats = detail.after and detail.after.split()[-1] == detail.subject.split()[-1]
    return not (repeats or VAGUE.search(detail.words))


def _news(detail: Detail) -> frozenset[str]:
    return content(f"{detail.before} {detail.after}") or content(detail.subject)


def _sure(details: Sequence[Detail], answer: Candidate) -> list[Detail]:
    confidence = math.exp(answer.logprob / (1 + len(answer.expression.split())))
    return [detail._replace(confidence=confidence) for detail in details]


def _captioned(captions: Sequence[Candidate]) -> list[Detail]:
    """The captions' subjects, the more specific first, each also with its first phrases and with what it lists."""
    found = []
    for caption in captions:
        framed = FILLER.sub("", HOLDING.sub(" with ", caption.expression))
        framed = framed.replace("individuals", "people").replace("individual", "person")
        if not (whole := _whole_phrases(replace(caption, expression=framed))) or whole[0].split()[0] in PREPOSITIONS:
            continue
        head, *modifiers = whole
        opening = {token.tag for token in takewhile(lambda token: token.word not in PREPOSITIONS, tag(head))}
        if opening == {"DT", "JJ", "CC"}:  # "a dynamic and lively scene" is about nothing
            continue
        # "On a bench and a dog" goes on to something else.
        modifiers = [re.split(r" and (?=an? )", own)[0] for own in modifiers]
        subject, *others = re.split(r" and (?=(?:an?|two|three|some) )", undetermined(head))
        afters = [f"and {others[0]}"] if others else [" ".join(modifiers[:n]) for n in (1, 2)[: len(modifiers)]]
        doing, having = re.split(r" with (?!his |her |its |their |the )|$", framed, maxsplit=1)
        # In "holding a remote with a red button", what follows is not the subject's.
        acts = any(own.partition(" ")[0].endswith("ing") for own in phrases(doing)[1:])
        listed = [] if acts else _things(replace(caption, expression=having))
        details = [Detail("subject", subject), *(Detail("caption", _bare(subject), after=after) for after in afters)]
        details += [Detail("other", _bare(subject), after=f"with {thing}") for thing in listed]
        found.append(_sure(details, caption))
    found.sort(key=lambda own: _bare(own[0].subject) == "person")
    return [detail for own in found for detail in own] or [Detail("subject", UNSEEN)]


def _whole_phrases(answer: Candidate) -> list[str]:
    """Without a phrase that was cut short, or any from where it guesses or reads out writing."""
    text, tokens = answer.expression, tag(answer.expression)
    if series := next((t for t in tokens if t.tag == "JJ" and text.startswith(", ", t.end)), None):
        text = text[: series.end] + re.sub(
            r"^(?:, (?!an? |the |and )[a-z-]+)+(?= (?!and )\w)", "", text[series.end :]
        )  # "a small, round table"
    tokens = tag(text)
    hedges = [
        t.start for before, t in pairwise(tokens) if t.tag == "RB" and t.word.endswith("ly") and before.tag != "DT"
    ]
    text, *rest = re.split(
        r",? \b(?:which|that|what|while|where|who|with (?:his|her|its|their))\b|[\"“\d(:;]",
        text[: min(hedges, default=None)],
        maxsplit=1,
    )
    text = re.sub(rf" (?:{'|'.join(PREPOSITIONS)}) *$", "", text) if rest else text
    parts = phrases(text) if content(text) else []
    listing = [n for n, part in enumerate(parts) if re.match(r", (?!\w+ing |with |in |on )", part)]
    parts = [part.strip(", ") for part in parts[: min(listing, default=None)]]
    parts = parts if answer.finished or rest or hedges or listing or len(parts) < 2 else parts[:-1]
    while parts and not _is_whole(parts[-1]):
        parts.pop()
    return parts


def _things(answer: Candidate) -> list[str]:
    """What an answer lists. "A red jacket and black boots" is two things, and "a black and white shirt" one."""
    tokens, cuts = tag(text := answer.expression), [0]
    cuts += [token.end for before, token in pairwise(tokens) if token.word in (",", "and") and is_noun(before)]
    items = [re.sub(r"^ *(?:and )?|(?:,| and) *$", "", text[start:end]) for start, end in pairwise([*cuts, None])]
    things = []
    for item, last in zip(items, [*[False] * len(items[1:]), True], strict=True):
        parts = _whole_phrases(Candidate(item))
        if not parts or not is_noun(tag(parts[0])[-1]) or (last and not answer.finished and parts[0] == item):
            break
        things.append(
            parts[0] if DETERMINER.match(parts[0]) or not DETERMINER.match(text) else with_article(parts[0], "a")
        )
    return things


def _is_whole(phrase: str) -> bool:
    tokens = tag(phrase)
    return bool(content(phrase)) and tokens[-1].tag not in ("DT", "IN", "CC", "TO", "PRP$", "VBN", "CD")


def _bare(subject: str) -> str:
    """Without its adjectives: "man" for "tall young man". "Slice of pizza" and "two dogs" stay as they are."""
    tokens = tag(subject.partition(" of ")[0].partition(" and a")[0])
    start = len(tokens) - 1
    while start > 0 and is_noun(tokens[start - 1]):
        start -= 1
    number = f"{tokens[0].word} " if start and tokens[0].tag == "CD" else ""
    return number + subject[tokens[start].start :] if tokens else subject


def _forms(subject: str) -> dict[str, str]:
    verbs = ("are", "do", "have") if is_plural(subject) else ("is", "does", "has")
    return {"s": subject, **dict(zip(("be", "do", "have"), verbs, strict=True))}


def _colours(known: Sequence[Detail], closer: bool) -> Iterator[tuple[Probe, str]]:
    """A question for each thing that a detail names without an adjective: one at first, and more in a closer look."""
    things = [
        detail.after[tokens[chunk[1]].start : tokens[chunk[-1]].end]
        for detail in known
        for tokens in [tag(detail.after)]
        for chunk in chunks(tokens)
        if len(chunk) > 1
        and not detail.after.startswith(" of ", tokens[chunk[-1]].end)
        and tokens[chunk[0]].word in ("a", "an")
        and all(is_noun(tokens[n]) for n in chunk[1:])
    ]
    for thing in list(dict.fromkeys(things))[: 4 if closer else 1]:
        yield PROBES[0]._replace(kind="thing", person=None), thing


def _worded(probe: Probe, answer: Candidate, subject: str, about: str, known: Sequence[Detail]) -> list[Detail]:
    if not probe.wording:
        colour = re.match(
            r"(?:\w+ly |an? )?((?:light |dark )?[a-z]+(?: and [a-z]+)?)(?:$| in colou?r| colou?r| with|,)",
            answer.expression,
        )
        if not colour or content(colour[1]) & content(about):
            return []
        if probe.kind == "colour":
            return [Detail("colour", subject, before=colour[1])] if tag(subject)[0].tag != "CD" else []
        place = re.compile(rf"\ban? {re.escape(about)}\b")
        detail = next(detail for detail in known if place.search(detail.after))
        after = place.sub(with_article(f"{colour[1]} {about}", "a"), detail.after)
        return [detail._replace(kind="thing", after=after, doubt=f"Is the {about} {colour[1]}?")]
    if probe.wording == "{}":
        parts = _whole_phrases(Candidate(FILLER.sub("", f"{subject} {answer.expression}"), finished=answer.finished))
        goes = parts[1:] and (parts[1].split()[0] in PREPOSITIONS or parts[1].split()[0].endswith("ing"))
        return [Detail(probe.kind, subject, after=parts[1].partition(" and ")[0])] if goes else []
    if probe.kind == "object":
        named = "".join(_things(Candidate(re.sub(r" (?:\d|is\b).*", "", answer.expression)))[:1])
        if not named or content(_bare(named)) & content(subject):
            return [Detail("object", named)] if named else []
        return [Detail("object", "one", after=f"with {with_article(named, 'a')}")]
    whole = [thing for thing in _things(answer)[:2] if content(thing) - content(subject)]
    whole = [thing for thing in whole if not (probe.kind == "other" and thing.startswith("the "))]
    return [Detail(probe.kind, subject, after=probe.wording.format(thing)) for thing in whole]
