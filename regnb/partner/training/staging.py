"""Dialogues to learn from: a corpus's own, and its descriptions staged as other kinds of game."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from regnb.corpus import Corpus, Dialogue, Mention, Picture
from regnb.partner.conversation import Turn, turns
from regnb.partner.english import content, phrases, undetermined
from regnb.partner.memory.events import Asked, Event, Mentioned, Outcome, Said
from regnb.partner.memory.experience import Experience, Use
from regnb.partner.memory.state import View
from regnb.partner.models.finder import Act, Span
from regnb.partner.models.parts import Parts
from regnb.partner.training.made_up import thing_in

Board = tuple[Picture, ...]

LOOK_ALIKES = 18
TRAITS, TOLD = 4, 3  # of a look-alike: how many it has, and how many of them one description tells


class Step(NamedTuple):
    turn: Turn
    act: Act | None = Act.PLAIN
    """None for a real message, whose act the finder tells."""
    after: tuple[Event, ...] = ()


@dataclass(frozen=True)
class Script:
    steps: Sequence[Step]
    view: View = "auto"
    experience: Experience = field(default_factory=Experience)


class Stage:
    """What people said about each picture of a corpus, by game."""

    def __init__(self, parts: Parts, corpus: Corpus) -> None:
        self._parts, self.chooser = parts, random.Random(0)
        self.games: dict[Dialogue, list[Mention]] = defaultdict(list)
        self._chains: dict[Picture, dict[Dialogue, list[Mention]]] = defaultdict(lambda: defaultdict(list))
        for mention in corpus.targets:
            if mention.target.path and content(mention.expression):
                self.games[mention.dialogue].append(mention)
                self._chains[mention.target][mention.dialogue].append(mention)

    def only(self, games: Sequence[Dialogue]) -> "Stage":
        return Stage(self._parts, Corpus("", tuple(games), tuple(m for game in games for m in self.games[game])))

    def experience(self, pictures: Board, size: int, without: Dialogue | None = None) -> Experience:
        """Of up to `size` games for each picture."""
        chains = [[own for game, own in self._chains[picture].items() if game is not without] for picture in pictures]
        drawn = (chain for own in chains for chain in self.chooser.sample(own, min(size, len(own))))
        return Experience(Use(m.dialogue, m.target, m.expression) for chain in drawn for m in chain)

    def alike(self, pictures: Board, size: int = 4) -> Board:
        """The picture whose nearest neighbours are nearest, with those."""
        vectors = self._parts.listener.pictures(pictures)
        cosines = vectors @ vectors.T
        centre = np.sort(cosines)[:, -size:].sum(axis=1).argmax()
        return tuple(pictures[place] for place in sorted(np.argsort(cosines[centre])[-size:]))

    def hardest_boards(self) -> list[Board]:
        """One for each of PhotoBook's domains."""
        domains: list[set[Picture]] = []
        for own in sorted({pictures_of(game) for game in self.games}, key=lambda own: (-len(own), own[0].id)):
            if not any(domain & set(own) for domain in domains):
                domains.append(set(own))
        boards = [tuple(sorted(filter(self._chains.get, domain), key=lambda p: p.id)) for domain in domains]
        return [self.alike(board) for board in boards if len(board) >= 8]

    def repeated(self, game: Dialogue, board: Board, told: bool = True) -> list[Step]:
        """One director names the board's pictures over and over."""
        return [
            Step(whole_turn(board, m.expression, m.target), after=(Outcome(m.target.id, m.target.id),) * told)
            for m in self.games[game]
            if m.target in board
        ]

    def apart(self, game: Dialogue, side: str) -> list[Step]:
        """A game's descriptions as one side lived them, each with our true answer."""
        steps = []
        for m in self.games[game]:
            ours = m.message.speaker == side
            board = m.context if ours else m.message.hearer_context
            steps.append(Step(Turn(board, m.message.text, ours, {Span(m.start, m.end): (m.target.id,)})))
            if not ours:
                steps.append(Step(Turn(board, "", True, {}), Act.YES if m.target in board else Act.NO))
        return steps

    def look_alikes(self, centre: Picture, sizes: Sequence[int], stray: int = 0) -> Iterator[Script]:
        """Two rounds of long descriptions on a crowded board, where a look helps little, for each size of experience.

        A picture's traits are its own look and those of some others. A description strings together what people said
        of most of them, so it fits several pictures alike, and only earlier games tell which one is described so.
        It also has the words for `stray` pictures at random, as people say much that is true of any look-alike.
        """
        pool = [picture for picture, games in self._chains.items() if len(games) > max(sizes)]
        cosines = self._parts.listener.pictures(pool) @ self._parts.listener.pictures([centre])[0]
        board = tuple(pool[place] for place in np.argsort(-cosines)[:LOOK_ALIKES])
        chains = {p: self.chooser.sample(list(self._chains[p].values()), max(sizes) + 1) for p in board}
        traits = {p: [p, *self.chooser.sample([other for other in board if other != p], TRAITS - 1)] for p in board}

        def words(picture: Picture, game: int, round_: int = 0) -> str:
            told = self.chooser.sample(traits[picture], TOLD) + self.chooser.sample(board, stray)
            self.chooser.shuffle(told)
            return ", ".join(chains[trait][game][: round_ + 1][-1].expression for trait in told)

        steps = [
            Step(whole_turn(board, words(picture, -1, round_), picture), after=(Outcome(picture.id, picture.id),))
            for round_ in range(2)
            for picture in self.chooser.sample(board, len(board))
        ]
        uses = [[Use(chains[p][n][0].dialogue, p, words(p, n)) for p in board] for n in range(max(sizes))]
        for size in sizes:
            yield Script(steps, "shared", Experience(use for game in uses[:size] for use in game))

    def made_up(self, game: Dialogue) -> Iterator[list[Step]]:
        """A denial, a description in two messages and an answer to a question, from real words in made-up frames."""
        named = tuple(dict.fromkeys(mention.target for mention in self.games[game]))
        if len(named) < 4:
            return
        board = self.alike(tuple(self.chooser.sample(named, self.chooser.randint(4, len(named)))))
        target, rival = self.chooser.sample(board, 2)
        own, other = (self._chains[picture][game][0].expression for picture in (target, rival))
        (head, *rest), (_, *others) = (phrases(undetermined(words)) for words in (own, other))
        noun, thing = head.split()[-1], thing_in(other)
        yield [Step(whole_turn(board, f"{self.chooser.choice([own, head, head])}, not {other}", target))]
        yield [Step(whole_turn((target, rival), f"not {other}", target))]
        if others and not content(others[0]) & content(own):
            denial = f"without {thing}" if thing else f"that is not {others[0]}"
            yield [Step(whole_turn((target, rival, *self.chooser.sample(named, 1)), f"the {noun} {denial}", target))]
        if rest:
            more = Turn(board, f"it is {' '.join(rest)}", False, {Span(0, 2): (target.id,)})
            yield [Step(whole_turn(board, f"the one with a {noun}", target)), Step(more, Act.MORE)]
        again, asked, instead = (self._any(picture) for picture in (target, target, rival))
        question = (
            Said(f"{asked} {instead}", True, asking=True),
            Mentioned(0, len(asked), meant=(target.id,)),
            Mentioned(len(asked) + 1, len(asked + instead) + 1, meant=(rival.id,)),
            Asked((target.id, rival.id)),
        )
        answer = whole_turn(board, self.chooser.choice([again, again, asked]), target)
        yield [Step(whole_turn(board, head, target), after=question), Step(answer)]

    def _any(self, picture: Picture) -> str:
        return self.chooser.choice(self.chooser.choice(list(self._chains[picture].values()))).expression


