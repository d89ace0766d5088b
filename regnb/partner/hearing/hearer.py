"""What each event does to the memory. A mention is resolved by a logistic regression with a weight for each cue."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.special import logsumexp, softmax

from regnb.corpus import Picture
from regnb.corpus.forms import claims
from regnb.models.choice import GIVEN, Cues, weigh
from regnb.partner.english import COUNTS, OTHER, PLURAL, RELATIONAL, content, count, gloss, plain, split
from regnb.partner.hearing.cues import by_setting, cues, fit
from regnb.partner.memory import events
from regnb.partner.memory.experience import Experience
from regnb.partner.memory.state import RECENT, UNSEEN, Claim, Heard, Memory, Miss, Talk
from regnb.partner.models.parts import Parts

SURE = 16.0  # the log-odds of a link that is known
NEITHER = 3.0  # the log-odds that a picture loses when we offer it and hear no
SHORT_LIST, DOUBT = 4, 0.01  # the speaker looks at no more pictures than this, and at none with less belief
KNOWN = 0.5  # with more experience of the pictures than this, a second look only misleads
GROUP_MARGIN = 2.5  # how far under the best picture's log-odds another of a group may lie


@dataclass(frozen=True)
class Reference:
    """A mention in a message, and what the partner takes it to mean."""

    start: int
    end: int
    pictures: tuple[str, ...]
    """Ids of pictures in play: one, several, or none where nothing in play fits."""
    chance: float
    """That `pictures` is right."""
    chances: dict[str, float] = field(default_factory=dict, hash=False, repr=False)
    """For each id in play, that it is meant."""


@dataclass
class Hearer:
    """Follows one side of a conversation, event by event."""

    parts: Parts
    pictures: Mapping[str, Picture]
    memory: Memory = field(default_factory=Memory)
    experience: Experience = field(default_factory=Experience)

    def copy(self) -> "Hearer":
        return replace(self, memory=replace(self.memory))

    def take(self, event: events.Event) -> Reference | None:
        memory, talk = self.memory, self.memory.talk
        match event:
            case events.Mentioned():
                return self._mentioned(event)
            case events.Shown(names):
                self._shown(names)
            case events.Said():
                described = any(name.turn == memory.turn and name.message.having for name in memory.names[-1:])
                memory.having = 0.97 * memory.having + described
                memory.messages, memory.turn = (*memory.messages, event)[-RECENT:], memory.turn + 1
                if talk and event.asking and event.ours != talk.last.ours and memory.turn - talk.turn <= 2:
                    memory.talk = replace(talk, turn=memory.turn)  # it may be a question about the description
            case events.Asked(options) if talk:
                asked: dict[str, Any] = {"options": tuple(map(memory.place, options)), "questions": talk.questions + 1}
                memory.talk = replace(talk, turn=memory.turn, picked=False, **asked)
            case events.Picked(name) if talk:
                memory.talk = replace(
                    talk, turn=memory.turn, options=(memory.place(name),), picked=True, troubled=False
                )
            case events.Confirmed(option) if talk:
                self._confirmed(talk, talk.options[option] if talk.options else talk.last.place)
            case events.Rejected() if talk:
                self._rejected(talk, event)
            case events.Answered(have):
                self._answered(have)
            case events.Outcome(meant, picked):
                self._ended(memory.place(meant), picked and memory.place(picked))
        return None

    def read(self, text: str, start: int = 0, respell: bool = True) -> Heard:
        """The words as a mention in the message under way, not yet resolved."""
        memory, text = self.memory, self._respelt(plain(text)) if respell else plain(text)
        affirmed, denied = claims(text)
        said = [Claim(content(part), self._vector(part)) if content(part) else None for part in (affirmed, *denied)]
        where = memory.messages[-1], (memory.turn, start), memory.scene, len(memory.seen)
        return Heard(text, *where, said[0], tuple(filter(None, said[1:])))

    def resolve(self, heard: Heard, talk: Talk | None = None) -> Heard:
        """A picture that was rejected for these words, or for the description that they add to, is out."""
        memory = self.memory
        # In a discussion a rejection is easily misread, so there it does not outlast its description.
        names = memory.names if memory.setting != "shared" else memory.talk.parts if memory.talk else ()
        earlier = [name for name in names if name.words == heard.words] + ([talk.last] if talk else [])
        ruled_out = frozenset().union(*(name.ruled_out for name in earlier))
        return self._without(
            replace(heard, scores=self.weigh(cues(memory, heard, self.experience, talk), heard)), ruled_out
        )

    def look_again(self, heard: Heard) -> Heard:
        """Where the first look leaves doubt, ask under which picture the speaker would have said these words."""
        if not (found := self.second_cues(heard)):
            return heard
        return replace(heard, scores=weigh(self.parts.weights("second-look"), found))

    def second_cues(self, heard: Heard) -> Cues:
        memory = self.memory
        belief = heard.belief * memory.in_play
        places = [place for place in np.argsort(-belief, kind="stable")[:SHORT_LIST] if belief[place] > DOUBT]
        if not heard.words or len(places) < 2 or self.experience.knowledge(memory.playing()) > KNOWN:
            return {}
        pictures = [memory.seen[place - 1] for place in places]
        likelihoods = self.parts.speaker.likelihoods(pictures, [heard.text.lower()])[:, 0]
        shares = softmax(heard.scores[places])
        listed, speaker, first = memory.only(places), np.zeros(len(belief)), np.zeros(len(belief))
        speaker[places] = likelihoods - logsumexp(likelihoods, b=shares)
        first[places] = np.log(shares + 1e-3)
        named = max((len(heard.words & name.words) for name in memory.names), default=0) / len(heard.words)
        found = {"speaker": speaker, "first look": first, "on the short list": listed}
        # SigLIP hardly hears a denial, a place or a comparison.
        kinds = {"": 1, ", if named": named, ", if relational": bool(heard.denied or RELATIONAL.search(heard.text))}
        return {GIVEN: heard.scores} | {name + kind: found[name] * kinds[kind] for name in found for kind in kinds}

    def weigh(self, found: Cues, heard: Heard | None = None) -> np.ndarray:
        """Every belief comes through here, which is where training listens in."""
        return weigh(self.parts.weights("resolver"), found)

    def reference(self, heard: Heard, start: int, end: int) -> Reference:
        memory, belief = self.memory, heard.belief
        chances = dict(zip((picture.id for picture in memory.playing()), belief[memory.in_play].tolist(), strict=True))
        best, absent = max(chances, key=chances.__getitem__), float(belief[~memory.in_play].sum())
        if absent > chances[best]:
            return Reference(start, end, (), min(absent, 1.0), chances)
        return Reference(start, end, (best,), chances[best], chances)

    def _vector(self, text: str) -> np.ndarray:
        return self.parts.listener.text(gloss(text))

    def _respelt(self, text: str) -> str:
        """An unknown word is a typing error only if a known one like it fits some picture in play better."""
        names = {word for name in self.memory.names for word in split(name.text)}
        spellings = self.parts.lexicon.respelt(text, names)
        if len(spellings) == 1:
            return text
        return max(spellings, key=lambda own: (self.memory.vectors[self.memory.in_play[1:]] @ self._vector(own)).max())

    def _mentioned(self, event: events.Mentioned) -> Reference:
        memory = self.memory
        text = memory.messages[-1].text[event.start : event.end]
        heard = self.read(event.remark or text, event.start, respell=not (event.meant and memory.messages[-1].ours))
        talk = self._continued(heard, event)
        if talk and not heard.words:  # "no, the other one"
            heard = replace(heard, scores=talk.last.scores)
        elif event.role == "renaming" and heard.words and memory.recent:
            heard = replace(heard, scores=memory.recent[-1].scores)
        else:
            heard = self.resolve(heard, talk)
            heard = heard if event.meant or event.several else self.look_again(heard)
        if len(event.meant) > 1 if event.meant else event.several and not talk:
            group, chance = (
                (tuple(map(self.pictures.__getitem__, event.meant)), 1.0) if event.meant else _group(memory, heard)
            )
            if len(group) > 1:
                memory.group = group
                chances = {picture.id: chance * (picture in group) for picture in memory.playing()}
                return Reference(event.start, event.end, tuple(picture.id for picture in group), chance, chances)
        if event.meant:
            heard = self._tied(heard, memory.place(event.meant[0]))
            if heard.ours and (miss := memory.misses.get(heard.place)):
                memory.misses = {**memory.misses, heard.place: Miss(miss.rivals)}
        if talk and heard.words:
            memory.revise(part if part.known else replace(part, scores=heard.scores) for part in talk.parts)
        # What is said of a pronoun tells which picture it is, but is no name.
        memory.remember(replace(heard, text=text, affirmed=None, denied=()) if event.remark else heard)
        self._talked(heard, event, talk is not None)
        return self.reference(heard, event.start, event.end)

    def _continued(self, heard: Heard, event: events.Mentioned) -> Talk | None:
        """The description that a mention goes on with. After trouble, new words may also be about something else."""
        talk = self.memory.talk
        if not talk or talk.last.ours != heard.ours or talk.last.scene != heard.scene:
            return None
        if event.meant and talk.last.known:
            return talk if talk.waiting and event.meant == (self.memory.seen[talk.last.place - 1].id,) else None
        related = heard.words & talk.words or talk.turn == heard.turn or not talk.troubled
        return talk if event.role == "more" or (talk.waiting and related) else None

    def _talked(self, heard: Heard, event: events.Mentioned, continued: bool) -> None:
        """A description opens a new talk, unless it is a question about the other side's."""
        memory, talk = self.memory, self.memory.talk
        if talk and continued:
            parts = (*talk.parts[-RECENT:], heard) if heard.words else talk.parts
            memory.talk = replace(talk, parts=parts, turn=memory.turn, options=(), picked=False)
        elif heard.words and not (
            talk and talk.last.ours != heard.ours and heard.message.asking and talk.turn == heard.turn
        ):
            memory.talk = Talk((heard,), memory.turn)

    def _shown(self, names: Iterable[str]) -> None:
        memory = self.memory
        before, shown = set(memory.playing()), dict.fromkeys(map(self.pictures.__getitem__, names))
        if shown.keys() == before:
            return
        known = set(memory.seen)
        if new := [picture for picture in shown if picture not in known]:
            vectors = self.parts.listener.pictures(new)
            memory.seen, memory.vectors = (*memory.seen, *new), np.vstack([*memory.vectors, *vectors])
            earlier = (*memory.names, *memory.recent, *(memory.talk.parts if memory.talk else ()))
            memory.revise(replace(h, scores=np.append(h.scores, self._newcomers(h, vectors))) for h in earlier)
        memory.in_play = np.array([False, *(picture in shown for picture in memory.seen)])
        left, come = before - shown.keys(), shown.keys() - before
        memory.dealt = min(len(left), len(come)) > 1 or (memory.dealt and len(shown) < len(memory.seen))
        if len(left) == 1 and not come and not (memory.talk and memory.talk.troubled):
            # A picture that leaves play alone has often just been dealt with.
            gone = memory.only([memory.place(left.pop().id)])
            latest = [name for name in reversed(memory.names) if name.scene == memory.scene][:RECENT]
            memory.revise(self._revised(name, {f"left, {n} names later": gone}) for n, name in enumerate(latest))
        memory.scene += 1

    def _newcomers(self, heard: Heard, vectors: np.ndarray) -> np.ndarray:
        """A picture that is new may be what an earlier name meant."""
        if not heard.affirmed:
            return np.full(len(vectors), heard.scores[np.isfinite(heard.scores)].min())
        return self.weigh(by_setting(fit(heard, vectors), "apart"))

    def _answered(self, have: bool) -> None:
        memory = self.memory
        asked = [n for n in memory.names if not n.ours and n.scene == memory.scene and n.turn > memory.answered]
        memory.having += bool(asked) and not have
        if asked and memory.apart:
            memory.revise([self._revised(asked[-1], {"we have it" if have else "we lack it": memory.in_play})])
            memory.answered = memory.turn

    def _confirmed(self, talk: Talk, place: int) -> None:
        """Only a pick or a question shows which picture was understood. Without one, the belief stays as it is."""
        memory, last = self.memory, talk.last
        if talk.options or last.known:
            place = last.place if last.known else place
            self._settle(talk, place, understood=True)
            memory.talk = replace(memory.talk or talk, turn=memory.turn, options=(place,), picked=True, troubled=False)

    def _rejected(self, talk: Talk, event: events.Rejected) -> None:
        memory, ours = self.memory, self.memory.messages[-1].ours
        own = [name for name in memory.names[-1:] if name.ours == ours != talk.last.ours and name.at > talk.last.at]
        if own and not talk.options and not event.puzzled:  # they take back a description that was a question
            talk = memory.talk = Talk((own[0],), memory.turn)
        guesses = [h.place for h in memory.recent[-1:] if h.ours != talk.last.ours and h.at > talk.last.at]
        wrong = frozenset(talk.options or guesses or [talk.last.place]) if not event.puzzled else frozenset()
        parts = [replace(part, standing="failed") for part in talk.parts]
        if talk.last.ours and (talk.last.known or event.puzzled):
            self._missed(talk, talk.last.place, wrong, frozenset(event.denied))
        if len(talk.options) > 1 and not talk.last.ours:  # our words for the options may have been at fault
            parts = [replace(part, scores=part.scores - NEITHER * memory.only(wrong)) for part in parts]
        elif not talk.last.known or (talk.last.standing == "settled" and not talk.last.ours):
            parts = [self._without(replace(part, known=False), part.ruled_out | wrong) for part in parts]
        memory.revise(parts)
        memory.recent = ()
        memory.talk = replace(talk, parts=tuple(parts), turn=memory.turn, options=(), picked=False, troubled=True)

    def _ended(self, meant: int, picked: int | str | None) -> None:
        memory, talk = self.memory, self.memory.talk
        if talk and talk.last.ours and talk.last.known and talk.last.place != meant:  # so it was about their words
            talk = next((Talk((n,), n.turn) for n in memory.names[-1:] if not n.ours and n.at > talk.last.at), None)
        if talk:
            self._settle(talk, meant, understood=picked == meant)
            if talk.last.ours and picked != meant:
                self._missed(talk, meant, frozenset([picked] if isinstance(picked, int) else []), frozenset())
        memory.talk, memory.recent, memory.group, memory.played = None, (), (), True

    def _settle(self, talk: Talk, place: int, understood: bool) -> None:
        """Their words are a name of that picture whatever we made of them. Ours are one only if they worked."""
        memory = self.memory
        for part in talk.parts:
            worked = not part.ours or (understood and part.standing != "failed")
            memory.revise([replace(self._tied(part, place), standing="settled" if worked else "failed")])
        if understood:
            memory.misses = {other: miss for other, miss in memory.misses.items() if other != place}

    def _missed(self, talk: Talk, place: int, rivals: frozenset[int], denied: frozenset[str]) -> None:
        memory = self.memory
        miss = memory.misses.get(place, Miss())
        tried = talk.words.union(miss.tried, *(name.words for name in memory.names if name.place == place))
        said = [name.text for name in (*memory.names, talk.last) if name.ours and name.place == place]
        words = "" if denied else max(said, key=len, default="")
        memory.misses = {**memory.misses, place: Miss(miss.rivals | rivals - {place}, tried, words)}
        memory.untrue = {**memory.untrue, place: memory.untrue.get(place, frozenset()) | denied}

    def _tied(self, heard: Heard, place: int) -> Heard:
        scores = heard.scores.max() + SURE * self.memory.only([place])
        return replace(heard, scores=scores, known=True, ruled_out=heard.ruled_out - {place})

    def _without(self, heard: Heard, ruled_out: frozenset[int]) -> Heard:
        """If every picture in play has been rejected, one of the rejections was a mistake, and all are open again."""
        memory = self.memory
        if not (memory.in_play & ~memory.only(ruled_out)).any():
            return replace(heard, ruled_out=frozenset())
        # The speaker goes on with a picture that we see, or they would not correct us.
        out = memory.only([*ruled_out, *[UNSEEN] * (memory.view == "shared" or bool(ruled_out) and not memory.apart)])
        return replace(heard, scores=np.where(out, heard.scores.min() - SURE, heard.scores), ruled_out=ruled_out)

    def _revised(self, heard: Heard, found: Cues) -> Heard:
        return heard if heard.known else replace(heard, scores=self.weigh({GIVEN: heard.scores} | found, heard))


