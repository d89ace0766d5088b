"""The table of answers: from the web app, from LimeSurvey, or made up to try an analysis."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from regnb.errors import RegnbError
from regnb.pages.visits import store as visits
from regnb.study.folder import Study
from regnb.study.plan import WORDINGS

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


# In log-odds of a right answer: the mean, and the deviations among questions and among people.
EASE, QUESTIONS_DIFFER, PEOPLE_DIFFER = 1.7, 1.2, 0.3
CARELESS, LEAVING = 0.1, 0.05
WORDING_SHARES = 0.8, 0.05, 0.15


def simulate_answers(study: Study, people: int = 1, *, seed: int = 0) -> pd.DataFrame:
    """A table like an export's, from so many made-up `people` a questionnaire.

    They never read the expressions, so all sources are equally good. Some click at random, and some leave early.
    """
    if people < 1:
        raise RegnbError(f"people is {people}; it must be at least 1.")
    chance = np.random.default_rng(seed)
    sittings = []
    for questionnaire in study.questionnaires.values():
        steps = questionnaire.steps
        ease = chance.normal(EASE, QUESTIONS_DIFFER, len(steps))
        for person in range(people):
            careless, skill = chance.random() < CARELESS, chance.normal(0, PEOPLE_DIFFER)
            stays = chance.integers(len(steps)) if chance.random() < LEAVING else len(steps)
            answers = {}
            for number, step in enumerate(steps[:stays]):
                odds = 1 / len(step.pictures) if careless else 1 if step.check else expit(ease[number] + skill)
                wrong = [name for name in step.pictures if name != step.target] or [step.target]
                picture = step.target if chance.random() < odds else wrong[chance.integers(len(wrong))]
                shares = None if careless else WORDING_SHARES
                wording = str(chance.choice(list(WORDINGS), p=shares)) if step.wording else None
                answers[number] = Answer(picture, wording=wording)
            sittings.append(Sitting(str(person), questionnaire.code, "", "simulated", answers))
    return answers_table(study, sittings)
