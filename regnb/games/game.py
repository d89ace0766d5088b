"""The repeated reference game. A game is its rules and its actions so far, so it can be stored and taken up again."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from regnb.corpus import Dialogue, Picture, Reply
from regnb.corpus.files import tidy
from regnb.corpus.table import MAX_CHARACTERS
from regnb.errors import RegnbError, cause_of
from regnb.records.cache import Cache

SIDES = "A", "B"
QUESTIONS = 3


class Breach(RegnbError):
    """A reply that the rules do not allow. The player really gave it, so it can count as a miss."""


class PlayerFailed(RegnbError):
    """A player gave no reply, so the trial has no score."""


class Player(Protocol):
    """One side of one game. It is made from its own view of the board: a mapping from "1", "2", ... to a file."""

    def reply(self, message: str, target: str | None = None) -> Reply | str:
        """Answer the other side's message, which is empty at a director's first turn. Only a director has a target."""
        ...

    def outcome(self, meant: str, picked: str | None) -> None:
        """How the trial ended. Nothing was picked if a player failed."""
        ...


NewPlayer = Callable[[dict[str, Path]], Player]


@dataclass(frozen=True)
class Board:
    name: str
    pictures: tuple[Picture, ...]
    chains: Mapping[Picture, Sequence[str]] = field(default_factory=dict)
    """What people called each picture, round by round, if that was recorded. A round without words is empty."""
    dialogues: Sequence[Dialogue] = field(default=(), repr=False)
    """Those that the board was taken from."""


class Trial(NamedTuple):
    round: int
    target: Picture
    director: str
    """One of `SIDES`."""


class Action(NamedTuple):
    trial: int
    """Its place in `Game.trials`."""
    side: str
    text: str = ""
    pick: str | None = None
    """The id of one of the board's pictures, or "" if a breach of the rules ended the trial."""
    failure: str = ""
    seconds: float | None = None
    """Into the trial, where a person plays."""

    @property
    def ends_trial(self) -> bool:
        return self.pick is not None or bool(self.failure)


@dataclass
class Game:
    """Every order is seeded by the pictures' content, so their names and places change nothing."""

    board: Board
    rounds: int
    seed: int = 0
    recorded: bool = False
    """Whether a picture is a target only in the rounds in which people described it."""
    swapping: bool = False
    """Whether the sides take turns to direct, by round. Otherwise A directs."""
    actions: list[Action] = field(default_factory=list)

    @cached_property
    def trials(self) -> list[Trial]:
        return [
            Trial(number, target, SIDES[self.swapping and number % 2 == 0])
            for number in range(1, self.rounds + 1)
            for target in self._shuffled(f"round {number}")
            if not self.recorded or any(self.board.chains.get(target, ())[number - 1 : number])
        ]

    @cached_property
    def views(self) -> dict[str, dict[str, Picture]]:
        """Each side's pictures in its own order, under its own numbers."""
        first, second = map(self._shuffled, SIDES)
        orders = first, second if second != first else [*first[1:], first[0]]
        return {side: {str(n): p for n, p in enumerate(order, 1)} for side, order in zip(SIDES, orders, strict=True)}

    @property
    def place(self) -> int:
        """Of the trial under way, which is also how many have ended."""
        return self.actions[-1].trial + self.actions[-1].ends_trial if self.actions else 0

    @property
    def turn(self) -> str | None:
        """The side that acts next, or None when the game is over."""
        if self.place == len(self.trials):
            return None
        return SIDES[(SIDES.index(self.trials[self.place].director) + len(self.actions_in(self.place))) % 2]

    @property
    def may_ask(self) -> bool:
        return len(self.actions_in(self.place)) < 2 * QUESTIONS

    def actions_in(self, place: int) -> list[Action]:
        return [action for action in self.actions if action.trial == place]

    def number(self, side: str, picture: str | None) -> str | None:
        """What a side knows the picture with this id as."""
        return next((number for number, own in self.views[side].items() if own.id == picture), None)

    def move(self, reply: Reply) -> Action:
        """What the side that is due does with this reply, whose pick is one of its own numbers. Nothing changes yet."""
        if not (side := self.turn):
            raise RegnbError("The game is over.")
        if not isinstance(reply.text, str) or len(reply.text) > MAX_CHARACTERS:
            raise PlayerFailed(f"A message must be text of at most {MAX_CHARACTERS} characters.")
        text, pick = tidy(reply.text), None
        if side == self.trials[self.place].director:
            if not text and not self.actions_in(self.place):
                raise Breach("The director described nothing.")
        elif reply.pick is not None:
            if str(reply.pick) not in self.views[side]:
                raise Breach(f"The matcher picked {str(reply.pick)[:40]!r}, which is no picture on the board.")
            pick = self.views[side][str(reply.pick)].id
        elif not text:
            raise Breach("The matcher named no picture.")
        elif not self.may_ask:
            raise Breach(f"The matcher named no picture after {QUESTIONS} questions.")
        return Action(self.place, side, text, pick)

    def failure(self, cause: str) -> Action:
        """What ends the trial without a score, when the side that is due gave no reply."""
        return Action(self.place, str(self.turn), failure=cause)

    def check_pictures(self) -> None:
        """Refuse to go on with a picture that is not the one that the game began with."""
        for picture, content in self._contents.items():
            if picture.digest() != content:
                raise RegnbError(f"{picture.path} was replaced during the games. Run them again.")

    @cached_property
    def _contents(self) -> dict[Picture, str]:
        return dict(sorted(((picture, picture.digest()) for picture in self.board.pictures), key=lambda pair: pair[1]))

    def _shuffled(self, purpose: str) -> list[Picture]:
        chooser = random.Random(f"{self.seed} {purpose} {list(self._contents.values())}")
        return chooser.sample(list(self._contents), len(self._contents))


