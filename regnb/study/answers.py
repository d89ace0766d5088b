"""The table of answers, whether they come from the web app, from LimeSurvey or from a simulation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from regnb.pages.visits import store as visits
from regnb.study.folder import Study

COLUMNS = [
    *("participant", "sitting", "platform", "finished", "questionnaire", "system", "dialogue", "set"),
    *("step", "check", "mention", "expression", "pictures", "target", "choice", "correct", "seconds"),
]
WORDING_COLUMNS = ["wording", "found_and_fine"]


class Answer(NamedTuple):
    picture: str
    seconds: float | None = None
    wording: str | None = None
    """One of `WORDINGS`, where the second question was asked."""


@dataclass(frozen=True)
class Sitting:
    """One person at one questionnaire."""

    id: str
    """Unique within its platform and questionnaire."""
    questionnaire: str
    person: str
    """Empty for someone who came without an id."""
    platform: str
    answers: dict[int, Answer]
    """By step, from 0."""
    study_id: str = ""
    session_id: str = ""
    link: str = ""
    """Its page in the web app, which opens it in any browser."""


def pseudonyms(study: Study, sitting: Sitting) -> dict[str, str]:
    return visits.pseudonyms(study.plan.secret, sitting.person, sitting.platform, sitting.questionnaire, sitting.id)


def answers_table(study: Study, sittings: Sequence[Sitting]) -> pd.DataFrame:
    rows, ids = [], study.plan.pictures
    for sitting in sittings:
        questionnaire = study.questionnaires[sitting.questionnaire]
        shared = pseudonyms(study, sitting) | questionnaire.model_dump(include={"system", "dialogue", "set"})
        shared |= {"platform": sitting.platform, "questionnaire": questionnaire.code}
        shared |= {"finished": len(sitting.answers) == len(questionnaire.steps)}
        for number, (picture, seconds, wording) in sitting.answers.items():
            step = questionnaire.steps[number]
            rows.append(
                shared
                | {"step": number + 1, "check": step.check, "mention": step.mention, "expression": step.expression}
                | {"pictures": len(step.pictures), "target": ids[step.target], "choice": ids[picture]}
                | {"correct": int(picture == step.target), "seconds": seconds, "wording": wording}
                | {"found_and_fine": int(picture == step.target and wording == "fine") if wording else None}
            )
    table = pd.DataFrame(rows, columns=COLUMNS + WORDING_COLUMNS).astype({"seconds": float, "found_and_fine": float})
    return table if study.plan.wording else table[COLUMNS]
