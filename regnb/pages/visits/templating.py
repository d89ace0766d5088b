"""An app's templates, and behind them the shared ones."""

from pathlib import Path

import jinja2

STYLE = Path(__file__).parent / "static" / "page.css"


def templates_of(package: str) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package), jinja2.PackageLoader("regnb.pages.visits")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
