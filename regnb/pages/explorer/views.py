"""One mention's selection as plain HTML, and a whole table's with a script to step through it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from regnb.corpus import WINDOW, Corpus, Mention, Picture, load_corpus
from regnb.errors import RegnbError
from regnb.method.selection import EPSILON, TIM_WEIGHT
from regnb.pages import data_address, jpeg, templates_of
from regnb.pages.explorer.cards import Card, make_cards
from regnb.records.arguments import as_table
from regnb.records.atomic import write_own

MAX_MENTIONS = 3000
PIXELS = 200
SIGN = re.compile(rb"<!doctype html>.*<title>regnb explorer</title>", re.DOTALL)

_TEMPLATES = templates_of("pages.explorer")


class Selection:
    """Displays a mention's dialogue and pictures, and its rows of a table of candidates or choices."""

    def __init__(
        self, table: pd.DataFrame, mention: Mention, *, weight: float = TIM_WEIGHT, window: int = WINDOW
    ) -> None:
        if "mention" not in table or (rows := table[table["mention"] == mention.id]).empty:
            raise RegnbError(f"The table has no row for mention {mention.id}.")
        [card] = make_cards(rows, [mention], weight)
        html = _card(card, window, _system(card), thumbnails_of(card.pictures))
        self._html, self._mention = render("selection.html", card=html), mention

    def __repr__(self) -> str:
        return f"<Selection at mention {self._mention.id}>"

    def _repr_html_(self) -> str:
        return self._html


class Explorer:
    """Displays a table of candidates or choices a mention at a time, with filters and a slider for the weight.

    `table` may be a file of ours, and `corpus` a name or a path, with `pictures` as in `load_corpus`.
    """

    def __init__(
        self,
        table: pd.DataFrame | str | Path,
        corpus: Corpus | str | Path,
        pictures: str | Path | None = None,
        *,
        weight: float = TIM_WEIGHT,
        window: int = WINDOW,
    ) -> None:
        table = as_table(table)
        self._size = table["mention"].nunique() if "mention" in table else 0
        if not 0 < self._size <= MAX_MENTIONS:
            raise RegnbError(f"The table has {self._size} mentions, and an explorer holds 1 to {MAX_MENTIONS}.")
        corpus = load_corpus(corpus, pictures)
        cards = make_cards(table, corpus.targets, weight)
        systems = list(dict.fromkeys(system for card in cards for row in card.rows for system in row.systems))
        system = "rerank" if "rerank" in systems else systems[0]
        # Each picture is stored once, and the script puts it into the card on show.
        thumbnails = thumbnails_of({picture for card in cards for picture in card.pictures})
        data = {"epsilon": EPSILON, "weight": weight, "grader": cards[0].grader, "pictures": list(thumbnails.items())}
        self._html = render(
            "explorer.html",
            data=data | {"cards": [{"html": _card(card, window, system), "rows": _facts(card)} for card in cards]},
            first=_card(cards[0], window, system, thumbnails),
            systems=systems,
            system=system,
            weight=weight,
            beams=any(row.in_beam for card in cards for row in card.rows),
            heard=any(row.right is not None for card in cards for row in card.rows),
        )

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write a page that opens in any browser. It holds the corpus's text and pictures.

        Without `overwrite`, only another explorer is replaced.
        """
        write_own(path, self.page().encode(), SIGN.match, overwrite)

    def page(self) -> str:
        return render("page.html", title="regnb explorer", body=self._html)

    def __repr__(self) -> str:
        return f"<Explorer of {self._size} mentions>"

    def _repr_html_(self) -> str:
        return self._html


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def _system(card: Card) -> str:
    systems = [system for row in card.rows for system in row.systems]
    return "rerank" if "rerank" in systems else systems[0] if len(systems) == 1 else ""


def _card(card: Card, window: int, system: str, thumbnails: dict[str, str] | None = None) -> str:
    lines = [line.partition(":")[::2] for line in card.mention.transcript(window).split("\n")]
    return render("card.html", card=card, lines=lines, system=system, thumbnails=thumbnails or {})


def thumbnails_of(pictures: Iterable[Picture]) -> dict[str, str]:
    on_disk = sorted((picture for picture in pictures if picture.path), key=lambda picture: picture.id)
    return {picture.id: data_address(jpeg(picture, PIXELS)) for picture in on_disk}


def _facts(card: Card) -> list[dict[str, Any]]:
    """What the script needs to choose again and to filter."""
    names = ("expression", "systems", "in_beam", "logprob", "right", "pronoun", "tim", "itm")
    return [{name: getattr(row, name) for name in names} | {"eligible": row.description != ""} for row in card.rows]
