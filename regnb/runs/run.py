"""One execution of a notebook."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd

from regnb.corpus import Corpus, Mention, load_corpus
from regnb.corpus.agos import has_agos
from regnb.describer import Describer
from regnb.errors import RegnbError
from regnb.listener import Listener
from regnb.metrics.uncertainty import intervals
from regnb.plots import draw_differences, use_style
from regnb.progress import report_progress
from regnb.records.atomic import write_files
from regnb.records.sheets import csv_bytes
from regnb.records.tables import read_results, write_results
from regnb.runs.mentions import folds, scored_mentions, split_names
from regnb.runs.parameters import check_parameters
from regnb.runs.presets import LAPTOP, preset_changes
from regnb.runs.shipped import RESULTS
from regnb.scoring import Judge
from regnb.speaker import Speaker

# These change where and how a run happens, or what it makes of its tables, but not which tables it needs.
INCIDENTAL = {"source", "output", "device", "precision", "example", "weight", "unit", "preset"}
# Left empty, these ask for everything: in a recorded run, everything that was recorded.
EXTENT = ("held_out", "mentions", "training_mentions", "results")


class Run:
    """Checks the parameters in `namespace`, a notebook's `globals()`, builds its models and keeps its tables.

    Where a method takes `changes`, they replace parameters for that call: `run.speaker(data, shots=4)`.
    """

    def __init__(self, notebook: str, namespace: dict[str, Any]) -> None:
        self._notebook = notebook
        self.settings = check_parameters(namespace)
        self.live = self.settings["source"] == "live"
        self.output = Path(self.settings["output"]).expanduser()
        filled = preset_changes(self.settings) | ({} if self.live else self._recorded_extent())
        namespace.update({name: value for name, value in filled.items() if name in self.settings})
        self.settings |= filled
        report_progress()
        use_style()
        pd.set_option("display.float_format", "{:.3f}".format, "display.max_colwidth", None)

    def corpus(self) -> Corpus:
        """The corpus that the parameters name. A recorded run without AGOS gets the sample, to show dialogue from."""
        name = self.settings["corpus"]
        absent = name == "agos" and not self.live and not has_agos()
        return load_corpus("sample") if absent else load_corpus(name, self.settings.get("pictures"))

    def mentions(self, corpus: Corpus) -> list[Mention]:
        """The mentions that the parameters `held_out` and `mentions` ask for."""
        return scored_mentions(corpus, self.settings["held_out"], self.settings["mentions"])

    def folds(self, corpus: Corpus, *, pictured: bool = True, **changes: Any) -> dict[tuple[str, ...], list[Mention]]:
        """The mentions to score, by the sets that their fold holds out. `pictured` asks for sets with all pictures."""
        settings = self._with(changes)
        return folds(corpus, settings["held_out"], settings["mentions"], pictured)

    def speaker(self, corpus: Corpus, **changes: Any) -> Speaker:
        """The speaker that the parameters name, trained first if they say so."""
        from regnb.runs.stages import speaker_for  # loads torch

        return speaker_for(self._with(changes), corpus)

    def train(self, corpus: Corpus, **changes: Any) -> Path:
        """Train the speaker that the parameters name, and return its adapter's folder."""
        from regnb.runs.stages import speaker_adapter_for

        return speaker_adapter_for(self._with(changes), corpus)

    def describer(self, corpus: Corpus, **changes: Any) -> Describer:
        """The describer that the parameters name, trained first if they say so."""
        from regnb.runs.stages import describer_for

        return describer_for(self._with(changes), corpus)

    def listener(self) -> Listener:
        """The listener that the parameters name."""
        from regnb.runs.stages import listener_for

        return listener_for(*(self._with({})[name] for name in ("listener", "device", "precision")))

    def judge(self, corpus: Corpus, **changes: Any) -> Judge | None:
        """The judge that the parameters name. A describer of its own is trained first, without the held-out sets."""
        from regnb.runs.stages import judge_for

        return judge_for(self._with(changes), corpus)

    def save(self, name: str, table: pd.DataFrame, *, origin: str = "our models") -> None:
        """Write `name.jsonl` to the output folder, with this run's settings."""
        settings = {key: value for key, value in self.settings.items() if key != "output"}
        write_results(table, self.output / f"{name}.jsonl", origin=origin, settings=settings)

    def export(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        """Write a table for a paper, as `name.csv` and `name.tex`, and return it for display."""
        latex = table.to_latex(float_format="%.3f", na_rep="", escape=True)
        labelled = any(table.index.names) or not pd.api.types.is_integer_dtype(table.index)
        flat = table.reset_index() if labelled else table
        write_files({self.output / f"{name}.csv": csv_bytes(flat), self.output / f"{name}.tex": latex.encode()})
        return table

    def show(self, name: str) -> None:
        """Show the current figure, and write it as `name.pdf`."""
        buffer = io.BytesIO()
        plt.savefig(buffer, format="pdf", bbox_inches="tight")
        write_files({self.output / f"{name}.pdf": buffer.getvalue()})
        plt.show()

    def compare(
        self, name: str, scores: pd.DataFrame, baseline: str, metrics: Sequence[str] = ("accuracy", "rouge_l")
    ) -> pd.DataFrame:
        """Show, export and return each system's paired differences from `baseline`, in the metrics that there are."""
        unit = self._with({})["unit"]
        present = [metric for metric in metrics if metric in scores and scores[metric].notna().any()]
        differences = pd.concat(
            {metric: intervals(scores, metric, baseline=baseline, unit=unit) for metric in present}, names=["metric"]
        )
        if len(differences):
            draw_differences(differences, baseline, unit)
            self.show(name)
        return self.export(name, differences)

    def recorded(self, name: str, run: str | None = None) -> pd.DataFrame:
        """A table from `book/results`: of the named `run`, or else of the one with this run's parameters."""
        if run:
            return read_results(RESULTS / run / f"{name}.jsonl")
        differences = []
        for path in sorted(RESULTS.glob(f"{self._notebook}*/{name}.jsonl")):
            table = read_results(path)
            theirs = table.attrs["settings"]
            unasked = set() if self.settings.get("judge_describer") else {"judge_describer"}
            differing = [key for key in theirs.keys() - INCIDENTAL - unasked if self.settings.get(key) != theirs[key]]
            if not differing:
                return table
            differences.append(sorted(differing))
        if not differences:
            raise RegnbError(f'{RESULTS} holds no recorded run of this notebook. Set source to "live".')
        nearest = ", ".join(f"{key}={self.settings.get(key)!r}" for key in min(differences, key=len))
        raise RegnbError(f'No run was recorded with {nearest}. Set source to "live".')

    def earlier(self, name: str) -> pd.DataFrame:
        """The tables of this name from the pipeline's output folders that the parameter `results` lists, as one."""
        folders = [Path(folder).expanduser() for folder in split_names(self.settings["results"])]
        paths = [(folder if self.live else RESULTS / folder.name) / f"{name}.jsonl" for folder in folders]
        tables = [read_results(path) for path in paths]
        if sum(table["mention"].nunique() for table in tables) > len({m for table in tables for m in table["mention"]}):
            raise RegnbError("The folders in `results` share mentions. List one run for each fold.")
        return pd.concat(tables, ignore_index=True)

    def _with(self, changes: dict[str, Any]) -> dict[str, Any]:
        if unknown := changes.keys() - LAPTOP.keys():
            raise RegnbError(f"{min(unknown)!r} is not a setting of the models. They are {', '.join(LAPTOP)}.")
        # A model that is asked for with another window is still the one trained with the notebook's own.
        settings = LAPTOP | self.settings
        return settings | {"training_window": settings["window"]} | changes

    def _recorded_extent(self) -> dict[str, Any]:
        path = min((RESULTS / self._notebook).glob("*.jsonl"), default=None)
        theirs = read_results(path).attrs["settings"] if path else {}
        return {name: theirs[name] for name in EXTENT if name in theirs and not self.settings.get(name)}
