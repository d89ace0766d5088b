"""The templates behind the web app, the notebook's preview and the LimeSurvey file."""

from pathlib import Path
from typing import Any

import jinja2

from regnb.study.plan import WORDING_PROMPT, WORDINGS

STATIC = Path(__file__).parent / "static"

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("regnb.study"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {"wording_prompt": WORDING_PROMPT, "wordings": WORDINGS}


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
