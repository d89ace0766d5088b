"""What other people called the same pictures, in earlier games."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from regnb.corpus import Corpus, Dialogue, Message, Picture, load_corpus
from regnb.corpus.forms import claims
from regnb.corpus.marks import read_marks
from regnb.corpus.pictures import read_pictures
from regnb.corpus.table import read_messages
from regnb.errors import RegnbError
from regnb.models.choice import Cues
from regnb.partner.english import content, plain
from regnb.records.cache import digest
from regnb.records.tables import is_results, read_results

PERSON = "person"
"""A player's name in saved games, which `recorded` directors count as too."""
GAME = "regnb_game"  # the column that tells a saved game from a corpus
SEVERAL = 2  # games that must bear a word out before we say it
RARE = 0.01  # the least share of games in which any word may come up for any picture
TIE = 0.03  # TF-IDF matches that differ by less are as good as equal
HALF = 4  # games that teach half of what there is to know of a picture

Source = str | Path | Corpus
Key = tuple[bool, str]  # whether a picture is known by its pixels, and their hash or its id

logger = logging.getLogger("regnb")


class Use(NamedTuple):
    """Words that were said for a picture."""

    game: Dialogue
    picture: Picture
    text: str
    by_person: bool = True
    found: bool | None = None
    """Whether a person then picked the picture, if one was asked to."""


@dataclass
class Known:
    """All that experience has of one picture. A game counts each word once."""

    games: dict[Dialogue, set[str]] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    openings: list[str] = field(default_factory=list)
    """The first words of each game, unless they failed."""
    balance: Counter[frozenset[str]] = field(default_factory=Counter)
    """How much more often people found the picture from these stems than they missed it."""
    beside: set[Key] = field(default_factory=set)
    """The keys of the pictures in its games."""

    def add(self, use: Use) -> None:
        text = plain(use.text)
        affirmed, denied = claims(text)
        words = content(affirmed)
        self.balance[words] += {True: 1, False: -1, None: 0}[use.found]
        if words and (use.by_person or use.found):
            if use.game not in self.games and use.found is not False:
                self.openings.append(text)
            words |= {f"not {word}" for part in denied for word in content(part)}
            used = self.games.get(use.game, set())
            self.counts.update(words - used)
            self.games[use.game] = used | words

    def copy(self) -> "Known":
        return Known(*map(copy, vars(self).values()))


class Experience:
    """Pictures are matched by their pixels where the corpus has their files, and otherwise by id."""

    def __init__(self, uses: Iterable[Use] = ()) -> None:
        self.fingerprints: frozenset[str] = frozenset()
        self.identity = ""
        self._known: dict[Key, Known] = {}
        self._matched: dict[Picture, Key] = {}
        self._real_ids: dict[str, str] = {}
        self._learn(list(uses))

    @classmethod
    def load(cls, sources: "Source | Sequence[Source] | Experience | None") -> "Experience":
        """From corpora of ours: names, tables of marked dialogues or saved games, or loaded ones."""
        if isinstance(sources, Experience):
            return sources
        listed: Any = sources if isinstance(sources, list | tuple) else [sources] if sources else []
        return cls(use for source in listed for use in _uses(source))

    def plus(self, uses: Iterable[Use]) -> "Experience":
        """With further games, without reading the earlier ones again. This one stays as it is."""
        more = copy(self)
        more._matched = {}
        more._learn(list(uses))
        return more

    def on(self, board: Iterable[Picture]) -> "Experience":
        """For a player who gets these pictures under other names."""
        seated = copy(self)
        seated._matched, seated._real_ids = {}, {picture.appearance(): picture.id for picture in board}
        return seated

    def report(self, pictures: Iterable[Picture]) -> None:
        """Say how many of the pictures it knows, if there is any experience."""
        if self.identity:
            covered = [self._match(picture) in self._known for picture in set(pictures)]
            level = logging.INFO if any(covered) else logging.WARNING
            logger.log(level, "The experience covers %d of the %d pictures.", sum(covered), len(covered))

    def of(self, picture: Picture) -> Known:
        return self._known.get(self._match(picture), Known())

    def knowledge(self, pictures: Sequence[Picture]) -> float:
        """From 0, where no game had any of these pictures, towards 1, where many had them all."""
        games = np.array([len(self.of(picture).games) for picture in pictures])
        return float(np.mean(games / (games + HALF)))

    def cues(self, words: frozenset[str], pictures: Sequence[Picture]) -> Cues:
        """How much likelier the words were for each picture than for any picture of the same games.

        The first value is for the pictures of those games that we have not seen.
        """
        keys = list(map(self._match, pictures)) if self._known else []
        others = sorted({key for own in keys if own in self._known for key in self._known[own].beside} - set(keys))
        known = [self._known.get(key, Known()) for key in (*keys, *others)]
        if not (games := np.array([len(own.games) for own in known])).any():
            return {}
        counts = np.array([[own.counts[word] for word in sorted(words)] for own in known])  # [pictures, words]
        usual = (counts[games > 0] / games[games > 0, None]).mean(axis=0) + RARE
        odds = np.log((counts + usual) / (games[:, None] + 1) + RARE) - np.log(usual + RARE)
        found = {"all words": odds.sum(axis=1), "each word": odds.mean(axis=1), "tf-idf": _tf_idf(counts, games, known)}
        unseen = {
            name: logsumexp(values[len(keys) :]) - np.log(len(others)) for name, values in found.items() if others
        }
        return {name: np.append(unseen.get(name, 0.0), values[: len(keys)]) for name, values in found.items()}

    def refuse(self, dialogues: Iterable[Dialogue]) -> None:
        if seen := sorted({dialogue.id for dialogue in dialogues if dialogue.fingerprint in self.fingerprints}):
            raise RegnbError(f"Dialogue {seen[0]} is in the experience, which would give its words away. Leave it out.")

    def _learn(self, uses: list[Use]) -> None:
        """What it touches is copied first, since `plus` shares the rest."""
        if not uses:
            return
        keys = {picture: self._key(picture) for picture in {use.picture for use in uses}}
        self._known = self._known | {key: self._known.get(key, Known()).copy() for key in keys.values()}
        together = defaultdict(set)
        for use in uses:
            self._known[keys[use.picture]].add(use)
            together[use.game].add(keys[use.picture])
        for pictures in together.values():
            for key in pictures:
                self._known[key].beside |= pictures
        self.fingerprints |= {game.fingerprint for game in together}
        self.identity = digest(self.identity, [(keys[use.picture], *use[2:]) for use in uses])[:12]

    def _match(self, picture: Picture) -> Key:
        if self._known and picture not in self._matched:
            self._matched[picture] = self._key(picture)
        return self._matched.get(picture, (False, ""))

    def _key(self, picture: Picture) -> Key:
        if not picture.path:
            return False, picture.id
        by_pixels = True, picture.appearance()
        by_id = False, self._real_ids.get(by_pixels[1], picture.id)
        return by_id if by_id in self._known and by_pixels not in self._known else by_pixels


