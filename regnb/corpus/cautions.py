"""What is probably a slip in a user's table, and where a corpus will bend the scores of our English models."""

import re
from collections.abc import Iterable, Iterator

from regnb.corpus.model import Corpus, Mention

# In English chat, about a third of all words are among these.
COMMON = "the i it that one and is to of you this for with yes ok not be would think we but"
# About four characters make a token, so no model need load.
# The limits are those of the describer's prompt and of what each stage writes.
HISTORY, EXPRESSION, DESCRIPTION = 4 * 512, 4 * 24, 4 * 32

# How R, pandas and databases write a missing value.
MISSING = {"NA", "N/A", "nan", "NaN", "<NA>", "None", "NULL", "null"}
MAX_SLIPS = 10
SPACED_MARK = re.compile(r"\]\s+\(([^()|]+?)(?:[)|]|\s[\"“])")


def cautions(corpus: Corpus) -> Iterator[str]:
    if corpus.path:
        slips = list(_slips(corpus))
        yield from slips[:MAX_SLIPS]
        if more := slips[MAX_SLIPS:]:
            yield f"There are {len(more)} more such cautions."
    if lacking := sorted({dialogue.set for dialogue in corpus.dialogues if not dialogue.pictured}):
        yield f"Text scores only, because pictures are missing: {', '.join(lacking)}."
    words = [word for d in corpus.dialogues for m in d.messages for word in re.findall(r"\w+", m.text.lower())]
    if len(words) >= 30 and sum(map(set(COMMON.split()).__contains__, words)) < len(words) / 20:
        yield "The dialogues do not look like English, which is all that the default models know."
    faults = {
        "hold letters outside ASCII, which ROUGE-L drops and the describer may not know": _has_other_letters,
        "have a history that will probably be cut from its start": lambda m: len(m.transcript()) > HISTORY,
        "are longer than the speaker can write": lambda m: len(m.expression) > EXPRESSION,
        "have a description longer than the describer can write": lambda m: len(m.description or "") > DESCRIPTION,
    }
    for fault, has_it in faults.items():
        if found := [mention.id for mention in corpus.targets if has_it(mention)]:
            yield f"{len(found)} of {len(corpus.targets)} targets {fault}. The first is {found[0]}."


def _slips(corpus: Corpus) -> Iterator[str]:
    """Each could be meant, so the table is read as it stands."""
    yield from _in_two_cases("dialogues", (dialogue.id for dialogue in corpus.dialogues))
    yield from _in_two_cases("sets", corpus.sets)
    contexts = {id(m.context): m.context for dialogue in corpus.dialogues for m in dialogue.messages}
    ids = {picture.id for context in contexts.values() for picture in context}
    originals: dict[str, str] = {}
    for dialogue in corpus.dialogues:
        name, texts = f"dialogue {dialogue.id!r}", [message.text for message in dialogue.messages]
        yield from _in_two_cases(f"speakers of {name}", dialogue.letters)
        if len(texts) > 2 and texts[: len(texts) // 2] * 2 == texts:
            yield f"The second half of {name} repeats the first. Was it pasted twice?"
        if len(texts) > 1 and (original := originals.setdefault(dialogue.fingerprint, name)) != name:
            yield f"The messages of {name} are those of {original}. Was it pasted twice?"
        if missing := MISSING & {dialogue.set, *(cell for m in dialogue.messages for cell in (m.round, m.task))}:
            yield f"A set, round or task of {name} is called {min(missing)!r}. If there is none, empty the cell."
        if spaced := [found for text in texts for found in SPACED_MARK.findall(text) if found in ids]:
            yield f"In {name}, a space before ({spaced[0]}) makes it text. If it is a mark, delete the space."
    targets = set(corpus.targets)
    if stray := [m.id for m in corpus.mentions if len(m.referents) == 1 and m not in targets]:
        yield f"{len(stray)} mentions are not targets, as their picture is not in play. The first is {stray[0]}."


def _in_two_cases(kind: str, names: Iterable[str]) -> Iterator[str]:
    first: dict[str, str] = {}
    for name in names:
        if (other := first.setdefault(name.casefold(), name)) != name:
            yield f"{other!r} and {name!r} count as two {kind}. If they are one, spell them alike."


def _has_other_letters(mention: Mention) -> bool:
    return any(letter.isalpha() and not letter.isascii() for letter in mention.expression + (mention.description or ""))
