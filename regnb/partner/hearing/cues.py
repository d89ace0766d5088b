"""The evidence for which picture a mention means. A cue has a value for `UNSEEN` and for each picture seen."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from regnb.models.choice import Cues
from regnb.partner.english import OTHER, RELATIONAL, content
from regnb.partner.memory.experience import Experience
from regnb.partner.memory.state import UNSEEN, Heard, Memory, Talk

FLOOR = 0.02  # under a belief's logarithm, so that later words can overturn earlier ones


def cues(memory: Memory, heard: Heard, experience: Experience, talk: Talk | None = None) -> Cues:
    """`talk` is the description that the mention adds to, if any."""
    if not heard.words:
        found = _focus(memory, heard) | {"out of play": ~memory.in_play, "unseen": memory.only([UNSEEN])}
        return labelled("pronoun", found)
    names = memory.standing_names()
    found = {name: np.append(0, values) for name, values in fit(heard, memory.vectors).items()}
    if talk:
        found |= _denials(memory, heard, found) | {"so far": np.log(talk.last.belief + FLOOR)}
        found |= {
            "out of play": ~memory.in_play,
            "unseen": memory.only([UNSEEN]) * found.get("fit", np.zeros(2))[1:].mean(),
        }
        return labelled("more", found | _names(memory, heard, [name for name in names if name.known]))
    found |= _names(memory, heard, names) | _usual(memory, heard, names) | _focus(memory, heard)
    settled = _names(memory, heard, [name for name in names if name.standing == "settled"])
    # This conversation's own names come before what other people said.
    novel = 1 - max((_overlap(heard, name) for name in names), default=0) ** 2
    earlier = {name: novel * values for name, values in experience.cues(heard.words, memory.seen).items()}
    view = "shared" if not memory.apart else "apart, ours" if heard.ours else "apart, theirs"
    return (
        by_setting(found | labelled("experience", earlier), memory.setting)
        | labelled(f"{memory.setting}, experienced", _yielding(found, experience.knowledge(memory.playing())))
        | labelled("settled", settled)
        | _denials(memory, heard, found)
        | labelled(view, _absence(memory, heard))
    )


def labelled(label: str, found: Cues) -> Cues:
    return {f"{label}: {name}": values for name, values in found.items()}


def by_setting(found: Cues, setting: str) -> Cues:
    """Each cue has a second weight, for the kind of conversation. The many staged games have only their own."""
    return ({} if setting == "game" else found) | labelled(setting, found)


def fit(heard: Heard, vectors: np.ndarray) -> Cues:
    """How well the words fit each of these pictures. The listener is poor at place and comparison."""
    if not heard.affirmed:
        return {}
    cosines = 100 * vectors @ heard.affirmed.vector
    relational = (cosines - cosines.mean()) * bool(RELATIONAL.search(heard.text))
    return {"fit": cosines, "fit, if brief": cosines / len(heard.affirmed.words), "fit, if relational": relational}


def _denials(memory: Memory, heard: Heard, affirmed: Cues) -> Cues:
    """Each thing that is denied is weighed by itself, against the pictures that the rest of the words leave open."""
    if not heard.denied:
        return {}
    open_ = softmax(np.where(memory.in_play, affirmed.get("fit", 0.0) / 2, -np.inf))
    fits = 100 * np.array([claim.vector for claim in heard.denied]) @ memory.vectors.T  # [claims, pictures]
    fits = np.column_stack([fits @ open_[1:], fits]) - (fits @ open_[1:])[:, None]
    shares = softmax(np.where(memory.in_play, fits, -np.inf), axis=1)
    stems = frozenset().union(*(claim.words for claim in heard.denied))
    named = [len(stems & name.words) / len(stems) * name.belief for name in memory.standing_names()]
    found = {
        "fit": fits.sum(axis=0),
        "fit, above the others": fits.clip(min=0).sum(axis=0),
        "share": shares.max(axis=0),
        "name": np.max([0 * open_, *named], axis=0),
        "out of play": ~memory.in_play * (not heard.affirmed),
    }
    return labelled("denied", found)


def _yielding(found: Cues, knowledge: float) -> Cues:
    """The more that experience knows, the less the look of the pictures and a stray shared word need count."""
    if not knowledge:
        return {}
    return {name: knowledge * np.append(0, values[1:] - values[1:].mean()) for name, values in found.items()}


def _overlap(one: Heard, other: Heard) -> float:
    return 2 * len(one.words & other.words) / (len(one.words) + len(other.words))


def _names(memory: Memory, heard: Heard, names: Sequence[Heard]) -> Cues:
    """How the words match what each picture has been called."""
    if not names:
        return {}
    words, owns = sorted(heard.words), [name.words for name in names]
    beliefs = np.array([name.belief for name in names])  # [names, pictures]
    shared = np.array([[word in own for word in words] for own in owns])  # [names, words]
    remarked = np.array([[word in content(name.message.text) for word in words] for name in names]) & ~shared
    overlap = 2 * shared.sum(axis=1) / [len(words) + len(own) for own in owns]
    cosines = [
        name.affirmed.vector @ heard.affirmed.vector if name.affirmed and heard.affirmed else 0 for name in names
    ]
    alike = ((np.array(cosines) - 0.6) / 0.4).clip(min=0)
    fresh = 0.9 ** np.array([heard.turn - name.turn for name in names])
    # That a matcher has asked about a picture is no sign that the director has dealt with it.
    guessed = np.array([name.ours and name.message.asking for name in names]) & (memory.setting == "game")

    def best(match: np.ndarray) -> np.ndarray:
        return (match[:, None] * beliefs).max(axis=0)

    def owned(used: np.ndarray) -> np.ndarray:
        """[words, pictures]: each picture's share in the uses of a word."""
        uses = used.T @ beliefs
        return uses / (uses.sum(axis=1, keepdims=True) + 0.5)

    found = {
        "same name": best(overlap**2),
        "same name, lately": best(overlap * fresh),
        "part of a name": best(shared.mean(axis=1) ** 2),
        "similar name": best(alike**2),
        "own words": owned(shared).mean(axis=0),
        "all own words": np.log1p(owned(shared).sum(axis=0)),
        "most own word": owned(shared).max(axis=0),
        "own remarks": owned(remarked).mean(axis=0),
        "has a name": beliefs.max(axis=0),
        "has another name, if long": best((1 - overlap) ** 4 * ~guessed) * np.log(len(words)),
        "named since the change": best(np.array([name.scene == heard.scene for name in names])),
    }
    # `UNSEEN` stands for many pictures, so its names count otherwise than one picture's.
    unseen = memory.only([UNSEEN])
    return {name: values * ~unseen for name, values in found.items()} | {"unseen: name": found["same name"] * unseen}


