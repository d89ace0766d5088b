"""Systems choose, and a judge scores."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from regnb.corpus import Corpus, Mention, load_corpus
from regnb.corpus.folds import folds_of, scored_folds
from regnb.errors import RegnbError
from regnb.evaluation.building import build_describer, build_listener, build_partner, for_fold, sharing_models
from regnb.evaluation.coverage import answered, covered, without_unanswered
from regnb.evaluation.judges import AnyJudge, Judge, questions_of
from regnb.evaluation.judges.following import Following
from regnb.evaluation.judges.named import build_judge
from regnb.evaluation.reader import reader_of
from regnb.evaluation.reader.questions import about_mentions
from regnb.evaluation.scoring import SCORES, score, verdicts
from regnb.evaluation.systems import Entrant, System
from regnb.evaluation.systems.named import systems_of
from regnb.method.listener import weights_of
from regnb.method.pipeline import describe
from regnb.metrics.comparison import check_baseline
from regnb.records.arguments import as_mentions
from regnb.records.cache import digest
from regnb.settings import Settings, changed, is_own, stored, used


@sharing_models()
def evaluate(
    systems: Iterable[Any] | Mapping[str, Any],
    corpus: Corpus | str | Path,
    judge: AnyJudge | str | None = None,
    *,
    targets: Sequence[Mention] | None = None,
    common: bool = False,
    players: bool = True,
    guide: bool = False,
    against: Literal["expression", "description"] = "expression",
    reader: str | Path | None = None,
    baseline: str | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """A row of scores for each system and mention. All systems are scored on the same mentions.

    A system is a name, a file, a table, `module:object` or an object with `choose`. `settings` are those of `Settings`,
    whose `held_out` and `mentions` say what to score; `targets` replaces the corpus's. A missing, doubled or unknown
    mention is refused, unless `common` asks for the part that all systems cover. `players` adds the row `human`, and
    `guide` the scores of the guide's own describer and listener. `reader` is `openai:MODEL` or a folder,
    for a blind read. A `baseline` that is not among the systems is refused before any of them runs.
    """
    corpus = load_corpus(corpus)
    chosen = changed(Settings(), **settings, judge=Settings.judge if judge is None else judge)
    reading = reader_of(reader, chosen) if reader else None
    field = systems_of(systems, chosen, corpus)
    if targets is None:
        pictured = any(entrant.needs_pictures for entrant in field.values())
        folds = scored_folds(corpus, chosen.held_out, chosen.mentions, pictured)
    else:
        folds = folds_of(as_mentions(targets), chosen.mentions)
    targets = [mention for mentions in folds.values() for mention in mentions]
    if not any(mention.expression for mention in targets) and field.keys() - {"human"}:
        field.pop("human", None)
    elif players:
        field = systems_of(["human"], chosen, corpus) | field
    if not field:
        raise RegnbError("There is no system to evaluate.")
    check_baseline(baseline, list(field))

    def scored(mentions: Sequence[Mention]) -> Iterator[pd.DataFrame]:
        fold = for_fold(chosen, mentions)
        judging = build_judge(fold, corpus) if any(mention.dialogue.pictured for mention in mentions) else None
        _refuse_a_guide(judging, field)
        for name, entrant in field.items():
            said = _choices(name, entrant.system, corpus, mentions)
            scores = _guided(fold, corpus, said, mentions, against) if guide else score(said, mentions, against=against)
            if judging:
                questions = questions_of(corpus, mentions, list(said["expression"]))
                scores = scores.assign(**verdicts(judging, list(map(entrant.retell, questions))))
            yield scores

    scores = without_unanswered(scored, folds_of(covered(field, corpus, targets, common)))
    setups = _setups(field, corpus, set(scores["dialogue"]))
    order = {name: place for place, name in enumerate(field)}
    scores = scores.assign(setup=scores["system"].map(setups))
    scores = scores.sort_values("system", key=lambda names: names.map(order), kind="stable", ignore_index=True)
    scores = reading.read(scores, about_mentions(scores, corpus)) if reading else scores
    roles = [role for entrant in field.values() for role in entrant.roles] + ["describer", "listener"] * guide
    built = {"partner_speaker": build_partner(chosen).parts.speaker_name} if "partner" in roles else {}
    scores.attrs = {"settings": used(chosen, roles) | built}
    return scores


def _choices(name: str, system: System, corpus: Corpus, mentions: Sequence[Mention]) -> pd.DataFrame:
    """What the system says, in the mentions' order and without any scores from an earlier run."""
    said = answered(name, system.choose(corpus, mentions), mentions)
    said = said.drop(columns=[*SCORES, "system", "setup", "row", "failures"], errors="ignore")
    said.insert(1, "system", name)
    return said


def _guided(
    fold: Settings, corpus: Corpus, said: pd.DataFrame, mentions: Sequence[Mention], against: Any
) -> pd.DataFrame:
    """The guide's listener reads a system's own descriptions, if it gives any."""
    if "description" not in said or said["description"].isna().any():
        said = describe(build_describer(fold, corpus), mentions, said)
    return score(said, mentions, build_listener(fold), against=against)


def _refuse_a_guide(judge: AnyJudge | None, field: Mapping[str, Entrant]) -> None:
    if not isinstance(judge, Judge | Following):
        return
    for name, entrant in field.items():
        guide = build_listener(entrant.settings) if entrant.settings and "listener" in entrant.roles else None
        if guide and weights_of(guide) == weights_of(judge.listener):
            raise RegnbError(f"The judge's listener also guides {name}, and would grade its own choices. Name another.")


def _setups(field: Mapping[str, Entrant], corpus: Corpus, scored: set[str]) -> dict[str, str]:
    """For signatures: a hash of the links and pictures in the scored dialogues, and of the system's settings."""
    mentions = [mention for mention in corpus.mentions if mention.dialogue.id in scored]
    contexts = {id(mention.context): mention.context for mention in mentions}
    pictures = {p: p.digest() if p.path else p.id for p in {p for context in contexts.values() for p in context}}
    shown = {key: digest([pictures[picture] for picture in context]) for key, context in contexts.items()}
    seen = digest([(m.fingerprint, m.description, shown[id(m.context)]) for m in mentions])
    return {name: _setup(entrant, seen) for name, entrant in field.items()}


def _setup(entrant: Entrant, seen: str) -> str:
    """The hash, and then the name of each model that the user gave as an object."""
    settings = stored(vars(entrant.settings)) if entrant.settings else {}
    own = [role for role in entrant.roles if is_own(getattr(entrant.settings, role, ""))]
    return ",".join([digest(seen, repr(settings))[:8], *(f"{role}={settings[role]}" for role in own)])
