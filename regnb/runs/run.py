"""One execution of a notebook."""

from pathlib import Path
from typing import Any

import pandas as pd

from regnb.corpus import Corpus, Mention
from regnb.describer import Describer
from regnb.errors import RegnbError
from regnb.progress import report_progress
from regnb.records.tables import read_results, write_results
from regnb.runs.mentions import scored_mentions
from regnb.runs.parameters import check_parameters
from regnb.speaker import Speaker

RESULTS = Path(__file__).parents[2] / "book" / "results"
# These change where and how a run happens, or what it makes of its tables, but not which tables it needs.
INCIDENTAL = {"source", "output", "device", "precision", "example", "weight"}


class Run:
    """Checks the parameters in `namespace`, a notebook's `globals()`, and reads and writes its tables."""

    def __init__(self, notebook: str, namespace: dict[str, Any]) -> None:
        self._notebook = notebook
        self.settings = check_parameters(namespace)
        self.live = self.settings["source"] == "live"
        self.output = Path(self.settings["output"]).expanduser()
        report_progress()

    def mentions(self, corpus: Corpus) -> list[Mention]:
        """The mentions that the parameters `held_out` and `mentions` ask for."""
        return scored_mentions(corpus, self.settings["held_out"], self.settings["mentions"])

    def speaker(self, corpus: Corpus) -> Speaker:
        """The speaker that the parameters name, trained first if they say so."""
        from regnb.runs.stages import speaker_for  # loads torch

        return speaker_for(self.settings, corpus)

    def describer(self, corpus: Corpus) -> Describer:
        """The describer that the parameters name, trained first if they say so."""
        from regnb.runs.stages import describer_for  # loads torch

        return describer_for(self.settings, corpus)

    def save(self, name: str, table: pd.DataFrame, *, origin: str = "our models") -> None:
        """Write `name.jsonl` to the output folder, with this run's settings."""
        settings = {key: value for key, value in self.settings.items() if key != "output"}
        write_results(table, self.output / f"{name}.jsonl", origin=origin, settings=settings)

    def recorded(self, name: str, run: str | None = None) -> pd.DataFrame:
        """A table from `book/results`: of the named `run`, or else of the one with this run's parameters."""
        if run:
            return read_results(RESULTS / run / f"{name}.jsonl")
        differences = []
        for path in sorted(RESULTS.glob(f"{self._notebook}*/{name}.jsonl")):
            table = read_results(path)
            theirs = table.attrs["settings"]
            differing = [key for key in theirs.keys() - INCIDENTAL if self.settings.get(key) != theirs[key]]
            if not differing:
                return table
            differences.append(sorted(differing))
        if not differences:
            raise RegnbError(f'{RESULTS} holds no recorded run of this notebook. Set source to "live".')
        nearest = ", ".join(f"{key}={self.settings.get(key)!r}" for key in min(differences, key=len))
        raise RegnbError(f'No run was recorded with {nearest}. Set source to "live".')
