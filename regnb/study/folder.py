"""A built study on disk, and the templates that show it."""

import math
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import HTML

from regnb.corpus.files import read_text
from regnb.errors import RegnbError
from regnb.pages import STYLE, data_address, templates_of
from regnb.pages.visits import read_versioned
from regnb.study.plan import VERSION, WORDING_PROMPT, WORDINGS, Plan

STATIC = Path(__file__).parent / "static"
TEMPLATES = templates_of("study", "pages.visits")
TEMPLATES.globals |= {"wording_prompt": WORDING_PROMPT, "wordings": WORDINGS}


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)


PLAN, PICTURES = "study.json", "pictures"


class Study:
    """The study in a folder that `build_study` wrote."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser()
        if not (self.folder / PLAN).is_file():
            raise RegnbError(f"{self.folder} holds no study. Make one with `regnb study build`.")
        self.plan = read_versioned(self.folder / PLAN, Plan, VERSION)
        self.questionnaires = {questionnaire.code: questionnaire for questionnaire in self.plan.questionnaires}

    def overview(self) -> pd.DataFrame:
        """A row for each questionnaire, with its estimated `minutes`."""
        return pd.DataFrame(
            {"questionnaire": q.code, "system": q.system, "dialogue": q.dialogue, "set": q.set}
            | {"questions": sum(not step.check for step in q.steps), "checks": sum(step.check for step in q.steps)}
            | {"minutes": math.ceil(q.minutes)}
            for q in self.questionnaires.values()
        )

    def preview(self, questionnaire: str, step: int = 1) -> HTML:
        """A step, counted from 1, as a participant sees it."""
        if questionnaire not in self.questionnaires:
            raise RegnbError(f"{self.folder} has no questionnaire {questionnaire!r}. `overview()` lists them.")
        chosen = self.questionnaires[questionnaire]
        if not 1 <= step <= len(chosen.steps):
            raise RegnbError(f"step is {step}; it must be between 1 and {len(chosen.steps)}.")
        shown = chosen.steps[step - 1]
        pictures = {name: data_address((self.folder / PICTURES / name).read_bytes()) for name in shown.pictures}
        style = read_text(STYLE) + read_text(STATIC / "study.css")
        text = {"lines": chosen.lines, "unread": chosen.unread(step - 1)}
        return HTML(render("preview.html", step=shown, pictures=pictures, style=style, **text))
