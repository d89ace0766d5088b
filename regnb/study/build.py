"""From systems' expressions to a study's folder."""

import logging
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

import pandas as pd
from more_itertools import map_reduce

from regnb.corpus import Corpus, Mention, Picture, load_corpus
from regnb.corpus.files import read_text
from regnb.errors import RegnbError
from regnb.method.pipeline import human, look_up
from regnb.pages import jpeg
from regnb.pages.visits import INSTRUCTIONS, default_texts
from regnb.pages.visits.privacy import keep_private
from regnb.pages.visits.store import alias
from regnb.records.atomic import Private, write_files
from regnb.records.mentions import with_columns
from regnb.records.outputs import read_output
from regnb.records.sheets import csv_bytes
from regnb.settings import split_names
from regnb.study.folder import PICTURES, PLAN, Study
from regnb.study.plan import History, Plan, Questionnaire
from regnb.study.questions import ask, outermost, with_checks

DEFAULTS = Path(__file__).parent / "defaults"
CHECK_EVERY = 25
MAX_IN_PLAY = 50
PIXELS = 512

logger = logging.getLogger("regnb")


def read_choices(tables: Sequence[str], corpus: Corpus) -> pd.DataFrame:
    """Join files of choices. `NAME=FILE` calls a file's only system NAME, or each of several `NAME:system`."""
    parts = []
    for table in tables:
        name, path = table.split("=", 1) if "=" in table and not Path(table).exists() else ("", table)
        part = read_output(Path(path).expanduser(), corpus)
        if name:
            part["system"] = name if part["system"].nunique() == 1 else f"{name}:" + part["system"]
        parts.append(part)
    return pd.concat(parts, ignore_index=True)


def build_study(
    choices: pd.DataFrame,
    corpus: Corpus,
    folder: str | Path,
    *,
    systems: Sequence[str] = (),
    history: History = "source",
    check_every: int = CHECK_EVERY,
    wording: bool = False,
) -> Study:
    """Write a questionnaire for each dialogue and source into a new folder.

    The sources are `systems`, or else all those in `choices` and `human`, the corpus's own expressions.
    Earlier mentions keep the source's words, or with `history="players"` show the corpus's.
    With `wording`, each pick is followed by whether the words are fine, untrue of that picture, or odd there.
    """
    corpus = load_corpus(corpus)
    folder = Path(folder).expanduser()
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise RegnbError(f"{folder} is not an empty folder. Answers belong to one build, so choose a new one.")
    if history not in get_args(History):
        raise RegnbError(f"history is {history!r}; it must be 'source' or 'players'.")
    if check_every < 1:
        raise RegnbError(f"check_every is {check_every}; it must be at least 1.")

    sources = _sources(choices, corpus, split_names(systems) if isinstance(systems, str) else systems)
    mentions = can_be_shown({mention for said in sources.values() for mention in said})
    secret = secrets.token_hex(16)
    shown = dict.fromkeys(picture for mention in mentions for picture in mention.context)
    files = {picture: f"{alias(secret, 'picture', picture.id)}.jpg" for picture in shown}
    showable = map_reduce(mentions, lambda mention: mention.dialogue)
    silent = map_reduce((m for m in corpus.mentions if not m.expression), lambda mention: mention.dialogue)
    questionnaires = []
    for dialogue in corpus.dialogues:
        asked = outermost(showable.get(dialogue, []))
        for system, expressions in sources.items():
            if said := {mention: expressions[mention] for mention in asked if mention in expressions}:
                lines, questions = ask(said, silent.get(dialogue, []), history, files, wording)
                names = {"system": system, "dialogue": dialogue.id, "set": dialogue.set}
                code = "q" + alias(secret, "questionnaire", system, dialogue.id)
                steps = with_checks(questions, check_every)
                questionnaires.append(Questionnaire(code=code, lines=lines, steps=steps, **names))
    if unchecked := [q for q in questionnaires if not any(step.check for step in q.steps)]:
        logger.warning(
            "%d questionnaires have under %d questions, and so no attention check.", len(unchecked), check_every
        )

    ids = {name: picture.id for picture, name in files.items()}
    _write(
        folder,
        Plan(secret=secret, corpus=corpus.name, history=history, pictures=ids, questionnaires=questionnaires),
        files,
    )
    study = Study(folder)
    write_files({folder / "questionnaires.csv": csv_bytes(study.overview())})
    return study


def _sources(choices: pd.DataFrame, corpus: Corpus, systems: Sequence[str]) -> dict[str, dict[Mention, str]]:
    choices = with_columns(choices, "mention", "system", "expression")
    if not (twice := choices[choices.duplicated(["mention", "system"])]).empty:
        system, name = twice.iloc[0][["system", "mention"]]
        raise RegnbError(f"System {system!r} has mention {name} twice. To tell files apart, give each as NAME=FILE.")
    if "human" not in set(choices["system"]):
        # People are compared on the mentions that the chosen systems cover.
        chosen = choices[choices["system"].isin(systems)]
        covered = dict.fromkeys(look_up(corpus.targets, choices if chosen.empty else chosen))
        choices = pd.concat([choices, human(list(covered))])
    sources = {
        system: dict(zip(look_up(corpus.targets, rows), rows["expression"], strict=True))
        for system, rows in choices.groupby("system", sort=False)
    }
    if unknown := [name for name in systems if name not in sources]:
        raise RegnbError(f"There are no expressions from {unknown[0]!r}. The sources are {', '.join(sources)}.")
    return {name: sources[name] for name in systems or sources}


def can_be_shown(mentions: set[Mention]) -> list[Mention]:
    if lacking := sorted({mention.dialogue.set for mention in mentions if not mention.dialogue.pictured}):
        logger.warning("Left out, because pictures are missing: %s.", ", ".join(lacking))
    shown = sorted((mention for mention in mentions if mention.dialogue.pictured), key=lambda mention: mention.id)
    if not shown:
        raise RegnbError("There is nothing to ask: the tables have no mention in a set with all its pictures.")
    if crowded := [mention for mention in shown if len(mention.context) > MAX_IN_PLAY]:
        raise RegnbError(
            f"Mention {crowded[0].id} has {len(crowded[0].context)} pictures in play, and a question can show "
            f"{MAX_IN_PLAY}. Name fewer in the corpus's context column."
        )
    return shown


def _write(folder: Path, plan: Plan, files: Mapping[Picture, str]) -> None:
    # Encoding the pictures again drops their metadata, which may hold a title or a place.
    contents = {folder / PICTURES / name: jpeg(picture, PIXELS) for picture, name in files.items()}
    texts = default_texts(DEFAULTS)
    if plan.wording:
        texts[INSTRUCTIONS] += "\n" + read_text(DEFAULTS / "wording.md")
    contents |= {folder / name: text.encode() for name, text in texts.items()}
    write_files(contents | {folder / PLAN: Private(plan.model_dump_json().encode())})
    keep_private(folder)
