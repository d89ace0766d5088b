from collections import Counter

from regnb.pages.visits.store import Visitor

PATIENCE = 600


def start(store, person, session="1"):
    return store.start(Visitor(f"browser {session}", person, session_id=session), PATIENCE)


def code(store, token):
    return store.progress(token).questionnaire.code


def finish(store, token, careless=False):
    while not (progress := store.progress(token)).finished:
        step = progress.questionnaire.steps[progress.answered]
        store.answer(progress, next(name for name in step.pictures if (name != step.target) == careless))


def test_questionnaires_and_sources_fill_evenly(store, study):
    codes = Counter()
    for person in range(27):
        codes[code(store, start(store, f"p{person}"))] += 1
        systems = Counter(study.questionnaires[name].system for name in codes.elements())
        for counts in (
            [codes[name] for name in study.questionnaires],
            [systems[s] for s in ("greedy", "rerank", "human")],
        ):
            assert max(counts) - min(counts) <= 1


def test_one_dialogue_an_image_set(store):
    tokens = [start(store, "ann", session) for session in "1234"]
    assert sorted(store.progress(token).questionnaire.set for token in tokens[:3]) == ["balloons", "boats", "houses"]
    assert tokens[3] is None and start(store, "ann", "2") == tokens[1]


def test_an_abandoned_questionnaire_goes_to_the_next_person_and_can_still_be_finished(store, clock):
    left = start(store, "leaver")
    clock.now += PATIENCE - 1
    others = {code(store, start(store, f"p{person}")) for person in range(8)}
    assert code(store, left) not in others
    clock.now += 2
    assert code(store, start(store, "next")) == code(store, left)
    finish(store, left)
    assert start(store, "leaver") == left and store.progress(left).finished


def test_a_finished_questionnaire_is_not_abandoned(store, clock):
    finish(store, done := start(store, "ann"))
    clock.now += 10 * PATIENCE
    assert code(store, done) not in {code(store, start(store, f"p{person}")) for person in range(8)}


def test_an_extra_person_joins_whoever_might_still_leave(store):
    slow, *others = [start(store, f"p{person}") for person in range(9)]
    for token in others:
        finish(store, token)
    assert code(store, start(store, "next")) == code(store, slow)


def test_a_failed_check_reopens_the_questionnaire(store):
    careless, *_ = [start(store, f"p{person}") for person in range(9)]
    finish(store, careless, careless=True)
    assert code(store, start(store, "next")) == code(store, careless)
