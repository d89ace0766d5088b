"""One game under way between a person and a player."""

import copy
import logging
import re
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Protocol, TypeVar, runtime_checkable

from regnb.corpus import Reply
from regnb.errors import RegnbError
from regnb.games.game import Action, NewPlayer, Seat
from regnb.play.store import Entry, Store

MAX_CHARACTERS = 500
FLOOD, FLOOD_SECONDS = 10, 10  # at most so many messages in so long
# How long the page shows an outcome before the next trial, which keeps a double tap from picking twice.
PAUSE, PAUSE_AFTER_MISS = 1.0, 2.5
STALE = "The game had moved on, perhaps in another tab, so that was not sent."

Value = TypeVar("Value")

logger = logging.getLogger("regnb")


@runtime_checkable
class Thinking(Protocol):
    """A player whose thoughts can be shown, by its own numbers."""

    @property
    def chances(self) -> Mapping[str, float]: ...

    @property
    def names(self) -> Mapping[str, Sequence[str]]: ...


class Table:
    """An action is stored before anyone can see it. Hold `lock` to read several things at one moment."""

    def __init__(self, store: Store, entry: Entry, number: int, new_player: NewPlayer) -> None:
        self.entry, self.number, self.game, self.lock = entry, number, store.game(entry), threading.RLock()
        self.person, self.player = store.plan.rules.sides
        self.busy = self.failed = False
        self.failures = 0
        """In a row."""
        self.chances: dict[str, float] = {}
        self.names: dict[str, Sequence[str]] = {}
        """Like `chances`, by the person's numbers. Neither tells of a description that they have yet to pick by."""
        self.seen = store.clock()
        self._store, self._new_player, self._times = store, new_player, store.times(entry)
        self._seat = Seat(self.game, self.player, new_player)
        self._sent: deque[float] = deque(maxlen=FLOOD)

    @property
    def step(self) -> str:
        """Where the sitting stands. The page sends it back, so that nothing is done twice."""
        return f"{self.number}.{len(self.game.actions)}"

    @property
    def director(self) -> str | None:
        return self.game.trials[self.game.place].director if self.game.turn else None

    @property
    def may(self) -> list[str]:
        """What the person can do now."""
        if self.game.turn != self.person:
            return ["retry", "skip"][: self.failures] if self.failed and self.game.turn else []
        return ["say"] if self.director == self.person else ["pick", "say"] if self.game.may_ask else ["pick"]

    def is_right(self, action: Action) -> bool:
        return action.pick == self.game.trials[action.trial].target.id

    def pause(self, action: Action) -> float:
        return PAUSE if self.is_right(action) else PAUSE_AFTER_MISS

    def do(self, step: str, kind: str, value: str) -> None:
        """The person's move. One that comes a second time is passed over. An error's message is for them."""
        if len(value) > MAX_CHARACTERS:
            raise RegnbError(f"That is too long. A message has at most {MAX_CHARACTERS} characters.")
        text = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", value).split())
        with self.lock:
            if step != self.step or kind not in self.may:
                if kind in ("say", "pick") and (step, kind, text) not in self._moves():
                    raise RegnbError(STALE if step != self.step else "You cannot do that now.")
            elif kind == "pick":
                self._take(Reply(pick=text))
            elif kind == "say":
                now = self._store.clock()
                if not text:
                    raise RegnbError("Write something first.")
                if len(self._sent) == FLOOD and now - self._sent[0] < FLOOD_SECONDS:
                    raise RegnbError("That is too many messages at once. Wait a few seconds, and send it again.")
                self._take(Reply(text))
                self._sent.append(now)
            elif kind == "skip":
                self._take(None)
            else:
                self.failed = False

    def take_turn(self) -> None:
        """The player's, which may take long. Whoever calls it has set `busy`."""
        try:
            self._note_names()
            reply = self._seat.reply()
            chances = thinker.chances if self.director == self.person and (thinker := self._thinker) else {}
            with self.lock:
                self._take(reply)
                self.chances = self._theirs(chances)
            self._note_names()
        except Exception as error:  # a user's player may fail in any way
            logger.error("%s failed in game%d: %s: %s", self.entry.name, self.entry.id, type(error).__name__, error)
            with self.lock:
                # What the player had been told by then is unknown, so a new one is brought up to date.
                self._seat = Seat(self.game, self.player, self._new_player)
                self.failed, self.failures = True, self.failures + 1
        finally:
            self.busy = False

    @property
    def _thinker(self) -> Thinking | None:
        player = self._seat.player
        return player if not self._store.plan.rules.participants and isinstance(player, Thinking) else None

    def _note_names(self) -> None:
        if not self.game.actions_in(self.game.place):
            self._seat.follow()
            if thinker := self._thinker:
                self.names = self._theirs(copy.deepcopy(thinker.names))  # or the next description joins them

    def _theirs(self, by_number: Mapping[str, Value]) -> dict[str, Value]:
        view = self.game.views[self.player]
        return {str(self.game.number(self.person, view[n].id)): by_number[n] for n in view if n in by_number}

    def _moves(self) -> set[tuple[str, str, str | None]]:
        own = [(f"{self.number}.{n}", a) for n, a in enumerate(self.game.actions) if a.side == self.person]
        return {(s, "pick", self.game.number(self.person, a.pick)) if a.pick else (s, "say", a.text) for s, a in own}

    def _take(self, reply: Reply | None) -> None:
        """Without a reply, the trial is lost."""
        now, after = self._store.clock(), copy.copy(self.game)
        after.actions = list(after.actions)
        ends = [when + self.pause(a) for a, when in zip(after.actions, self._times, strict=True) if a.ends_trial]
        if reply is None:
            after.fail("The player failed, and the person skipped the picture.")
        else:
            after.act(reply)
        seconds = round(max(0, now - [self.entry.started, *ends][-1]), 2)
        after.actions[-1] = after.actions[-1]._replace(seconds=seconds)
        self._store.add(self.entry, after, now)
        self._times.append(now)
        self.game.actions.append(after.actions[-1])
        self.failed, self.failures = False, 0
