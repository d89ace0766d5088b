"""Words for a picture from outside the dialogue: the colours and kinds of thing that the listener sees in it."""

from collections.abc import Sequence
from heapq import nlargest
from pathlib import Path

import numpy as np

from regnb.corpus import Mention
from regnb.legacy.best.memory import Memory
from regnb.method.listener import Listener, picture_vectors, text_vectors, unit, weights_of

SHIPPED = Path(__file__).parents[2] / "adapters" / "best" / "kinds.npz"
COLOURS = ("black", "white", "grey", "silver", "brown", "red", "orange", "yellow", "green", "blue", "purple", "pink")
TAKEN = 2  # colours, and kinds
RELATED = 150  # only the kinds nearest to the dialogue's noun, or a red car may become "the diamondback"


def hints(
    listener: Listener, mentions: Sequence[Mention], memories: Sequence[Memory], vocabulary: Sequence[str] | None = None
) -> list[list[str]]:
    """For each mention, expressions such as "the red one", "the minivan" and "the red minivan"."""
    kinds = _kinds(listener, vocabulary)
    pictures = picture_vectors(listener, (mention.target for mention in mentions))
    nouns = text_vectors(listener, (f"the {memory.noun}" for memory in memories))
    texts = text_vectors(listener, (f"the {colour} {memory.noun}" for memory in memories for colour in COLOURS))
    related = {text: nlargest(RELATED, kinds, key=lambda kind: kinds[kind] @ noun) for text, noun in nouns.items()}
    found = []
    for mention, memory in zip(mentions, memories, strict=True):
        picture, noun = pictures[mention.target], nouns[f"the {memory.noun}"]
        colours = sorted(COLOURS, key=lambda colour: -texts[f"the {colour} {memory.noun}"] @ picture)[:TAKEN]
        fitting = nlargest(TAKEN, related[f"the {memory.noun}"], key=lambda kind: kinds[kind] @ picture)
        fitting = [kind for kind in fitting if kinds[kind] @ picture > noun @ picture]
        coloured = [f"the {colour} {head}" for head in ("one", *fitting) for colour in colours]
        found.append(coloured + [f"the {kind}" for kind in fitting])
    return found


def save_kinds(listener: Listener, kinds: Sequence[str], path: Path) -> None:
    """The default listener's embeddings are shipped, since a CPU takes minutes over a thousand words."""
    vectors = np.array(list(_kinds(listener, kinds).values()), dtype=np.float16)
    np.savez(path, kinds=np.array(kinds), vectors=vectors, weights=weights_of(listener))


def _kinds(listener: Listener, vocabulary: Sequence[str] | None) -> dict[str, np.ndarray]:
    if vocabulary is None:
        with np.load(SHIPPED) as shipped:
            vocabulary = shipped["kinds"].tolist()
            if shipped["weights"] == weights_of(listener):
                return dict(zip(vocabulary, unit(shipped["vectors"]), strict=True))
    texts = text_vectors(listener, (f"the {kind}" for kind in vocabulary))
    return {kind: texts[f"the {kind}"] for kind in vocabulary}
