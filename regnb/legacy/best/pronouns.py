"""Whether a person would use a bare pronoun here, and which, judged from the text before the mention."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from regnb.corpus import Corpus, Mention
from regnb.corpus.forms import form, is_bare
from regnb.errors import RegnbError
from regnb.legacy.best.names import earlier_names, words_before

SHIPPED = Path(__file__).parents[2] / "adapters" / "best" / "pronouns.json"
MIN_COUNT = 3


@dataclass(frozen=True)
class PronounModel:
    """Two logistic regressions over `cues`. They need no pictures, so every set can teach them."""

    bare: dict[str, float]
    """Weights for a bare form against a longer one."""
    personal: dict[str, float]
    """Among bare forms, weights for "it" against "that one"."""
    dialogues: list[str]
    """The fingerprints of the dialogues that it learned from."""

    def predict(self, mention: Mention) -> tuple[str, float]:
        """The likelier bare form, and the chance that a person would use any."""
        found = sorted(cues(mention))
        bare, personal = (sum(weights.get(cue, 0.0) for cue in found) for weights in (self.bare, self.personal))
        return "it" if personal >= 0 else "that one", float(expit(bare))

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")


def predict_pronouns(corpus: Corpus, mentions: Sequence[Mention]) -> list[tuple[str, float]]:
    """From the shipped model or, for a set that it has seen, from one trained on the corpus's other sets."""
    shipped = PronounModel(**json.loads(SHIPPED.read_bytes()))
    seen = {mention.dialogue.set for mention in mentions if mention.dialogue.fingerprint in shipped.dialogues}
    models = {name: train_pronouns(corpus.without(name)) for name in seen}
    return [models.get(mention.dialogue.set, shipped).predict(mention) for mention in mentions]


def train_pronouns(corpus: Corpus) -> PronounModel:
    mentions = [mention for mention in corpus.targets if mention.expression]
    bare = [mention for mention in mentions if is_bare(mention.expression)]
    if len(bare) < MIN_COUNT:
        raise RegnbError("Too few mentions are left to learn pronouns from. Pass the corpus with all its sets.")
    return PronounModel(
        _fit(mentions, [is_bare(mention.expression) for mention in mentions]),
        _fit(bare, [form(mention.expression) == "pronoun" for mention in bare]),
        [dialogue.fingerprint for dialogue in corpus.dialogues],
    )


def _fit(mentions: Sequence[Mention], labels: list[bool]) -> dict[str, float]:
    found = [cues(mention) for mention in mentions]
    names = sorted(cue for cue, count in Counter(cue for each in found for cue in each).items() if count >= MIN_COUNT)
    present = np.array([[name in each for name in names] for each in found], dtype=float)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = present @ weights
        value = (np.logaddexp(0, logits) - logits * labels).sum() + weights @ weights / 2
        return value, present.T @ (expit(logits) - labels) + weights

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x.round(3).tolist()
    return dict(zip(names, weights, strict=True))


def cues(mention: Mention) -> set[str]:
    """The words just before the mention, how long ago anything was named, and whether the pictures have changed."""
    messages, position = mention.dialogue.messages, mention.position
    found = {"always"}
    if tokens := words_before(mention):
        found |= {f"starts with {tokens[0].word}", f"after {tokens[-1].word}", f"after a {tokens[-1].tag}"}
        found |= {f"near {token.word}" for token in tokens[-4:]}
    else:
        found.add("opens the message")
    moments = {"message": max(0, position - 1)}
    if named := [name.position for name in earlier_names(mention) if name.definite]:
        moments["name"] = named[-1]
        found.add(f"named {min(position - named[-1], 3)} messages ago")
    for since, then in moments.items():
        found.add(f"{'same' if messages[then].context == mention.context else 'new'} pictures since the last {since}")
    return found
