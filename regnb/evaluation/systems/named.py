"""From what a user lists (names, files, tables, objects) to systems by name."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from regnb.corpus import Corpus
from regnb.corpus.agos import RELEASED
from regnb.errors import RegnbError
from regnb.evaluation import is_import, load_object
from regnb.evaluation.systems import Entrant, System, Variant, Written, by_system, players, released
from regnb.evaluation.systems.controls import Always, Echo, LastName, LongCaption, OtherPicture, shuffled_history
from regnb.evaluation.systems.models import AsPartner, Paper
from regnb.records.mentions import look_up
from regnb.records.outputs import read_expressions
from regnb.records.secrets import without_secrets
from regnb.settings import Settings, changed, is_served, suggestion, with_method

GUIDED = ("speaker", "describer", "listener")
PAPERS = {"greedy": ("speaker",), "top-1": ("speaker",), "max-disc": GUIDED, "rerank": GUIDED}
CONTROLS: dict[str, Callable[[int], Entrant]] = {
    "always-it": lambda seed: Entrant(Always("it")),
    "always-the-one": lambda seed: Entrant(Always("the one")),
    "other-picture": lambda seed: Entrant(OtherPicture(seed)),
    "negated": lambda seed: Entrant(Echo("not ")),
    "shuffled-history": shuffled_history,
    "long-caption": lambda seed: Entrant(LongCaption()),
    "last-name": lambda seed: Entrant(LastName()),
}
NAMED = ["human", "partner", "partner-told", *PAPERS, *(f"released-{name}" for name in RELEASED), *CONTROLS]


def _named(name: str, settings: Settings, corpus: Corpus) -> Entrant:
    if name in CONTROLS:
        return CONTROLS[name](settings.seed)
    if name in PAPERS:
        return Entrant(Paper(settings, name), True, settings, PAPERS[name])
    if name.startswith("partner"):
        return Entrant(AsPartner(settings, told=name == "partner-told"), True, settings, ("partner", "listener"))
    return Entrant(players(corpus) if name == "human" else released(name.removeprefix("released-"), corpus))


def systems_of(listed: Iterable[Any] | Mapping[str, Any], settings: Settings, corpus: Corpus) -> dict[str, Entrant]:
    """A mapping's keys, or `NAME=` before a file, give other names."""
    if isinstance(listed, Mapping):
        entries = list(listed.items())
    else:
        several = isinstance(listed, Iterable) and not isinstance(listed, str | pd.DataFrame)
        entries = [_labelled(entry) for entry in (listed if several else [listed])]
    systems: dict[str, Entrant] = {}
    for label, entry in entries:
        found = _resolve(entry, settings, corpus)
        for own, entrant in found.items():
            name = own if not label else str(label) if len(found) == 1 else f"{label}:{own}"
            if name == "human" and not _has_the_players_words(entrant.system, corpus):
                raise RegnbError(
                    "`human` is the players' row, and these are not their words. Has the corpus changed? "
                    "If this is a system of yours, give it another name, as in NAME=FILE."
                )
            if name in systems and name != "human":
                raise RegnbError(f"Two systems are called {name!r}. Give one another name, as in NAME=FILE.")
            systems[name] = Entrant(players(corpus)) if name == "human" else entrant
    return systems


def _labelled(entry: Any) -> tuple[str, Any]:
    if isinstance(entry, str) and "=" in entry and not Path(entry).exists():
        label, _, rest = entry.partition("=")
        return label, rest
    return "", entry


def _resolve(entry: Any, settings: Settings, corpus: Corpus) -> Mapping[str, Entrant]:
    if isinstance(entry, Entrant):
        return {type(entry.system).__name__: entry}
    if isinstance(entry, Variant):
        # A model that is asked for with another window is still the one that was trained with the first.
        trained = settings.window if settings.training_window is None else settings.training_window
        return _resolve(entry.system, changed(settings, **{"training_window": trained} | entry.settings), corpus)
    if isinstance(entry, pd.DataFrame):
        return by_system(entry, "The table", "table")
    if isinstance(entry, str | Path):
        if entry in NAMED:
            return {str(entry): _named(str(entry), settings, corpus)}
        if (path := Path(entry).expanduser()).exists():
            return by_system(read_expressions(path, corpus), path, path.stem)
        if is_served(entry) or str(entry).startswith("speaker:"):
            plain = is_served(entry) or settings.speaker_adapter == "unseen"
            adapter = "none" if plain else settings.speaker_adapter
            own = changed(settings, speaker=str(entry).removeprefix("speaker:"), speaker_adapter=adapter)
            return {without_secrets(str(entry)): _named("greedy", own, corpus)}
        if not is_import(entry):
            raise RegnbError(f"{str(entry)!r} is neither a file nor a system. {suggestion(str(entry), NAMED)}")
        return _users(load_object(str(entry), "choose"), str(entry).partition(":")[2])
    system = with_method(entry, "choose")
    return _users(system, type(system).__name__)


def _users(system: System, name: str) -> dict[str, Entrant]:
    """A user's system may leave out both of the attributes that `System` describes."""
    return {getattr(system, "name", name): Entrant(system, getattr(system, "needs_pictures", False))}


def _has_the_players_words(system: System, corpus: Corpus) -> bool:
    """Our own `choices.csv` holds the players' rows too, and may be compared again."""
    if not isinstance(system, Written):
        return False
    rows = system.table[system.table["mention"].isin({mention.id for mention in corpus.mentions})]
    pairs = zip(look_up(corpus.mentions, rows), rows["expression"], strict=True)
    return len(rows) > 0 and all(mention.expression.split() == str(said).split() for mention, said in pairs)
