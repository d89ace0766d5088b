"""Responses as LimeSurvey exports them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from regnb.corpus.names import whole
from regnb.corpus.sheets import read_sheet
from regnb.errors import RegnbError
from regnb.study.answers import Answer, Sitting
from regnb.study.folder import Study
from regnb.study.limesurvey import AGREED, CONSENT, PERSON, WORDING_ANSWERS, answer_code, question_code, wording_code
from regnb.study.plan import Questionnaire

HOW = "Export all columns, with question codes as headings and answer codes as responses."
NAMESAKE = "\t"
"""Comes before a count, in the id of a response that has the id of another."""


def read_responses(study: Study, paths: Sequence[Path]) -> list[Sitting]:
    """A response that is in several exports counts once, in its fullest form.

    Two imports of one survey number their responses alike. They differ in their answers, or in LimeSurvey's `seed`.
    """
    namesakes: dict[tuple[str, str], list[tuple[str, Sitting]]] = defaultdict(list)
    for seed, sitting in (response for path in paths for response in _read(study, path)):
        known = namesakes[sitting.questionnaire, sitting.id]
        for place, (other_seed, other) in enumerate(known):
            earlier, later = sorted((other, sitting), key=lambda version: len(_said(version)))
            if _said(earlier) <= _said(later) and (seed == other_seed or not seed or not other_seed):
                known[place] = seed or other_seed, later
                break
        else:
            known.append((seed, sitting))
    return [
        replace(sitting, id=f"{sitting.id}{NAMESAKE}{place}") if place else sitting
        for known in namesakes.values()
        for place, (_, sitting) in enumerate(known)
    ]


def _said(sitting: Sitting) -> set[tuple[int, str]]:
    return {(step, said) for step, a in sitting.answers.items() for said in (a.picture, a.wording) if said}


def _read(study: Study, path: Path) -> Iterator[tuple[str, Sitting]]:
    try:
        rows = read_sheet(path, ("id", CONSENT), optional=[PERSON.lower()])
    except RegnbError as error:
        raise RegnbError(f"{error} {HOW}" if "has the columns" in str(error) else str(error)) from error
    for row, cells in rows:
        try:
            if sitting := _sitting(study, {name: cell.lower() for name, cell in cells.items()}):
                yield whole(cells.get("seed", "")), sitting
        except RegnbError as error:
            raise RegnbError(f"{path}, row {row}: {error}") from None


def _sitting(study: Study, cells: dict[str, str]) -> Sitting | None:
    if not cells.get(CONSENT):  # someone who left at the first page
        return None
    if cells[CONSENT] != AGREED:
        raise RegnbError(f"{CONSENT} is {cells[CONSENT]!r}, which is not an answer code. {HOW}")
    if not cells.get("id"):
        raise RegnbError("the id cell is empty.")
    questionnaire = _answered(study, cells)
    answers = {}
    for number, step in enumerate(questionnaire.steps):
        pictures = {answer_code(place): name for place, name in enumerate(step.pictures)}
        picture = _chosen(cells, question_code(questionnaire, number), pictures)
        wording = _chosen(cells, wording_code(questionnaire, number), WORDING_ANSWERS) if step.wording else None
        if picture:
            answers[number] = Answer(picture, wording=wording)
    person = whole(cells.get(PERSON.lower(), ""))
    return Sitting(f"{whole(cells['id'])}:{person}", questionnaire.code, person, "limesurvey", answers)


def _chosen(cells: dict[str, str], column: str, offered: Mapping[str, str]) -> str | None:
    if column not in cells:
        raise RegnbError(f"there is no cell for question {column}. {HOW}")
    if cells[column] and cells[column] not in offered:
        raise RegnbError(f"{column} is {cells[column]!r}, which is not one of its answer codes. {HOW}")
    return offered.get(cells[column])


def _answered(study: Study, cells: dict[str, str]) -> Questionnaire:
    codes = {column.rpartition("n")[0] for column in cells} & study.questionnaires.keys()
    if len(codes) != 1:
        found = "several questionnaires" if codes else f"no questionnaire in {study.folder}"
        raise RegnbError(f"the columns belong to {found}. Give each survey's own export.")
    return study.questionnaires[codes.pop()]
