"""One execution of a notebook."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd

from regnb.corpus import Corpus, Mention, is_absent, load_corpus
from regnb.corpus.folds import Folds, in_order, scored_folds
from regnb.errors import RegnbError
from regnb.evaluation.evaluate import evaluate
from regnb.evaluation.judges.named import parts_of
from regnb.evaluation.scoring import SCORES
from regnb.metrics.comparison import add_intervals, measured
from regnb.metrics.intervals import intervals
from regnb.metrics.printing import for_paper
from regnb.pages.plots import draw_differences, pdf_bytes, use_style
from regnb.progress import report_progress
from regnb.records.folder import Folder
from regnb.records.sheets import choices_beside_rows, csv_bytes, latex_bytes
from regnb.records.tables import read_results, results_bytes
from regnb.runs import RESULTS
from regnb.runs.parameters import read_parameters
from regnb.runs.recorded import earlier_tables, find_recording
from regnb.settings import NAMES, PRESETS, SERVICE, Settings, changed, split_names, stored

# A notebook that has no parameter for the judge has no judge, and one with none for an adapter never trains it.
UNASKED = {"judge": "none", "speaker_adapter": "auto", "describer_adapter": "auto"}


class Run:
    """Checks a notebook's parameters and saves its tables. `settings` holds those that models are built from.

    `namespace` maps each parameter to its value. With `globals()`, they are those of the parameters cell.
    One that is left empty gets the recording's value, or else the preset's, or else its default.
    """

    def __init__(self, notebook: str, namespace: dict[str, Any], **defaults: Any) -> None:
        own = read_parameters(namespace)
        self.live, self.output = own["source"] == "live", Path(own["output"]).expanduser()
        preset = PRESETS[own.get("preset", "laptop")]
        given = {name: value for name, value in preset.items() if name in NAMES}
        given |= {name: value for name, value in own.items() if value not in ("", [])}
        self._recording, recorded = (None, {}) if self.live else find_recording(notebook, given)
        filled = own | vars(Settings()) | PRESETS["laptop"] | defaults | preset | given | recorded
        self.parameters = {name: filled[name] for name in own | given}

        unasked = {name: value for name, value in UNASKED.items() if name not in self.parameters}
        asked = {name: value for name, value in self.parameters.items() if name in NAMES}
        self.settings = changed(Settings(), **unasked, **asked)
        namespace.update({name: self.parameters[name] for name in own})
        self._saved = stored(self.parameters | {name: getattr(self.settings, name) for name in asked})
        del self._saved["output"]
        self._folder = Folder(self.output, [notebook, self._saved])
        self._folder.check()
        self._read: list[pd.DataFrame] = []
        report_progress()
        use_style()
        pd.set_option("display.float_format", "{:.3f}".format, "display.max_colwidth", None)

    def corpus(self) -> Corpus:
        """The corpus that the parameters name. A recorded run without it gets the sample, to show dialogue from."""
        name = self.parameters["corpus"]
        absent = not self.live and is_absent(name)
        return load_corpus("sample") if absent else load_corpus(name, self.parameters.get("pictures"))

    def mentions(self, corpus: Corpus) -> list[Mention]:
        """The mentions that the parameters `held_out` and `mentions` ask for."""
        return in_order(corpus, self.folds(corpus))

    def folds(self, corpus: Corpus, *, pictured: bool = True, **changes: Any) -> Folds:
        """The mentions to score, by the sets that their fold holds out. `pictured` asks for sets with all pictures."""
        settings = changed(self.settings, **changes)
        return scored_folds(corpus, settings.held_out, settings.mentions, pictured)

    def evaluate(self, systems: Any, corpus: Corpus, **options: Any) -> pd.DataFrame:
        """`regnb.evaluate` under the parameters. The players are a row only if `systems` lists them."""
        options = vars(self.settings) | {"players": False} | options
        return evaluate(systems, corpus, **options)

    def table(self, name: str, compute: Callable[[], pd.DataFrame], *, origin: str = "our models") -> pd.DataFrame:
        """What `compute` returns or, in a recorded run, the recorded table of this name. Either is saved."""
        table = compute() if self.live else self.recorded(name)
        self.save(name, table, origin=origin)
        return table

    def save(self, name: str, table: pd.DataFrame, *, origin: str = "our models") -> None:
        """Write `name.jsonl` to the output folder, with the settings that made it: its own, if it was recorded."""
        for role, model in table.attrs.get("models", {}).items():
            self._note(role, model)
        made_by = table.attrs if any(table is read for read in self._read) else {}
        content = results_bytes(table, made_by.get("origin", origin), made_by.get("settings", self._saved))
        self._folder.write({f"{name}.jsonl": content}, keep=self.live)

    def export(self, name: str, table: pd.DataFrame, scores: pd.DataFrame | None = None) -> pd.DataFrame:
        """Write a table for a paper, as `name.csv` and `name.tex`, and return it for display.

        Give the `scores` that a table of systems averages, and the files get their intervals.
        """
        full = table if scores is None else add_intervals(table, scores, self.settings.unit)
        labelled = any(full.index.names) or not pd.api.types.is_integer_dtype(full.index)
        flat = full.reset_index() if labelled else full
        files = {f"{name}.csv": csv_bytes(flat), f"{name}.tex": latex_bytes(for_paper(full))}
        self._folder.write(files, keep=self.live)
        return table

    def export_choices(self, choices: pd.DataFrame, corpus: Corpus) -> None:
        """Write a corpus that was read from a table as `chosen-expressions.csv`, with a column for each system."""
        if corpus.path:
            self._folder.write({"chosen-expressions.csv": choices_beside_rows(choices, corpus)}, keep=self.live)

    def show(self, name: str) -> None:
        """Show the current figure, and write it as `name.pdf`."""
        self._folder.write({f"{name}.pdf": pdf_bytes()})
        plt.show()

    def compare(
        self, name: str, scores: pd.DataFrame, baseline: str, metrics: Sequence[str] = ("accuracy", "rouge_l")
    ) -> pd.DataFrame:
        """Show, export and return each system's paired differences from `baseline`, in the metrics that there are."""
        unit = self.settings.unit
        found = {m: intervals(scores, m, baseline=baseline, unit=unit) for m in measured(scores, tuple(metrics))}
        differences = pd.concat(found, names=["metric"])
        if len(differences):
            draw_differences(differences, baseline, unit)
            self.show(name)
        return self.export(name, differences)

    def recorded(self, name: str, run: str | None = None) -> pd.DataFrame:
        """A table from `book/results`: of the named `run`, or else of the one with this run's parameters."""
        if run:
            return read_results(RESULTS / run / f"{name}.jsonl")
        if not self._recording or not (path := self._recording / f"{name}.jsonl").exists():
            raise RegnbError(f'No table {name!r} was recorded with these parameters. Set source to "live".')
        table = read_results(path)
        weight = table.attrs["settings"].get("weight", Settings.weight)
        if {"pooled", "weight"} & set(table) and weight != self.settings.weight:
            raise RegnbError(f'No run was recorded with weight={self.settings.weight}. Set source to "live".')
        self._read.append(table)
        return table

    def earlier(self, name: str, mentions: Sequence[Mention] | None = None) -> pd.DataFrame:
        """The tables of this name from the pipeline's output folders that the parameter `results` lists, as one.

        With `mentions`, only their rows, and without the scores of that run.
        """
        folders = [Path(folder).expanduser() for folder in split_names(self.parameters["results"])]
        if not folders:
            raise RegnbError("Give `results`: the output folders of the pipeline notebook.")
        paths = [(folder if self.live else RESULTS / folder.name) / f"{name}.jsonl" for folder in folders]
        table = earlier_tables(paths, self._saved)
        if mentions is None:
            return table
        wanted = {mention.id for mention in mentions}
        if lacking := wanted - set(table["mention"]):
            raise RegnbError(f"The folders in `results` lack {len(lacking)} mentions, such as {min(lacking)}.")
        return table[table["mention"].isin(wanted)].drop(columns=[*SCORES], errors="ignore")

    def _note(self, role: str, model: str) -> None:
        """Save the model that really ran. If the reader put another in our place, our settings for it go."""
        setting = str(self._saved.get(role, ""))
        named = parts_of(setting)[0] if role == "judge" else setting
        stem = Path(named.removeprefix(SERVICE).partition("@")[0]).name
        if not stem or (stem not in model and (setting, model) != ("none", "NoDescriber")):
            self._saved = {name: value for name, value in self._saved.items() if not name.startswith(role)}
            self._saved[role] = model
        self._saved["models"] = self._saved.get("models", {}) | {role: model}
