"""All the games of one server: who may begin, with whom and on which board, and whose player goes next."""

import logging
import queue
import random
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from regnb.errors import RegnbError
from regnb.games.game import SIDES, Board, Game, Player, Seat
from regnb.play.dealing import deal
from regnb.play.store import Entry, Store
from regnb.play.table import Table
from regnb.settings import Settings

if TYPE_CHECKING:
    from regnb.play.players import Players

TURNS_AT_ONCE, LOOKS_AT_ONCE = 4, 4
# In seconds: how long an idle game keeps its place, a silent page its place in the queue, and a table its player.
IDLE, SILENT, FORGOTTEN = 180, 90, 3600

logger = logging.getLogger("regnb")


@runtime_checkable
class Looking(Protocol):
    """A player that can look at pictures ahead of need, for all its games."""

    def look(self, pictures: Iterable[str]) -> None: ...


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


class Hall:
    """Pages call `enter` and `go_on` from any thread. One thread calls `open`, and then `look` for good."""

    def __init__(self, store: Store, hosting: Hosting) -> None:
        self.opened = threading.Event()
        self._store, self._plan, self._hosting, self._lock = store, store.plan, hosting, threading.RLock()
        self._players: Players
        self._tables: dict[int, Table] = {}
        self._waiting: dict[int, float] = {}
        self._turns = queue.SimpleQueue[Table]()  # which holds a table once at most, so none can crowd out another
        self._loaded, self._lookers = False, list[str]()
        self._looked = Counter[tuple[str, str]]()
        self._warm: set[str] = set()

    def open(self, given: Sequence[Board]) -> None:
        """Check the players, deal the pictures unless that was done before, and let the games begin."""
        from regnb.play.players import Players

        plan, size = self._plan, self._plan.rules.board_size
        self._players = Players(self._store, self._hosting.players, self._hosting.settings)
        if not plan.deal:
            boards = deal(given[0].pictures, size, self._players.embed) if size else given
            if len(boards) < plan.rules.boards:
                raise RegnbError(f"--boards is {plan.rules.boards}, and the pictures make only {len(boards)}.")
            plan.keep(boards)
        self.opened.set()
        first, names, experience = next(iter(plan.boards.values())), self._hosting.players, self._hosting.experience
        self._lookers = [name for name in names if isinstance(self._spare(name, first, experience), Looking)]
        self._loaded = True
        for _ in range(TURNS_AT_ONCE):
            threading.Thread(target=self._take_turns, daemon=True).start()

    def enter(self, sitting: int) -> Table | int | None:
        """The sitting's table; or how many wait before it; or None while the pictures are being dealt."""
        with self._lock:
            if sitting not in self._tables:
                if not self._store.entries(sitting):
                    if not self.opened.is_set():
                        return None
                    if (ahead := self._queue(sitting)) is not None:
                        return ahead
                    self._begin(sitting)
                self._seat(sitting)
            table = self._tables[sitting]
            table.seen = self._store.clock()
            with table.lock:
                due = self._loaded and table.game.turn == table.player and not (table.busy or table.failed)
                if due and not (table.director == table.player and self.unseen(table)):
                    table.busy = True
                    self._turns.put(table)
            return table

    def may_go_on(self, table: Table) -> bool:
        return self.opened.is_set() and not table.game.turn and table.number < self._plan.rules.boards

    def go_on(self, table: Table) -> None:
        """Begin the sitting's next board, once."""
        with self._lock:
            if self.may_go_on(table) and len(self._store.entries(table.entry.sitting)) == table.number:
                self._begin(table.entry.sitting)
                self._seat(table.entry.sitting)

    def unseen(self, table: Table) -> int:
        return self._unseen(table.entry.player, table.entry.board)

    def look(self) -> bool:
        """Let a player look at a few more pictures, and say whether any were due. Boards in play come first."""
        rules, boards = self._plan.rules, self._plan.boards
        with self._lock:
            playing = [(t.entry.player, t.entry.board) for t in self._tables.values() if t.game.turn]
            coming = list(boards)[: None if rules.participants else max(1, len(self._tables)) * rules.boards]
        wanted = [*playing, *((player, board) for board in coming for player in self._lookers)]
        if not (due := next((pair for pair in wanted if self._unseen(*pair)), None)):
            return False
        player, board, done = due[0], boards[due[1]], self._looked[due]
        try:
            spare = self._spare(player, board)
            assert isinstance(spare, Looking)
            spare.look([str(number) for number in range(1, len(board.pictures) + 1)][done : done + LOOKS_AT_ONCE])
            if player not in self._warm and done + LOOKS_AT_ONCE >= len(board.pictures):
                self._warm.add(player)  # one trial with itself loads the models that looking did not
                game = Game(board, rounds=1)
                for side in SIDES:
                    game.act(Seat(game, side, partial(self._players.new, player, (), board)).reply())
        except Exception as error:  # if it matters, a turn fails too, and can be tried again
            logger.error("%s failed to look at %s: %s: %s", player, board.name, type(error).__name__, error)
        self._looked[due] += LOOKS_AT_ONCE
        return True

    def _unseen(self, player: str, board: str) -> int:
        count = len(self._plan.boards[board].pictures) if player in self._lookers else 0
        return max(0, count - self._looked[player, board])

    def _spare(self, player: str, board: Board, experience: Sequence[str] = ()) -> Player:
        """One that plays no game."""
        return Seat(Game(board, rounds=1), SIDES[0], partial(self._players.new, player, experience, board)).player

    def _take_turns(self) -> None:
        while True:
            self._turns.get().take_turn()

    def _seat(self, sitting: int) -> None:
        def new_player(pictures: dict[str, Path]) -> Player:
            return self._players.of(entries[-1], pictures)

        entries, recent = self._store.entries(sitting), self._store.clock() - FORGOTTEN
        if not entries:
            raise RegnbError("This game has been withdrawn.")
        self._tables = {number: table for number, table in self._tables.items() if table.busy or table.seen > recent}
        self._tables[sitting] = Table(self._store, entries[-1], len(entries), new_player)

    def _standing(self, idle: float) -> tuple[list[list[Entry]], list[list[Entry]]]:
        """The games of the sittings that are over, and of those in which someone has acted within `idle` seconds."""
        by_sitting, recent = defaultdict(list), self._store.clock() - idle
        for entry in self._store.entries():
            by_sitting[entry.sitting].append(entry)
        over = {n: own for n, own in by_sitting.items() if len(own) == self._plan.rules.boards and own[-1].finished}
        return list(over.values()), [own for n, own in by_sitting.items() if n not in over and own[-1].latest > recent]

    def _queue(self, sitting: int) -> int | None:
        """How many wait before a newcomer, or None if there is a place. Whoever has begun never waits."""
        now = self._waiting[sitting] = self._store.clock()
        self._waiting = {other: asked for other, asked in self._waiting.items() if now - asked < SILENT}
        ahead, (_, playing) = list(self._waiting).index(sitting), self._standing(IDLE)
        if ahead >= self._hosting.places - len(playing):
            return ahead
        del self._waiting[sitting]
        return None

    def _begin(self, sitting: int) -> None:
        """With the player that has the fewest sittings, on the first board that it has had least."""
        hosting, own = self._hosting, self._store.entries(sitting)
        over, playing = self._standing(hosting.patience)
        sittings = Counter(entries[0].player for entries in over + playing)
        games = Counter((entry.player, entry.board) for entries in over + playing for entry in entries)
        neediest = min(random.sample(hosting.players, len(hosting.players)), key=lambda player: sittings[player])
        player, name = (own[0].player, own[0].name) if own else (neediest, self._players.names[neediest])
        fresh = [board for board in self._plan.boards if board not in {entry.board for entry in own}]
        board = min(fresh, key=lambda board: games[player, board])
        seed = hosting.settings.seed + sitting
        self._store.begin(
            sitting, board, seed, {"player": player, "name": name, "models": {}}, hosting.experience, hosting.learn
        )
