"""Where a corpus will bend the scores of our English models. Lengths are estimates, so that no model need load."""

import re
from collections.abc import Iterator

from regnb.corpus.model import Corpus, Mention

# In English chat, about a third of all words are among these.
COMMON = "the i it that one and is to of you this for with yes ok not be would think we but"
# About four characters make a token. The limits are those of the describer's prompt and of what each stage writes.
HISTORY, EXPRESSION, DESCRIPTION = 4 * 512, 4 * 24, 4 * 32


def cautions(corpus: Corpus) -> Iterator[str]:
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


def _has_other_letters(mention: Mention) -> bool:
    return any(letter.isalpha() and not letter.isascii() for letter in mention.expression + (mention.description or ""))
