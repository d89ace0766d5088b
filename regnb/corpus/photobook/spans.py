"""The description within a linked message. The patterns were written from the train and dev parts."""

import re

ADVERB = r"(?:also|still|do|did|just|only|now|again|then|actually|definitely|think\si|don'?t|didn'?t|not)"
HAVE = r"(?:have\sgot|have|ahve|hav|has|had|got|get|see)"
FRAME = r"(?:(?:an?|the|that) )?(?:one|picture|pic|photo|image) (?:of|showing|that'?s|that is)"
LEAD_IN = re.compile(
    rf"""\b(?:
        (?:(?:do|did|d0)\s*)?(?:you|u|ya)\s(?:{ADVERB}\s)*(?:happen\sto\s)?{HAVE}
      | (?:i|i'?ve)\s+(?:{ADVERB}\s)*{HAVE} | ^\W*(?:{ADVERB}\s)*(?:have|got)
      | (?:how|what)\s?a?bout | ^\W*(?:is\sthere|there'?s|there\sis)
      | (?:last|next|first|second|third|final|other)(?:\s(?:one|pic|picture|photo|image|highlight(?:ed)?))*
        (?:\s(?:for\sme|i\shave))?\s?(?:is\b|[:,-])
      | mine\sis | ^\W*it(?:'?s|\sis)
    )(?!\w)""",
    re.IGNORECASE | re.VERBOSE,
)
OPENING = re.compile(
    rf"(?:[\W_]*(?:ye[sap]h?|yup|no|nope|ok|okay|k|and|also|so|hi|hello|hey|lol|oh|well|now|then|next|lastly|finally"
    rf"|alright|cool|great|good|sorry|me too|same|again|{FRAME})\b)*[\W_]*",
    re.IGNORECASE,
)
CLOSING = re.compile(
    r"(?:[\s,.!?;:>/-]+(?:again|as well|too|also|this (?:time|round)|highlighted|lol|here|(?:do )?you|correct"
    r"|though|for me|(?:is|are) back|or no|(?:but )?(?:is )?not highlighted)\b)*[\s,.!?;:>/(-]*$",
    re.IGNORECASE,
)
ANSWERING = re.compile(
    rf"""{ADVERB} | {HAVE} | ye+[sap]*h? | yup | no(?:pe)? | nah | ok(?:ay)? | hi | h..lo | hey | sorry | thanks | lol
      | good | great | cool | ready | common | different | same | other | last | next | time | round | highlighted
      | the | an | that | this | those | it | is | are | was | one | ones | him | her | them | me | my | mine | you
      | we | don | didn | dont | thats | to | too | of | for | on | and | but | so | as | well | here | there | either
      | all | both | none | think | pic | picture | photo | image""",
    re.IGNORECASE | re.VERBOSE,
)


def description_span(text: str) -> tuple[int, int]:
    """Where the description lies: "a red bus" in "yes. Do you have a red bus again?".

    Lead-ins cut the message into pieces, and the longest is the description.
    """
    cuts = [0, *(place for lead_in in LEAD_IN.finditer(text) for place in lead_in.span()), len(text)]
    pieces = [_trimmed(text, start, end) for start, end in zip(cuts[::2], cuts[1::2], strict=True)]
    start, end = max(pieces, key=lambda piece: piece[1] - piece[0])
    return (start, end) if start < end else (0, len(text))


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    opening = OPENING.match(text, start, end)
    start = opening.end() if opening else start
    closing = CLOSING.search(text, start, end)
    return start, closing.start() if closing else end


def describes(text: str) -> bool:
    """Whether a linked message says anything of a picture, as "yes, I have that one" does not."""
    start, end = description_span(text)
    return not all(map(ANSWERING.fullmatch, re.findall(r"[^\W\d_][\w*]+", text[start:end])))
