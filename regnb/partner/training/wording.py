"""What is learned from people's words alone: which they use, and when they say a pronoun."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from regnb.corpus import Corpus, Dialogue, form, is_bare
from regnb.models.choice import Weights, fit, indicators
from regnb.partner.conversation import Turn
from regnb.partner.english import content, plain
from regnb.partner.saying.pronouns import SEQUELS, sequel_cues
from regnb.partner.training.staging import pictures_of

DOMAINS = 3  # in which a word must come up, so that nothing is learned of one domain's pictures
MIN_COUNT = 3


def count_words(chains: Corpus) -> dict[str, tuple[int, int]]:
    """For each stem of several domains: how many descriptions have it, and how many other messages."""
    described = Counter(word for mention in chains.targets for word in content(plain(mention.expression)))
    anywhere = Counter(word for game in chains.dialogues for message in game.messages for word in content(message.text))
    domains = defaultdict(set)
    for game in chains.dialogues:
        for word in content(" ".join(message.text for message in game.messages)):
            domains[word].add(_domain(game))
    general = sorted(word for word, own in domains.items() if len(own) >= DOMAINS and word.isalnum())
    return {word: (described[word], max(0, anywhere[word] - described[word])) for word in general}


def fit_pronouns(games: Sequence[Sequence[Turn]], prior: Weights | None = None) -> Weights:
    choices = [choice for game in games for choice in _sequels(game)]
    seen = Counter(cue for options, _ in choices for own in options for cue in own)
    kept = [([[cue for cue in own if seen[cue] >= MIN_COUNT] for own in options], n) for options, n in choices]
    usable = [(cues, sequel) for options, sequel in kept if (cues := indicators(options))]
    return fit(usable, 0.5, prior) if usable else prior or {}


def _sequels(game: Sequence[Turn]) -> Iterator[tuple[list[list[str]], int]]:
    """Our own mentions, and how each follows the one before, while the same pictures are in play."""
    mentions = [(n, turn, span, turn.text[span.start : span.end]) for n, turn in enumerate(game) for span in turn.links]
    for (then, before, last, earlier), (now, turn, span, said) in pairwise(mentions):
        if turn.ours and not span.several and before.pictures == turn.pictures:
            sequel = {"pronoun": "it", "bare proform": "that one"}.get(form(said), "name")
            same = before.links[last] == turn.links[span]
            yield (
                sequel_cues(turn.text[: span.start], before.ours, now - then, is_bare(earlier)),
                SEQUELS.index(sequel) * same,
            )


def _domain(game: Dialogue) -> object:
    """Any one picture stands for it, since nearly every game of a domain shows them all."""
    return pictures_of(game)[len(pictures_of(game)) // 2]
