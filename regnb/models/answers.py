"""What a chat model meant by its answer. The speaker, the describer, the judge and the player all read it here."""

import re

ANSWER_FORM = 'End your reply with the line "Answer: N", where N is its number from 1 to {count}, or "Answer: none".'

ASKED_FOR = r"(expression|description|phrase|continuation|answer|reply|response|message|clue|question)"
PREAMBLE = re.compile(
    rf"""\A
    ((sure(\ thing)?|certainly|of\ course|absolutely|okay)(!\s*|[.,]\s+)(.*\n\s*(?=.*:\**\s*\n))?)?
    ( .*:\**[ \r]*(\n|\Z)  # a line that leads up to the next
    | \**(here(\ is|['’]s)\ [^:\n]*{ASKED_FOR}[^:\n]*|(the\ )?(referring\ |noun\ )?{ASKED_FOR}(\ is)?)\**:(\*+\s)?
    )?
    \s*(```\w*\n)?""",
    re.IGNORECASE | re.VERBOSE,
)
# A number that counts the pictures names none of them.
NUMBER = re.compile(r"\b[0-9]{1,6}\b(?! (?:pictures|images|photo))")
ALONE = re.compile(r"\W*(?:(?:picture|image|photo|number)\W*)*([0-9]{1,6})\W*")
REFUSAL = re.compile(
    r"\b(?:none|neither|unclear|unsure|unable|no (?:picture|image|photo|match)|can(?:not|.t))\b|^no\W*$"
)
DENIAL = re.compile(r"\b(?:not|no|nor|never|except|than|rules? out|ruled out)\b|n['’]t\b")
LABEL = r"\banswer(?::| is\b:?)"
NO_ANSWER = re.compile(rf"[*_`]*(?:(?:final|my|the) )?{LABEL}\W*none\W*$", re.IGNORECASE)
# Beside a question, "picture 2 has a door" is thinking aloud, and "I pick 2" is a decision.
DECISION = re.compile(r"(?:^|\b(?:pick|choose|select|go with|it is|it.s|must be) )\W*(?:picture |image |number )?[0-9]")


def first_line(answer: str) -> str:
    """After any preamble, such as "Sure! Here is the expression:"."""
    return PREAMBLE.sub("", answer).partition("\n")[0].strip()


def words_of(answer: str) -> str:
    """Chat models put a short answer in quotation marks or in bold, and end it with a full stop."""
    words = " ".join(first_line(answer).split()).removesuffix(".")
    inner = words.strip('"“”*`')
    return words if set(inner) & set('"“”*`') else inner.removesuffix(".").strip()


def question_of(answer: str, count: int) -> str:
    """What a matcher asks, or nothing if it has picked or does not ask."""
    labelled, sentences = _conclusion(answer)
    decided = labelled or any(DECISION.search(sentence) for sentence in sentences if not _asks(sentence))
    if "?" not in answer or (decided and picked_number(answer, count)):
        return ""
    return " ".join(NO_ANSWER.sub("", PREAMBLE.sub("", answer)).split()).strip('"“”*` ')


def picked_number(answer: str, count: int) -> int | None:
    """The picture, from 1 to `count`, that a reply to `ANSWER_FORM` picks. None for a denial or an unclear reply."""
    _, sentences = _conclusion(answer)
    sentences = [sentence for sentence in sentences if not _asks(sentence)] or sentences
    if not sentences or REFUSAL.search(sentences[-1]):
        return None
    # In "picture 3, not picture 2", only the first clause names one.
    named = [
        clause
        for sentence in sentences
        for clause in re.split(r",(?= (?:not|but|so|as|since|because|the|which)\b)|[(—]", sentence)
        if NUMBER.search(clause)
    ]
    affirmed = [clause for clause in named if not DENIAL.search(clause)]
    last = [clause for clause in affirmed if clause in sentences[-1] and re.search(r"[0-9]\W*$", clause)]
    for clauses in (affirmed, list(filter(ALONE.fullmatch, sentences)) or last):
        if len(numbers := {int(number) for clause in clauses for number in NUMBER.findall(clause)}) == 1:
            return number if 1 <= (number := numbers.pop()) <= count else None
    return None


def _conclusion(answer: str) -> tuple[bool, list[str]]:
    """Whether the reply has a label such as "Answer:", and the sentence after the last one, or else all sentences."""
    *reasons, conclusion = re.split(LABEL, re.sub(r"[*_`]", "", answer.lower()))
    sentences = [sentence for sentence in re.split(r"(?<=[.!?;])\s|\n", conclusion) if re.search(r"\w", sentence)]
    return bool(reasons), sentences[:1] if reasons else sentences


def _asks(sentence: str) -> bool:
    return "?" in sentence