def real(corpus: Corpus, dialogue: Dialogue, side: str) -> list[Step]:
    """Without the pictures that are not on disk, and the mentions of them."""
    steps, on_disk = [], {picture.id for picture in pictures_of(dialogue)}
    for turn in turns(corpus, dialogue, side):
        links = {span: meant for span, meant in turn.links.items() if set(meant) <= on_disk}
        if pictures := tuple(picture for picture in turn.pictures if picture.path):
            steps.append(Step(turn._replace(pictures=pictures, links=links), act=None))
    return steps


def pictures_of(dialogue: Dialogue) -> Board:
    shown = {p for message in dialogue.messages for p in (*message.context, *message.hearer_context) if p.path}
    return tuple(sorted(shown, key=lambda picture: picture.id))


def with_stranger(script: Script, words: str, chooser: random.Random) -> Script:
    """With words for a picture of quite another kind, to which the answer is none."""
    steps = list(script.steps)
    steps.insert(chooser.randrange(len(steps)), Step(whole_turn(steps[0].turn.pictures, words, Picture(""))))
    return replace(script, steps=steps)


def whole_turn(board: Board, text: str, meant: Picture) -> Turn:
    return Turn(tuple(dict.fromkeys(board)), text, False, {Span(0, len(text)): (meant.id,)})
