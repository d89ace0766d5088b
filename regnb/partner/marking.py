"""A raw transcript, marked by the partner in the form of our own table."""

import codecs
import csv
import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from regnb.corpus import Corpus, load_corpus
from regnb.corpus.files import tidy
from regnb.corpus.marks import read_marks
from regnb.corpus.names import whole
from regnb.errors import RegnbError
from regnb.partner.finder import Span
from regnb.partner.hearing import Hearer, Reference
from regnb.partner.parts import Parts
from regnb.partner.replay import Turn, turns
from regnb.progress import progress
from regnb.records.atomic import write_files
from regnb.records.rows import as_typed

CHANCE = "regnb chance"


def mark_table(table: Path, pictures: Path | None, output: Path, parts: Parts) -> dict[str, int]:
    """Write `table` to `output` as CSV, with new marks in its text and each row's least sure chance beside it.

    The user's own marks stay, and the partner learns from them.
    """
    if output.exists() and table.exists() and output.samefile(table):
        raise RegnbError(f"{output} is the transcript itself. Give another file as the output.")
    if output.suffix.lower() in (".xlsx", ".jsonl") or output.is_dir():
        raise RegnbError(f"{output}: the marked table is written as CSV, so give a file that ends in .csv.")
    if output.is_file() and (held := output.read_bytes()) and CHANCE.encode() not in held.partition(b"\n")[0]:
        raise RegnbError(f"{output} holds something other than a marked table. Choose another name.")
    corpus = load_corpus(table, pictures)
    if not corpus.dialogues[0].messages[0].context:
        raise RegnbError(f"{pictures or table.parent / 'pictures'}: there are no pictures in this folder.")
    found = {whole(name): iter(references) for name, references in _hear(corpus, parts).items()}

    typed, headings = as_typed(table)
    if CHANCE not in typed:
        typed[CHANCE], headings = "", [*headings, CHANCE]
    rows, marks = typed.to_dict("records"), 0
    for row in rows:
        references = next(found[whole(tidy(row["dialogue"]))])
        if linked := [reference for reference in references if reference.pictures]:
            row["text"], added = _marked(tidy(row["text"]), linked)
            marks += added
        if references:
            row[CHANCE] = f"{min(reference.chance for reference in references):.2f}"
    sheet = io.StringIO()
    csv.writer(sheet).writerows([headings, *(row.values() for row in rows)])
    write_files({output: codecs.BOM_UTF8 + sheet.getvalue().encode()})  # without the mark, Excel garbles accents
    return {"messages": len(rows), "kept": len(corpus.mentions), "marked": marks}


def _hear(corpus: Corpus, parts: Parts) -> dict[str, list[list[Reference]]]:
    """For each message of each dialogue, the references that the user has not marked."""
    found: dict[str, list[list[Reference]]] = {dialogue.id: [] for dialogue in corpus.dialogues}
    with progress("Marking", sum(len(dialogue.messages) for dialogue in corpus.dialogues)) as bar:
        for dialogue in corpus.dialogues:
            hearer = parts.hearer()
            # As the second speaker, so that a lone speaker is heard.
            for turn in turns(corpus, dialogue, [*dialogue.letters, ""][1]):
                found[dialogue.id].append(_unmarked(hearer, turn))
                bar.update()
    return found


def _unmarked(hearer: Hearer, turn: Turn) -> list[Reference]:
    hearer.show(turn.pictures)
    new = [s for s in hearer.find(turn.text) if all(s.end <= own.start or own.end <= s.start for own in turn.links)]
    spans: list[Span] = sorted([*turn.links, *new])
    references = hearer.hear(turn.text, turn.ours, spans, turn.links)
    return [reference for span, reference in zip(spans, references, strict=True) if span in new]


def _marked(cell: str, references: Sequence[Reference]) -> tuple[str, int]:
    """The cell with the references marked, and how many they are. One that would not be read back is left out."""
    text, marks = read_marks(cell)
    added = 0
    for reference in references:
        words, link = text[reference.start : reference.end], "|".join(reference.pictures)
        wanted = {*marks, (reference.start, reference.end, reference.pictures, None)}
        # The words may stand several times in the cell, and also inside the user's own marks.
        for start in (place for place in range(reference.start, len(cell)) if cell.startswith(words, place)):
            trial = f"{cell[:start]}[{words}]({link}){cell[start + len(words) :]}"
            with suppress(RegnbError):
                if (read := read_marks(trial))[0] == text and set(read[1]) == wanted:
                    cell, marks, added = trial, read[1], added + 1
                    break
    return cell, added
