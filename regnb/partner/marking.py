"""A raw transcript, marked by the partner in the form of our own table."""

import logging
import re
from collections.abc import Container, Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from regnb.corpus import Corpus, load_corpus
from regnb.corpus.files import tidy
from regnb.corpus.marks import Mark, read_marks, write_marks
from regnb.corpus.names import column_name, whole
from regnb.corpus.table import MAX_MARKED
from regnb.errors import RegnbError
from regnb.partner.conversation import Conversation, Turn, joining, turns
from regnb.partner.hearing.hearer import Reference
from regnb.partner.memory.experience import Experience
from regnb.partner.models.parts import Parts
from regnb.progress import progress
from regnb.records.atomic import check_writable, write_keeping
from regnb.records.sheets import as_typed, with_added

CHANCE = "regnb chance"
# A mark inside one of these would break it: a link, an address, a handle, an emoji's code or an HTML entity.
UNBROKEN = re.compile(
    r"\[[^][]*+\]\([^()\s]++[^()]*+\)|<(?:[@#!]|\w++:)[^<>]*+>|\b(?:https?://|www\.)\S++"
    r"|(?<![\w.+-])[\w.+-]*+@\w++(?:[.-]\w++)*+|:[\w+-]++:|&#?\w++;"
)


def mark_table(
    table: Path, pictures: Path | None, output: Path, parts: Parts, experience: Experience | None = None
) -> dict[str, int]:
    """Write `table` to `output` as CSV, with new marks in its text and each row's least sure chance beside it.

    The user's own marks stay, and the partner learns from them. An earlier output that differs is set aside.
    """
    if output.exists() and table.exists() and output.samefile(table):
        raise RegnbError(f"{output} is the transcript itself. Give another file as the output.")
    if output.suffix.lower() in (".xlsx", ".jsonl") or output.is_dir():
        raise RegnbError(f"{output}: the marked table is written as CSV, so give a file that ends in .csv.")
    if output.is_file() and (held := output.read_bytes()) and CHANCE.encode() not in held.partition(b"\n")[0]:
        raise RegnbError(f"{output} holds something other than a marked table. Choose another name.")
    check_writable(output)
    corpus = load_corpus(table, pictures)
    if not corpus.dialogues[0].messages[0].context:
        raise RegnbError(f"{pictures or table.parent / 'pictures'}: there are no pictures in this folder.")
    found = {whole(name): iter(references) for name, references in _hear(corpus, parts, experience).items()}

    contexts = {id(m.context): m.context for dialogue in corpus.dialogues for m in dialogue.messages}
    known = {p.id for pictures in (*contexts.values(), *(m.referents for m in corpus.mentions)) for p in pictures}
    typed, headings = as_typed(table)
    texts, chances, marks = [], [], 0
    for row in typed.to_dict("records"):
        cell, chance = row["text"], row.get(column_name(CHANCE), "")
        if references := next(found[whole(tidy(row["dialogue"]))]):
            references = _placeable(read_marks(tidy(cell), known)[0], references)
        if references:
            cell, added = _marked(cell, references, known)
            least = min(reference.chance for reference in references)
            with suppress(ValueError):  # an earlier run's marks may still be unread
                least = min(least, float(chance.replace(",", ".")))
            chance, marks = f"{least:.2f}", marks + added
        texts.append(cell)
        chances.append(chance)
    write_keeping(output, with_added(typed.assign(text=texts), headings, pd.DataFrame({CHANCE: chances})))
    return {"messages": len(typed), "kept": len(corpus.mentions), "marked": marks}


def _hear(corpus: Corpus, parts: Parts, experience: Experience | None) -> dict[str, list[list[Reference]]]:
    """For each message of each dialogue, the references that the user has not marked."""
    found: dict[str, list[list[Reference]]] = {dialogue.id: [] for dialogue in corpus.dialogues}
    with progress("Marking", sum(len(dialogue.messages) for dialogue in corpus.dialogues)) as bar:
        for dialogue in corpus.dialogues:
            conversation = joining(parts, dialogue, experience)
            # As the second speaker, so that a lone speaker is heard.
            for turn in turns(corpus, dialogue, [*dialogue.letters, ""][1]):
                found[dialogue.id].append(_unmarked(conversation, turn))
                bar.update()
    return found


def _unmarked(conversation: Conversation, turn: Turn) -> list[Reference]:
    conversation.show(turn.pictures)
    found, taken = conversation.find(turn.text), {place for start, end, _ in turn.links for place in range(start, end)}
    new = {span.start: span for span in found.spans if taken.isdisjoint(range(span.start, span.end))}
    references = conversation.hear(
        turn.text, turn.ours, found._replace(spans=sorted([*turn.links, *new.values()])), turn.links
    )
    return [
        reference for reference in references if reference.start in new and reference.end == new[reference.start].end
    ]


def _placeable(text: str, references: Sequence[Reference]) -> list[Reference]:
    """Those that neither cut into a link, a handle or the like, nor are one."""
    spans = {found.span() for found in UNBROKEN.finditer(text)}
    inside = {place for start, end in spans for place in range(start + 1, end)}
    return [r for r in references if r.start not in inside and r.end not in inside and (r.start, r.end) not in spans]


def _marked(cell: str, references: Sequence[Reference], known: Container[str] = ()) -> tuple[str, int]:
    """The cell with marks for the references that mean a picture, and how many they are."""
    text, marks = read_marks(tidy(cell), known)
    new = [Mark(reference.start, reference.end, reference.pictures) for reference in references if reference.pictures]
    marked = write_marks(text, [*marks, *new], known) if new else cell
    if len(marked) > MAX_MARKED:
        message = "The message that starts %r gets no marks, as they would take it past the limit of %d characters."
        logging.getLogger("regnb").warning(message, text[:40], MAX_MARKED)
        return cell, 0
    return marked, len(new)
