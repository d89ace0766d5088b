"""From what a user lists (names, files, tables, objects) to systems by name."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from regnb.corpus.agos import RELEASED
from regnb.errors import RegnbError
from regnb.evaluation import is_import, load_object, with_method
from regnb.evaluation.stages import Stages
from regnb.evaluation.systems import Entrant, System, Variant, Written, by_system, players, released
from regnb.evaluation.systems.controls import Always, Echo, LastName, LongCaption, OtherPicture, shuffled_history
from regnb.evaluation.systems.models import AsPartner, Guided, Likeliest
from regnb.records.mentions import look_up
from regnb.records.outputs import read_expressions
from regnb.records.secrets import without_secrets
from regnb.settings import is_served, suggestion


def _guided(build: Callable[..., System], *arguments: Any) -> Callable[[Stages], Entrant]:
    return lambda stages: Entrant(build(stages, *arguments), needs_pictures=True, stages=stages, guided=True)


def _likeliest(stages: Stages, width: int = 1) -> Entrant:
    return Entrant(Likeliest(stages, width), needs_pictures=True, stages=stages)


def _released(name: str) -> Callable[[Stages], Entrant]:
    return lambda stages: Entrant(released(name, stages.corpus))


NAMED: dict[str, Callable[[Stages], Entrant]] = {
    "human": lambda stages: Entrant(players(stages.corpus)),
    "partner": _guided(AsPartner),
    "partner-told": _guided(partial(AsPartner, told=True)),
    "greedy": _likeliest,
    "top-1": lambda stages: _likeliest(stages, stages.settings.beam_width),
    "max-disc": _guided(Guided, "max-disc"),
    "rerank": _guided(Guided, "rerank"),
    **{f"released-{name}": _released(name) for name in RELEASED},
    "always-it": lambda stages: Entrant(Always("it")),
    "always-the-one": lambda stages: Entrant(Always("the one")),
    "other-picture": lambda stages: Entrant(OtherPicture(stages.settings.seed)),
    "negated": lambda stages: Entrant(Echo("not ")),
    "shuffled-history": lambda stages: shuffled_history(stages.settings.seed),
    "long-caption": lambda stages: Entrant(LongCaption()),
    "last-name": lambda stages: Entrant(LastName()),
}


def systems_of(listed: Iterable[Any] | Mapping[str, Any], stages: Stages) -> dict[str, Entrant]:
    """A mapping's keys, or `NAME=` before a file, give other names."""
    if isinstance(listed, Mapping):
        entries = list(listed.items())
    else:
        several = isinstance(listed, Iterable) and not isinstance(listed, str | pd.DataFrame)
        entries = [_labelled(entry) for entry in (listed if several else [listed])]
    systems: dict[str, Entrant] = {}
    for label, entry in entries:
        found = _resolve(entry, stages)
        for own, entrant in found.items():
            name = own if not label else str(label) if len(found) == 1 else f"{label}:{own}"
            if name == "human" and not _has_the_players_words(entrant.system, stages):
                raise RegnbError(
                    "`human` is the players' row, and these are not their words. Has the corpus changed? "
                    "If this is a system of yours, give it another name, as in NAME=FILE."
                )
            if name in systems and name != "human":
                raise RegnbError(f"Two systems are called {name!r}. Give one another name, as in NAME=FILE.")
            systems[name] = NAMED[name](stages) if name == "human" else entrant
    return systems


def _labelled(entry: Any) -> tuple[str, Any]:
    if isinstance(entry, str) and "=" in entry and not Path(entry).exists():
        label, _, rest = entry.partition("=")
        return label, rest
    return "", entry


def _resolve(entry: Any, stages: Stages) -> Mapping[str, Entrant]:
    if isinstance(entry, Entrant):
        return {type(entry.system).__name__: entry}
    if isinstance(entry, Variant):
        return _resolve(entry.system, stages.varied(**entry.settings))
    if isinstance(entry, pd.DataFrame):
        return by_system(entry, "The table", "table")
    if isinstance(entry, str | Path):
        if entry in NAMED:
            return {str(entry): NAMED[str(entry)](stages)}
        if (path := Path(entry).expanduser()).exists():
            return by_system(read_expressions(path, stages.corpus), path, path.stem)
        if is_served(entry):
            return {without_secrets(str(entry)): _likeliest(stages.varied(speaker=entry, speaker_adapter="none"))}
        if (model := str(entry).removeprefix("speaker:")) != str(entry):
            adapter = stages.settings.speaker_adapter
            own = stages.varied(speaker=model, speaker_adapter="none" if adapter == "unseen" else adapter)
            return {str(entry): _likeliest(own)}
        if not is_import(entry):
            raise RegnbError(f"{str(entry)!r} is neither a file nor a system. {suggestion(str(entry), list(NAMED))}")
        return _users(load_object(str(entry), "choose"), str(entry).partition(":")[2])
    system = with_method(entry, "choose")
    return _users(system, type(system).__name__)


def _users(system: System, name: str) -> dict[str, Entrant]:
    """A user's system may leave out both of the attributes that `System` describes."""
    return {getattr(system, "name", name): Entrant(system, getattr(system, "needs_pictures", False))}


def _has_the_players_words(system: System, stages: Stages) -> bool:
    """Our own `choices.csv` holds the players' rows too, and may be compared again."""
    if not isinstance(system, Written):
        return False
    rows = system.table[system.table["mention"].isin({mention.id for mention in stages.corpus.mentions})]
    pairs = zip(look_up(stages.corpus.mentions, rows), rows["expression"], strict=True)
    return len(rows) > 0 and all(mention.expression.split() == str(said).split() for mention, said in pairs)
