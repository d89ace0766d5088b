"""All the games of one server: who may begin, with whom and on which board."""

import logging
import random
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from more_itertools import map_reduce

from regnb.errors import OverBudget, RegnbError, ServiceError, cause_of
from regnb.games.game import Board
from regnb.play.dealing import deal
from regnb.play.live import LiveGame
from regnb.play.store import Entry, Store
from regnb.settings import Settings, is_served

if TYPE_CHECKING:
    from regnb.play.players import Players

LOOKS_AT_ONCE, LOOK_SECONDS = 4, 600  # the first look may have to download models
# In seconds: how long a silent page keeps its place in the queue, and then its player.
SILENT, FORGOTTEN = 90, 3600

logger = logging.getLogger("regnb")


@dataclass(frozen=True)
class Hosting:
    """What may differ from one start of the server to the next. A game keeps what it began with."""

    players: Sequence[str]
    places: int
    experience: Sequence[str] = ()
    learn: bool = False
    patience: float = 1200
    """The seconds after which an idle sitting no longer counts for its player and board."""
    settings: Settings = field(default_factory=Settings)


class Lobby:
    """Pages call `enter` and `go_on` from any thread. One thread calls `open`, and then `look` and `probe` for good."""

    def __init__(self, store: Store, hosting: Hosting) -> None:
        self.opened = threading.Event()
        self._store, self._plan, self._hosting, self._lock = store, store.plan, hosting, threading.RLock()
        self._players: Players
        self._games: dict[int, LiveGame] = {}
        self._waiting: dict[int, float] = {}
        self._loaded, self._lookers = False, list[str]()
        self._looked = Counter[tuple[str, str]]()
        # These get no newcomers: the first until their service answers, and the second until a restart.
        self._down, self._over_budget = set(filter(is_served, hosting.players)), set[str]()

    def open(self, given: Sequence[Board]) -> None:
        """Check the players, deal the pictures unless that was done before, and let the games begin."""
        from regnb.play.players import Players

        plan, size = self._plan, self._plan.rules.board_size
        self._players = Players(self._store, self._hosting.players, self._hosting.experience, self._hosting.settings)
        if not plan.deal:
            boards = deal(given[0].pictures, size, self._players.embed) if size else given
            if len(boards) < plan.rules.boards:
                raise RegnbError(f"--boards is {plan.rules.boards}, and the pictures make only {len(boards)}.")
            plan.keep(boards)
        self._players.check_boards()
        self.probe()
        self.opened.set()
        self._lookers = [name for name in self._hosting.players if hasattr(self._players.spare(name), "look")]
        self._loaded = True

    @property
    def able(self) -> list[str]:
        """The players that can serve a newcomer."""
        return [name for name in self._hosting.players if name not in self._down | self._over_budget]

    def enter(self, sitting: int) -> LiveGame | int | None:
        """The sitting's game; or how many wait before it; or None while the pictures are being dealt."""
        with self._lock:
            if sitting not in self._games:
                if not self._store.entries(sitting):
                    if not self.opened.is_set():
                        return None
                    if (ahead := self._queue(sitting)) is not None:
                        return ahead
                    self._begin(sitting)
                self._seat(sitting)
            live = self._games[sitting]
            live.seen = self._store.clock()
            with live.lock:
                due = self._loaded and live.game.turn == live.player and not (live.busy or live.failed)
                if due and not (live.director == live.player and self.unseen(live)):
                    live.start_turn()
            return live

    def may_go_on(self, live: LiveGame) -> bool:
        return self.opened.is_set() and not live.game.turn and live.number < self._plan.rules.boards

    def go_on(self, live: LiveGame) -> None:
        """Begin the sitting's next board, once."""
        with self._lock:
            if self.may_go_on(live) and len(self._store.entries(live.entry.sitting)) == live.number:
                self._begin(live.entry.sitting)
                self._seat(live.entry.sitting)

    def unseen(self, live: LiveGame) -> int:
        return self._unseen(live.entry.player, live.entry.board)

    def look(self) -> bool:
        """Let a player look at a few more pictures, and say whether any were due. Boards in play come first."""
        rules, boards = self._plan.rules, self._plan.boards
        with self._lock:
            playing = [(live.entry.player, live.entry.board) for live in self._games.values() if live.game.turn]
            coming = list(boards)[: None if rules.participants else max(1, len(self._games)) * rules.boards]
        wanted = [*playing, *((player, board) for board in coming for player in self._lookers)]
        if not (due := next((pair for pair in wanted if self._unseen(*pair)), None)):
            return False
        looking = threading.Thread(target=self._look, args=due, daemon=True)
        looking.start()
        looking.join(LOOK_SECONDS)
        if looking.is_alive():
            logger.error(
                "%s took too long to look at %s, and looks ahead no more.", self._players.names[due[0]], due[1]
            )
            self._lookers.remove(due[0])
        self._looked[due] += LOOKS_AT_ONCE
        return True

    def _look(self, player: str, name: str) -> None:
        board, done = self._plan.boards[name], self._looked[player, name]
        numbers = [str(number) for number in range(1, len(board.pictures) + 1)]
        try:
            self._players.spare(player, board).look(numbers[done : done + LOOKS_AT_ONCE])
        except (Exception, SystemExit) as error:  # if it matters, a turn fails too, and can be tried again
            logger.error("%s failed to look at %s: %s", self._players.names[player], name, cause_of(error))

    def probe(self) -> None:
        """Give newcomers again to the players whose service is back."""
        for player in set(self._hosting.players) & self._down:
            if self._players.answers(player):
                with self._lock:
                    self._down.discard(player)

    def _hold_back(self, entry: Entry, error: BaseException) -> None:
        """A turn has failed. If its service is to blame, the next person would fare no better."""
        with self._lock:
            if isinstance(error, OverBudget):
                logger.error("%s gets no newcomers until you restart with a larger --service-budget.", entry.name)
                self._over_budget.add(entry.player)
            elif isinstance(error, ServiceError):
                self._down.add(entry.player)

    def _unseen(self, player: str, board: str) -> int:
        count = len(self._plan.boards[board].pictures) if player in self._lookers else 0
        return max(0, count - self._looked[player, board])

    def _seat(self, sitting: int) -> None:
        if not (entries := self._store.entries(sitting)):
            raise RegnbError("This game has been withdrawn.")
        entry, recent = entries[-1], self._store.clock() - FORGOTTEN
        self._games = {number: live for number, live in self._games.items() if live.seen > recent}
        self._games[sitting] = LiveGame(
            self._store,
            entry,
            len(entries),
            new_player=lambda pictures: self._players.of(entry)(pictures),  # which may not be there yet
            on_error=partial(self._hold_back, entry),
        )

    def _queue(self, sitting: int) -> int | None:
        """How many wait before a newcomer, or None if there is a place. Whoever has begun never waits."""
        now = self._waiting[sitting] = self._store.clock()
        self._waiting = {other: asked for other, asked in self._waiting.items() if now - asked < SILENT}
        ahead = list(self._waiting).index(sitting)
        taken = sum(live.holds_a_place for live in self._games.values())
        if ahead + taken >= self._hosting.places or not self.able:
            return ahead
        del self._waiting[sitting]
        return None

    def _counted(self) -> list[list[Entry]]:
        """The games of each sitting that is over, or is not yet abandoned."""
        by_sitting = map_reduce(self._store.entries(), lambda entry: entry.sitting)
        recent, boards = self._store.clock() - self._hosting.patience, self._plan.rules.boards
        return [
            own for own in by_sitting.values() if own[-1].latest > recent or len(own) == boards and own[-1].finished
        ]

    def _begin(self, sitting: int) -> None:
        """With the player that has the fewest sittings, on the first board that it has had least."""
        hosting, own, counted = self._hosting, self._store.entries(sitting), self._counted()
        sittings = Counter(entries[0].player for entries in counted)
        games = Counter((entry.player, entry.board) for entries in counted for entry in entries)
        player = own[0].player if own else min(random.sample(self.able, len(self.able)), key=sittings.__getitem__)
        fresh = [board for board in self._plan.boards if board not in {entry.board for entry in own}]
        board = min(fresh, key=lambda board: games[player, board])
        seed = hosting.settings.seed + sitting
        self._store.begin(sitting, board, seed, self._players.described(player), hosting.experience, hosting.learn)
