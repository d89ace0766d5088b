"""The phrases of a message that may name blocks, and the part that each plays in the instruction.

A phrase's part is read from the words around it, never from its determiner, head or modifiers.
"""

import re
from dataclasses import dataclass

from regnb.corpus.phrases import Token, chunks, tag
from regnb.situated.frames import COLOURS

BLOCK = re.compile(r"block|brick|cube|piece|temp|placeholder|one")
STAND_IN = re.compile(rf"it|that|this|another|{COLOURS}")
SET = re.compile(
    rf"(block|brick|cube|piece|one|{COLOURS})s|them|those|these|(row|column|line|stack|tower|pillar|layer|wall)s?"
)
SEVERAL = re.compile(r"each|every|either|both|any|all")
BEFORE = {
    "removed": r"remove|delete|break|destroy|erase|replace|rid of|(punch|knock|take) (out|off|away)|punch",
    "moved": r"move|shift|slide",
    "above": r"on ?top( of)?|on the top of|atop|above",
    "below": r"below|under|underneath|beneath|on the (bottom|underside) of",
    "beside": r"behind|beside|(next|adjacent) to|(left|right|(in)?front|back|(back)?sides?|face) of",
    "touching": r"on|onto|from|off( of)?|touching|(attached|connected) to|against",
}
PARTS = {part: re.compile(rf"\b({words})\s+$") for part, words in BEFORE.items()}
CORRECTED = re.compile(r"\s+((should|needs to|has to|is supposed to) (be|go|touch|move)|goes)\b")
CLAUSE = re.compile(
    r"\s+(that|thats|which|(you|u|we)('ve| have| had)? (just|last|\w+ed|put|did|made|built)|close(st|r)|near(est)?"
    r"|f[au]rthest|\w+ing)\b"
)
PLACE = re.compile(r"\s+(in|on|at|of|from|to|under|underneath|below|beneath|above|behind|between|next|with|directly)\b")
STOP = re.compile(r"\s*([,.;:!?()]|\b(and|then|so|but|put(?= \w+ )|place|add|build|should|needs)\b|$)")


@dataclass(frozen=True)
class Slot:
    start: int
    end: int
    part: str
    """A key of `BEFORE`, "corrected" for the subject of "should be", or empty."""
    kind: str


def slots(text: str) -> list[Slot]:
    tokens, found = tag(text), []
    for chunk in chunks(tokens):
        words = _to_the_head([tokens[n] for n in chunk])
        start, end = words[0].start, words[-1].end
        part = next((part for part, before in PARTS.items() if before.search(text[:start].lower())), "")
        if not part and CORRECTED.match(text[end:].lower()):
            part = "corrected"
        if kind := _kind(words, text[end:]):
            found.append(Slot(start, end + _modifier(words, text[end:].lower(), part), part, kind))
    return found


def _to_the_head(words: list[Token]) -> list[Token]:
    """Chat has few commas, so a chunk can run on: "the red block one over"."""
    heads = [n for n, token in enumerate(words) if BLOCK.fullmatch(token.word) and token.tag != "CD"]
    runs_on = heads and words[-1].word in ("one", "sorry", "please", "towards")
    return words[: heads[0] + 1] if runs_on else words


def _kind(words: list[Token], rest: str) -> str:
    """Empty if the phrase names something else, such as the ground or a side."""
    last = words[-1].word
    if last in ("the", "a", "an"):
        return "" if rest.strip() else "abandoned"
    counted = any(token.tag == "CD" and token.word not in ("one", "1") for token in words)
    names_blocks = BLOCK.fullmatch(last) or STAND_IN.fullmatch(last)
    several = names_blocks and (counted or SEVERAL.fullmatch(words[0].word))
    if SET.fullmatch(last) or several or (words[-1].tag == "CD" and words[0].word in ("those", "these")):
        return "set"
    return "single" if names_blocks else ""


def _modifier(words: list[Token], rest: str, part: str) -> int:
    """How many characters after the head still belong to the phrase."""
    if words[-1].tag == "PRP":
        return 0
    # In "move the block to the left" and "behind that one on the ground", the place belongs to the verb.
    place = PLACE.match(rest) if words[0].word == "the" else None
    opening = CLAUSE.match(rest) or (None if place and part == "moved" and place[1] == "to" else place)
    stop = STOP.search(rest, opening.end()) if opening else None
    return stop.start() if stop else 0