class Seat:
    """All that passes between a game and one player: nameless copies of the pictures, words, and outcomes."""

    def __init__(self, game: Game, side: str, new_player: NewPlayer) -> None:
        self._game, self._side, self._new_player = game, side, new_player
        self._followed = 0
        self._answered: int | None = None
        self._player: Player | None = None

    @property
    def player(self) -> Player:
        """It is made on first use. On Python 3.11, a `cached_property` would hold up every other seat meanwhile."""
        if self._player is None:
            view = self._game.views[self._side]
            pictures = {number: Cache().file(picture.plain(), ".png") for number, picture in view.items()}
            with _playing():
                self._player = self._new_player(pictures)
        return self._player

    def move(self) -> Action:
        """The player's turn. A breach of the rules ends the trial with nothing picked."""
        self.follow()
        self._answered = len(self._game.actions)
        try:
            return self._game.move(self._ask(self._answered))
        except Breach:
            return Action(self._game.place, self._side, pick="")

    def follow(self) -> None:
        """Tell the player the outcomes so far. One that joins a game under way first takes its turns again."""
        game = self._game
        for place, action in enumerate(game.actions[self._followed :], self._followed):
            self._followed = place + 1
            if action.side == self._side and place != self._answered and not action.failure:
                self._ask(place)
            if action.ends_trial:
                meant = game.number(self._side, game.trials[action.trial].target.id)
                with _playing():
                    self.player.outcome(str(meant), game.number(self._side, action.pick))

    def _ask(self, place: int) -> Reply:
        """The player's reply after the game's first `place` actions."""
        game, last = self._game, self._game.actions[place - 1] if place else None
        trial = game.trials[last.trial + last.ends_trial if last else 0]
        message = last.text if last and not last.ends_trial else ""
        with _playing():
            if trial.director == self._side:
                reply = self.player.reply(message, target=game.number(self._side, trial.target.id))
            else:
                reply = self.player.reply(message)
        if not isinstance(reply, Reply | str):
            raise PlayerFailed(f"`reply` gave a {type(reply).__name__}. It must give text or a regnb.Reply.")
        return Reply(reply) if isinstance(reply, str) else reply


@contextmanager
def _playing() -> Iterator[None]:
    """A user's player may fail in any way. Our own errors, such as a service's or a full disk's, pass through."""
    try:
        yield
    except RegnbError:
        raise
    except (Exception, SystemExit) as error:
        raise PlayerFailed(cause_of(error)) from error
