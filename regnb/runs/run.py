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
from regnb.evaluation.judges import AnyJudge
from regnb.evaluation.judges.named import judge_of, pinned
from regnb.evaluation.scoring import SCORES, score
from regnb.evaluation.stages import Stages
from regnb.evaluation.systems.models import heard_beams
from regnb.method.describer import Describer
from regnb.method.listener import Listener
from regnb.method.speaker import Speaker
from regnb.metrics.comparison import measured
from regnb.metrics.intervals import intervals
from regnb.metrics.printing import for_paper
from regnb.pages.plots import draw_differences, pdf_bytes, use_style
from regnb.progress import report_progress
from regnb.records.folder import Folder
from regnb.records.sheets import choices_beside_rows, csv_bytes, latex_bytes
from regnb.records.tables import read_results, results_bytes
from regnb.runs import RESULTS
from regnb.runs.parameters import check_parameters, given_parameters, preset_changes
from regnb.runs.recorded import earlier_tables, inherited, nearest_record
from regnb.settings import NAMES, Settings, changed, split_names


class Run:
    """Checks a notebook's parameters, builds its models and keeps its tables.

    `namespace` maps each parameter to its value. With `globals()`, they are those of the parameters cell.
    Where a method takes `changes`, they replace parameters for that call: `run.speaker(data, shots=4)`.
    """

    def __init__(self, notebook: str, namespace: dict[str, Any]) -> None:
        declared, given = check_parameters(namespace), given_parameters(namespace)
        self.settings = declared | preset_changes(declared, given)
        self.live = self.settings["source"] == "live"
        self.output = Path(str(self.settings["output"])).expanduser()
        self._record = nearest_record(notebook, self.settings, given)
        if self._record and not self.live and not self._record[2]:
            self.settings |= inherited(self.settings, self._record[1])
        namespace.update({name: self.settings[name] for name in declared})
        self._folder = Folder(self.output, [notebook, self._saved_settings()])
        self._folder.check()
        self._read: list[pd.DataFrame] = []
        self._latest: dict[str, Any] = {}
        report_progress()
        use_style()
        pd.set_option("display.float_format", "{:.3f}".format, "display.max_colwidth", None)

    def table(self, name: str, compute: Callable[[], pd.DataFrame], *, origin: str = "our models") -> pd.DataFrame:
        """What `compute` returns or, in a recorded run, the recorded table of this name. Either is saved."""
        table = compute() if self.live else self.recorded(name)
        self.save(name, table, origin=origin)
        return table

    def corpus(self) -> Corpus:
        """The corpus that the parameters name. A recorded run without it gets the sample, to show dialogue from."""
        name = self.settings["corpus"]
        absent = not self.live and is_absent(name)
        return load_corpus("sample") if absent else load_corpus(name, self.settings.get("pictures"))

    def mentions(self, corpus: Corpus) -> list[Mention]:
        """The mentions that the parameters `held_out` and `mentions` ask for."""
        return in_order(corpus, self.folds(corpus))

    def folds(self, corpus: Corpus, *, pictured: bool = True, **changes: Any) -> Folds:
        """The mentions to score, by the sets that their fold holds out. `pictured` asks for sets with all pictures."""
        settings = self._stages(corpus, **changes).settings
        return scored_folds(corpus, settings.held_out, settings.mentions, pictured)

    def evaluate(self, systems: Any, corpus: Corpus, **options: Any) -> pd.DataFrame:
        """`regnb.evaluate` under the parameters. The players are a row only if `systems` lists them."""
        options.setdefault("players", False)
        return evaluate(systems, corpus, **self._model_settings() | options)

    def candidates(self, corpus: Corpus) -> pd.DataFrame:
        """Every fold's candidates with their scores: from the folders in `results`, or else from steps 1 to 3."""
        if not self.live:
            return self.earlier("candidates")
        parts, earlier = [], self.earlier("candidates") if self.settings.get("results") else None
        for mentions in self.folds(corpus).values():
            stages = self._stages(corpus).holding_out(mentions)
            found = heard_beams(stages, mentions, greedy=True) if earlier is None else earlier
            found = found[found["mention"].isin({mention.id for mention in mentions})].drop(
                columns=[*SCORES], errors="ignore"
            )
            if lacking := {mention.id for mention in mentions} - set(found["mention"]):
                raise RegnbError(f"The folders in `results` lack {len(lacking)} mentions, such as {min(lacking)}.")
            parts.append(score(found, mentions, stages.listener(), judge=judge_of(stages), corpus=corpus))
        return pd.concat(parts, ignore_index=True)

    def speaker(self, corpus: Corpus, **changes: Any) -> Speaker:
        """The speaker that the parameters name, trained first if they say so."""
        return self._stages(corpus, **changes).speaker()

    def train(self, corpus: Corpus, **changes: Any) -> Path:
        """Train the speaker that the parameters name, and return its adapter's folder."""
        return self._stages(corpus, **changes).train_speaker()

    def describer(self, corpus: Corpus, **changes: Any) -> Describer:
        """The describer that the parameters name, trained first if they say so."""
        return self._stages(corpus, **changes).describer()

    def listener(self) -> Listener:
        """The listener that the parameters name."""
        return self._stages(Corpus("", (), ())).listener()

    def judge(self, corpus: Corpus, **changes: Any) -> AnyJudge | None:
        """The judge that the parameters name. A describer of its own is trained first, without the held-out sets."""
        return judge_of(self._stages(corpus, **changes))

    def save(self, name: str, table: pd.DataFrame, *, origin: str = "our models") -> None:
        """Write `name.jsonl` to the output folder, with the settings that made it: its own, if it was recorded."""
        made_by = table.attrs if any(table is read for read in self._read) else {}
        content = results_bytes(table, made_by.get("origin", origin), made_by.get("settings", self._saved_settings()))
        self._folder.write({f"{name}.jsonl": content}, keep=self.live)

    def export(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        """Write a table for a paper, as `name.csv` and `name.tex`, and return it for display."""
        labelled = any(table.index.names) or not pd.api.types.is_integer_dtype(table.index)
        flat = table.reset_index() if labelled else table
        self._folder.write(
            {f"{name}.csv": csv_bytes(flat), f"{name}.tex": latex_bytes(for_paper(table))}, keep=self.live
        )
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
        unit = self.settings.get("unit", Settings.unit)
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
        if not self._record or not (path := self._record[0] / f"{name}.jsonl").exists():
            raise RegnbError(f'{RESULTS} holds no recorded run of this notebook. Set source to "live".')
        table, (_, theirs, unlike) = read_results(path), self._record
        if {"pooled", "weight"} & set(table) and self.settings.get("weight") != theirs.get("weight"):
            unlike = [*unlike, "weight"]
        if unlike:
            nearest = ", ".join(f"{key}={self.settings.get(key)!r}" for key in unlike)
            raise RegnbError(f'No run was recorded with {nearest}. Set source to "live".')
        self._read.append(table)
        return table

    def earlier(self, name: str) -> pd.DataFrame:
        """The tables of this name from the pipeline's output folders that the parameter `results` lists, as one."""
        folders = [Path(folder).expanduser() for folder in split_names(self.settings["results"])]
        if not folders:
            raise RegnbError('No run was recorded with these parameters. Set source to "live".')
        paths = [(folder if self.live else RESULTS / folder.name) / f"{name}.jsonl" for folder in folders]
        return earlier_tables(paths, self.settings)

    def _saved_settings(self) -> dict[str, Any]:
        return {name: value for name, value in pinned(self.settings).items() if name != "output"}

    def _model_settings(self) -> dict[str, Any]:
        """A notebook that has no parameter `judge` has no judge, and one with none for an adapter never trains it."""
        unasked = {"judge": "none", "speaker_adapter": "auto", "describer_adapter": "auto"}
        return unasked | {name: value for name, value in self.settings.items() if name in NAMES}

    def _stages(self, corpus: Corpus, **changes: Any) -> Stages:
        return Stages(changed(Settings(), **self._model_settings()), corpus, self._latest).varied(**changes)
