"""One game under way between a person and a player."""

import copy
import logging
import re
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from regnb.corpus import Reply
from regnb.errors import RegnbError, cause_of
from regnb.games.game import Action, NewPlayer, Seat
from regnb.play.store import Entry, Store

MAX_CHARACTERS = 500
FLOOD, FLOOD_SECONDS = 10, 10  # at most so many messages in so long
# How long the page shows an outcome before the next trial, which keeps a double tap from picking twice.
PAUSE, PAUSE_AFTER_MISS = 1.0, 2.5
TURN_SECONDS = 60
# How many seconds a game keeps its place for the person's first move, and for each later one.
FIRST_MOVE, NEXT_MOVE = 15, 180
STALE = "The game had moved on, perhaps in another tab, so that was not sent."

logger = logging.getLogger("regnb")


class LiveGame:
    """An action is stored before anyone can see it. Hold `lock` to read several things at one moment."""

    def __init__(
        self, store: Store, entry: Entry, number: int, new_player: NewPlayer, on_error: Callable[[BaseException], None]
    ) -> None:
        self.entry, self.number, self.game, self.lock = entry, number, store.game(entry), threading.RLock()
        self.person, self.player = store.plan.rules.sides
        self.chances: dict[int, dict[str, float]] = {}
        """Behind each of the player's replies as matcher, by the reply's place among the actions."""
        self.names: dict[str, Sequence[str]] = {}
        """Like `chances`, by the person's numbers. Neither tells of a description that they have yet to pick by."""
        self.seen = store.clock()
        self._store, self._new_player, self._times = store, new_player, store.times(entry)
        self._seat = Seat(self.game, self.player, new_player)
        self._thinking_since: float | None = None
        self._raised = self._retried = False
        self._on_error = on_error
        self._sent: deque[float] = deque(maxlen=FLOOD)

    @property
    def step(self) -> str:
        """Where the sitting stands. The page sends it back, so that nothing is done twice."""
        return f"{self.number}.{len(self.game.actions)}"

    @property
    def director(self) -> str | None:
        return self.game.trials[self.game.place].director if self.game.turn else None

    @property
    def busy(self) -> bool:
        return self._thinking_since is not None

    @property
    def failed(self) -> bool:
        """A turn that is over its time counts as failed. Its reply is still taken, unless the person has gone on."""
        since = self._thinking_since
        return self._raised or (since is not None and self._store.clock() - since > TURN_SECONDS)

    @property
    def holds_a_place(self) -> bool:
        with self.lock:
            if not self.game.turn and self.number == self._store.plan.rules.boards:
                return False
            moves = [when for a, when in zip(self.game.actions, self._times, strict=True) if a.side == self.person]
            patience = NEXT_MOVE if moves or self.number > 1 else FIRST_MOVE
            return self._store.clock() - max([self.entry.started, *moves]) < patience

    @property
    def may(self) -> list[str]:
        """What the person can do now."""
        if self.game.turn != self.person:
            return ["retry", *["skip"] * self._retried] if self.failed and self.game.turn else []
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
                return
            if self.failed:
                self._unseat()
            if kind == "retry":
                self._retried = True
            elif kind == "skip":
                self._keep(self.game.failure("The player failed, and the person skipped the picture."))
            elif kind == "pick":
                self._keep(self.game.move(Reply(pick=text)))
            else:
                self._keep(self.game.move(Reply(self._admitted(text))))

    def start_turn(self) -> None:
        """The player's. It has a thread of its own, so one that hangs holds up no other game."""
        self._thinking_since = self._store.clock()
        threading.Thread(target=self._take_turn, args=[self._seat], daemon=True).start()

    def _take_turn(self, seat: Seat) -> None:
        raised = False
        try:
            self._note_names(seat)
            self._reply(seat)
            self._note_names(seat)
        except (Exception, SystemExit) as error:  # a user's player may fail in any way
            logger.error("%s failed in game%d: %s", self.entry.name, self.entry.id, cause_of(error))
            self._on_error(error)
            raised = True
        with self.lock:
            if seat is self._seat:
                self._raised, self._thinking_since = raised, None

    def _reply(self, seat: Seat) -> None:
        action = seat.move()
        chances = self._thoughts(seat, "chances") if self.director == self.person else {}
        with self.lock:
            if seat is self._seat:
                self.chances[len(self.game.actions)] = chances
                self._keep(action)

    def _unseat(self) -> None:
        """Let the player go. If there is another turn, a new one is brought up to date for it."""
        self._seat = Seat(self.game, self.player, self._new_player)
        self._raised, self._thinking_since = False, None

    def _note_names(self, seat: Seat) -> None:
        if seat is self._seat and not self.game.actions_in(self.game.place):
            seat.follow()
            self.names = copy.deepcopy(self._thoughts(seat, "names"))  # or the next description joins them

    def _thoughts(self, seat: Seat, kind: str) -> dict[str, Any]:
        """The player's `chances` or `names`, if it has both, by the person's numbers. Participants get none."""
        if self._store.plan.rules.participants or not all(hasattr(seat.player, own) for own in ("chances", "names")):
            return {}
        thoughts, view = getattr(seat.player, kind), self.game.views[self.player]
        return {str(self.game.number(self.person, view[n].id)): thoughts[n] for n in view if n in thoughts}

    def _moves(self) -> set[tuple[str, str, str | None]]:
        own = [(f"{self.number}.{n}", a) for n, a in enumerate(self.game.actions) if a.side == self.person]
        return {(s, "pick", self.game.number(self.person, a.pick)) if a.pick else (s, "say", a.text) for s, a in own}

    def _admitted(self, message: str) -> str:
        now = self._store.clock()
        if not message:
            raise RegnbError("Write something first.")
        if len(self._sent) == FLOOD and now - self._sent[0] < FLOOD_SECONDS:
            raise RegnbError("That is too many messages at once. Wait a few seconds, and send it again.")
        self._sent.append(now)
        return message

    def _keep(self, action: Action) -> None:
        """The game goes on only when the action is on disk."""
        now = self._store.clock()
        ends = [when + self.pause(a) for a, when in zip(self.game.actions, self._times, strict=True) if a.ends_trial]
        action = action._replace(seconds=round(max(0, now - [self.entry.started, *ends][-1]), 2))
        self._store.add(self.entry, self.game, action, now)
        self._times.append(now)
        self.game.actions.append(action)
        self._retried = False
        if not self.game.turn:
            self._unseat()
