"""Made-up answers, for trying an analysis before anyone is paid."""

import numpy as np
import pandas as pd
from scipy.special import expit

from regnb.errors import RegnbError
from regnb.records.arguments import public
from regnb.study.answers import Answer, Sitting, answers_table
from regnb.study.folder import Study
from regnb.study.plan import WORDINGS

# In log-odds of a right answer: the mean, and the deviations among questions and among people.
EASE, QUESTIONS_DIFFER, PEOPLE_DIFFER = 1.7, 1.2, 0.3
CARELESS, LEAVING = 0.1, 0.05
WORDING_SHARES = 0.8, 0.05, 0.15


@public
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