def _tf_idf(counts: np.ndarray, games: np.ndarray, known: Sequence[Known]) -> np.ndarray:
    """How far each picture's TF-IDF match stands out from the others', which counts for more after more games.

    Long descriptions of look-alikes match every picture well, so the match itself would say too little.
    """
    counts = counts[:, counts.any(axis=0)]
    rarity = np.log((1 + games.sum()) / (1 + counts.sum(axis=0))) + 1
    lengths = np.array([math.hypot(*own.counts.values()) or 1 for own in known])
    match = counts @ rarity**2 / lengths / (np.linalg.norm(rarity) or 1)
    rivals = match[games > 0]
    return (match - rivals.mean()) / (rivals.std() + TIE) * games / (games + HALF)


def uses_in(corpus: Corpus) -> Iterator[Use]:
    return (Use(m.dialogue, m.target, m.expression) for m in corpus.mentions if len(m.referents) == 1)


def uses_in_trials(trials: pd.DataFrame, pictures: Mapping[str, Picture]) -> Iterator[Use]:
    """From the table that games give, with its pictures by id."""
    for name, own in trials.groupby("game", sort=False) if len(trials) else ():
        texts = [a["text"] for actions in own["actions"] for n, a in enumerate(actions) if a["text"] or n == 0]
        game = Dialogue(str(name), "", tuple(Message("", text) for text in texts))  # as in games.csv
        for trial in own[own["expression"] != ""].to_dict("records"):
            yield _use(game, pictures.get(trial["target"], Picture(trial["target"])), trial["expression"], trial)


def _uses(source: Source) -> Iterator[Use]:
    if isinstance(source, Corpus) and source.path:  # its table may also have the picks
        pictures = {picture.id: picture for mention in source.mentions for picture in mention.referents}
        games = {dialogue.fingerprint for dialogue in source.dialogues}
        if played := [use for use in _read(source.path, pictures, saved=True) if use.game.fingerprint in games]:
            return iter(played)
    if not isinstance(source, str | Path) or source in ("agos", "photobook", "sample"):
        return uses_in(load_corpus(source))
    path = Path(source).expanduser()
    path = path / "games.csv" if path.is_dir() else path
    pictures = read_pictures(path.parent / "pictures") if (path.parent / "pictures").is_dir() else {}
    if not is_results(path):
        return _read(path, pictures)
    if not {"game", "actions", "expression", "target"} <= set(trials := read_results(path)):
        raise RegnbError(f"{path} holds no games. Give the games.jsonl of `regnb games` or `regnb play`.")
    return uses_in_trials(trials, pictures)


def _read(path: Path, pictures: dict[str, Picture], saved: bool = False) -> Iterator[Use]:
    """Unlike a corpus, it may lack its pictures. With `saved`, only the rows of saved games count."""
    games = defaultdict(list)
    rows, _ = read_messages(path, optional=("pick", "director", "matcher", GAME))
    for row, cells in rows:
        try:
            games[cells.get("dialogue", "")].append((cells, *read_marks(cells.get("text", ""), pictures)))
        except RegnbError as error:
            raise RegnbError(f"{path}, row {row}: {error}.") from error
    for name, messages in games.items():
        game = Dialogue(name, "", tuple(Message("", text) for _, text, _ in messages))
        for cells, text, marks in messages:
            played = bool(cells.get(GAME))
            for mark in marks if played or not saved else ():
                if len(mark.ids) == 1:
                    picture, words = pictures.get(mark.ids[0], Picture(mark.ids[0])), text[mark.start : mark.end]
                    yield _use(game, picture, words, cells) if played else Use(game, picture, words)


def _use(game: Dialogue, picture: Picture, words: str, trial: Mapping[Any, Any]) -> Use:
    judged = trial.get("matcher") == PERSON and not trial.get("failure")
    by_person = trial.get("director") in (PERSON, "recorded")
    return Use(game, picture, words, by_person, trial.get("pick") == picture.id if judged else None)