def _group(memory: Memory, heard: Heard) -> tuple[tuple[Picture, ...], float]:
    """The pictures in play that a plural means, and the chance that all of them are right."""
    playing, size, words = memory.playing(), count(heard.text), split(heard.text)
    counted = any(PLURAL.fullmatch(word) for word in words) or "ones" in words
    if size == len(playing) or (len(playing) < 3 and counted):
        return playing, 0.9
    if heard.words - COUNTS.keys() and words[-1] not in COUNTS:
        # "The kites" may be one picture of several kites.
        scores = heard.scores[memory.in_play]
        order = np.argsort(-scores)
        size = min(size or max(1 + counted, int((scores > scores.max() - GROUP_MARGIN).sum())), len(playing))
        gap = scores[order[size - 1]] - scores[order[size]] if size < len(playing) else 0
        return tuple(playing[n] for n in sorted(order[:size])), 0.8 * float(softmax([gap, 1.0])[0])

    places = [h.place for h in reversed(memory.recent) if h.scene == memory.scene]
    latest = tuple(dict.fromkeys(memory.seen[place - 1] for place in places if memory.in_play[place]))
    group = tuple(picture for picture in memory.group if picture in playing)
    if OTHER.search(heard.text):
        return tuple(picture for picture in playing if picture not in (group or latest[:1])), 0.5
    if "all" not in words and len(group or latest) > 1:
        return group or latest[: size or 2], 0.5
    return playing, 0.5
