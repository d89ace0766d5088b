"""A system gives one expression for each mention."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from regnb.corpus import Corpus, Mention, load_corpus
from regnb.corpus.agos import RELEASED, agos_folder
from regnb.errors import RegnbError
from regnb.evaluation.judges import Question
from regnb.method.pipeline import human
from regnb.records.outputs import read_output
from regnb.settings import Settings


class System(Protocol):
    """It may have a `name`, and `needs_pictures = True` to be asked only about sets that have all theirs."""

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> Sequence[str] | pd.DataFrame:
        """The expressions in order, or a table with the columns `mention` and `expression` and any of your own.

        It is called once for each fold. Learn only from `corpus.without(...)` the sets of these mentions.
        """
        ...


@dataclass(frozen=True)
class Entrant:
    """A system, with all that `evaluate` must know of it."""

    system: System
    needs_pictures: bool = False
    settings: Settings | None = None
    roles: tuple[str, ...] = ()
    """Which of the settings' models take part in its choice."""
    retell: Callable[[Question], Question] = lambda question: question
    """What the judge hears in the place of each question."""


class Variant:
    """A named system under other settings than the rest of its table: `Variant("rerank", beam_width=3)`."""

    def __init__(self, system: str, **settings: Any) -> None:
        self.system, self.settings = system, settings


@dataclass(frozen=True, eq=False)
class Written:
    table: pd.DataFrame
    source: str
    """For messages. A column `row` says where in it each expression stands."""

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> pd.DataFrame:
        return self.table[self.table["mention"].isin({mention.id for mention in mentions})]


def players(corpus: Corpus) -> Written:
    return Written(human([*corpus.targets, *corpus.groups]), "the corpus")


def released(name: str, corpus: Corpus) -> Written:
    if corpus.name != "agos":
        raise RegnbError(f"released-{name} is the authors' output on agos, and has nothing to say about {corpus.name}.")
    path = agos_folder() / RELEASED[name]
    table = read_output(path, load_corpus("agos"))
    return Written(table[table["mention"].isin({mention.id for mention in corpus.targets})], str(path))


def by_system(table: pd.DataFrame, source: str | Path, name: str) -> dict[str, Entrant]:
    """The table's systems. Without a column `system` it has one, which is called `name`."""
    if absent := [column for column in ("mention", "expression") if column not in table]:
        raise RegnbError(f"{source} has no column {absent[0]!r}.")
    systems = table["system"].fillna(name).astype(str) if "system" in table else pd.Series(name, table.index)
    grouped = table.groupby(systems.to_numpy(), sort=False)
    return {str(system): Entrant(Written(rows, str(source))) for system, rows in grouped}