def _usual(memory: Memory, heard: Heard, names: Sequence[Heard]) -> Cues:
    """Some pictures fit whatever is said. This is each one's fit to the names of the others."""
    said = [(name.affirmed.vector, 1 - name.belief[1:]) for name in names if name.affirmed]
    if not said or not heard.affirmed:
        return {}
    vectors, others = map(np.array, zip(*said, strict=True))
    usual = (100 * vectors @ memory.vectors.T * others).sum(axis=0) / (others.sum(axis=0) + 1e-6)
    usual = np.append(0, usual - usual.mean()) * len(said) / (len(said) + 3)
    return {"usual fit": usual, "usual fit, if brief": usual / len(heard.words)}


def _focus(memory: Memory, heard: Heard) -> Cues:
    """What was mentioned just before, by whom, and how long ago."""
    if not memory.recent:
        return {}
    *before, last = memory.recent
    focus = last.belief * (last.scene == heard.scene)
    if OTHER.search(heard.text):
        return {"focus, if other": focus}
    when = "this message" if last.turn == heard.turn else "own message" if last.ours == heard.ours else "reply"
    found = {f"focus, in {when}": focus, "focus, lately": focus * 0.7 ** (heard.turn - last.turn)}
    if heard.words:
        found |= {"focus, if brief": focus / len(heard.words), "focus, if they have it": focus * heard.message.having}
    else:
        found |= {"log focus": np.log(focus + 0.01), "focus, before a change": last.belief - focus}
    if before := [earlier for earlier in before if earlier.scene == heard.scene]:
        found["focus before"] = before[-1].belief
        if own := [earlier.belief for earlier in before if earlier.ours == heard.ours]:
            found["own focus before"] = np.max(own, axis=0)
    return found


def _absence(memory: Memory, heard: Heard) -> Cues:
    """Signs that the speaker may mean a picture that we do not see."""
    absent, unseen = ~memory.in_play, memory.only([UNSEEN])
    cosines = np.sort(fit(heard, memory.vectors[memory.in_play[1:]]).get("fit", [0.0]))
    return {
        "out of play": absent & ~unseen,
        "unseen": unseen,
        "unseen, if the rest fit": unseen * cosines[: max(1, len(cosines) - 1)].mean(),
        "unseen, if many have gone": unseen * absent[1:].mean(),
        "unseen, if long": unseen * np.log(len(heard.words)),
    }
