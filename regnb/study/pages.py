"""The templates behind the web app, the notebook's preview and the LimeSurvey file."""

from pathlib import Path
from typing import Any

from regnb.pages.visits.templating import templates_of
from regnb.study.plan import WORDING_PROMPT, WORDINGS

STATIC = Path(__file__).parent / "static"
TEMPLATES = templates_of("regnb.study")
TEMPLATES.globals |= {"wording_prompt": WORDING_PROMPT, "wordings": WORDINGS}


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)
