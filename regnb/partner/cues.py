"""The evidence for which picture a mention means. A cue has a value for `UNSEEN` and for each picture seen."""

import numpy as np

from regnb.partner.memory import UNSEEN, Heard, Memory
from regnb.partner.words import HAVING, OTHER, content

Cues = dict[str, np.ndarray]


def cues(memory: Memory, heard: Heard) -> Cues:
    if heard.vector is None:
        found = _focus(memory, heard) | {"out of play": ~memory.in_play, "unseen": _unseen(memory)}
        return {f"pronoun: {name}": values for name, values in found.items()}
    fits = {name: np.append(0, values) for name, values in fit(heard, memory.vectors).items()}
    apart = memory.apart or bool(HAVING.search(heard.message))
    view = "shared" if not apart else "apart, ours" if heard.ours else "apart, theirs"
    absence = {f"{view}: {name}": values for name, values in _absence(memory, heard).items()}
    return by_view(fits | _names(memory, heard) | _focus(memory, heard), apart) | absence


def by_view(found: Cues, apart: bool) -> Cues:
    """Each cue has a second weight, for whether the two sides see different pictures or the same."""
    return found | {f"{'apart' if apart else 'shared'}: {name}": values for name, values in found.items()}


def fit(heard: Heard, vectors: np.ndarray) -> Cues:
    """How well the words fit each of these pictures."""
    cosines = 100 * vectors @ heard.vector
    return {"fit": cosines, "fit, if brief": cosines / len(content(heard.text))}


def _unseen(memory: Memory) -> np.ndarray:
    return np.arange(len(memory.in_play)) == UNSEEN


def _names(memory: Memory, heard: Heard) -> Cues:
    """How the words match what each picture has been called."""
    if not (names := memory.names):
        return {}
    words = sorted(content(heard.text))
    beliefs = np.array([name.belief for name in names])  # [names, pictures]
    shared = np.array([[word in content(name.text) for word in words] for name in names])  # [names, words]
    remarked = np.array([[word in content(name.message) for word in words] for name in names]) & ~shared
    overlap = 2 * shared.sum(axis=1) / [len(words) + len(content(name.text)) for name in names]
    vectors = np.array([name.vector for name in names])
    alike = ((vectors @ heard.vector - 0.6) / 0.4).clip(min=0)
    fresh = 0.9 ** np.array([heard.turn - name.turn for name in names])

    def best(match: np.ndarray) -> np.ndarray:
        return (match[:, None] * beliefs).max(axis=0)

    def owned(used: np.ndarray) -> np.ndarray:
        """[words, pictures]: each picture's share in the uses of a word."""
        uses = used.T @ beliefs
        return uses / (uses.sum(axis=1, keepdims=True) + 0.5)

    # Some pictures fit whatever is said. This is each one's fit to the names of the others.
    others = 1 - beliefs[:, 1:]
    usual = (100 * vectors @ memory.vectors.T * others).sum(axis=0) / (others.sum(axis=0) + 1e-6)
    usual = np.append(0, usual - usual.mean()) * len(names) / (len(names) + 3)
    found = {
        "same name": best(overlap**2),
        "same name, lately": best(overlap * fresh),
        "part of a name": best(shared.mean(axis=1) ** 2),
        "similar name": best(alike**2),
        "own words": owned(shared).mean(axis=0),
        "most own word": owned(shared).max(axis=0),
        "own remarks": owned(remarked).mean(axis=0),
        "has a name": beliefs.max(axis=0),
        "has another name, if long": best((1 - overlap) ** 4) * np.log(len(words)),
        "named since the change": best(np.array([name.scene == heard.scene for name in names])),
    }
    # `UNSEEN` stands for many pictures, so its names count otherwise than one picture's.
    unseen = _unseen(memory)
    found = {name: values * ~unseen for name, values in found.items()} | {"unseen: name": found["same name"] * unseen}
    return found | {"usual fit": usual, "usual fit, if brief": usual / len(words)}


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
    if heard.vector is None:
        found |= {"log focus": np.log(focus + 0.01), "focus, before a change": last.belief - focus}
    else:
        found["focus, if brief"] = focus / len(content(heard.text))
        found["focus, if they have it"] = focus * bool(HAVING.search(heard.message))
    if before := [earlier for earlier in before if earlier.scene == heard.scene]:
        found["focus before"] = before[-1].belief
        if own := [earlier.belief for earlier in before if earlier.ours == heard.ours]:
            found["own focus before"] = np.max(own, axis=0)
    return found


def _absence(memory: Memory, heard: Heard) -> Cues:
    """Signs that the speaker may mean a picture that we do not see."""
    absent, unseen = ~memory.in_play, _unseen(memory)
    cosines = np.sort(100 * memory.vectors[memory.in_play[1:]] @ heard.vector)
    return {
        "out of play": absent & ~unseen,
        "unseen": unseen,
        "unseen, if the rest fit": unseen * cosines[: max(1, len(cosines) - 1)].mean(),
        "unseen, if many have gone": unseen * absent[1:].mean(),
        "unseen, if long": unseen * np.log(len(content(heard.text))),
    }
