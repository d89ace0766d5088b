"""The shorter forms of a name that are still English, and still true if the name was."""

import re
from collections.abc import Iterator
from itertools import combinations

from regnb.corpus.phrases import Token, tag
from regnb.partner.words import content, spelt_out

PREPOSITIONS = frozenset(
    """with without in on at near by next behind under beside outside inside down over along across through against
    from around above below between into onto atop while during beneath underneath towards""".split()  # noqa: SIM905
)
RELATIVES = frozenset({"that", "which", "who", "whose", "where", "but"})
# Such a phrase tells how something looks, so what follows it is still said of the name's head.
ATTRIBUTE = re.compile(r"(?:in|wearing) (?!front)(?!.* and )(?:\S+ ?){1,4}", re.IGNORECASE)
DETERMINER = re.compile(r"(?:the|an?|that|this|these|those|your|my|another|some) ", re.IGNORECASE)
# "The other red one" was right once. It is no part of the picture's name.
PASSING = re.compile(
    r"\b(?:other|last|first|second|third|fourth|fifth|final|next|previous|same|remaining|only)\b(?! to\b) ?", re.I
)
FRAME = re.compile(
    r"^(?:(?:close[- ]up )?(?:one|picture|pic|photo|image|view|close[- ]up) of "
    r"|(?:picture|pic|photo|image) with |one with (?=(?:an?|the|\d+)(?: \S+){4})|.{,12}\bit['’]?s (?:of )?(?=an? ))",
    re.IGNORECASE,
)
ASIDE = re.compile(
    r"""["“”]| ?\(.*?(?:\)|$)|,? (?:again|this time|as well|(?:that |which )?(?:i|you|we))\b.*""", re.IGNORECASE
)
COPULA = re.compile(
    r" (?:(?:that|which|who) )?(?:is|are|sits|stands|(?:appears|seems) to be) (?=\w+(?:ing|ed)\b|in |on )",
    re.IGNORECASE,
)
SENTENCE_END = re.compile(
    r"[?!;]|\.(?:\s|\.|$)| - |, (?:which|whose|(?:s?he|they|one|the(?: \w+){1,2}) (?:is|are|has|have))\b"
)
# "With a boy on the back" says where the boy is, so it is one phrase.
WHERE = re.compile(r"\w+(?: to)? (?:it|him|them|(?:his|her|its|their)\b|the (?:back|front|side|top|background))\b")
# An adjective cannot be dropped from behind one of these: "light blue", "black and white".
BINDING = frozenset({"and", "or", "-", "/", "a", "an", "very", "more", "most", "less", "light", "dark", "bright"})
MAX_PHRASES = 5


def body(name: str) -> str:
    """The name's first sentence, without its determiner."""
    sentences = SENTENCE_END.split(ASIDE.sub("", spelt_out(name)))
    text = COPULA.sub(" ", next((sentence for sentence in sentences if content(sentence)), "")).strip(" ,.")
    for pattern in (DETERMINER, FRAME, DETERMINER):
        if found := pattern.match(text):
            text = text[found.end() :]
    if text.partition(" ")[0].lower() in PREPOSITIONS | {"wearing", "holding"}:
        text = f"one {text}"
    head = phrases(text)[0]
    return PASSING.sub("", head) + text[len(head) :]


def phrases(text: str) -> list[str]:
    """Cut before each modifier: "man", "in a red cap", "sitting on a bench"."""
    tokens, cuts, whole = tag(text), [0], False
    for place in range(1, len(tokens)):
        if tokens[place - 1].tag in ("JJ", "DT") and tokens[place].tag in ("VB", "VBP", "VBZ"):  # "white sails"
            tokens[place] = tokens[place]._replace(tag="NN")
    for before, token, after in zip(tokens, tokens[1:], [*tokens[2:], None], strict=False):
        whole = whole or _noun(before) or (len(cuts) > 1 and before.tag == "JJ" and before.word != "next")
        placed = text.startswith("with ", cuts[-1]) and token.word in PREPOSITIONS and WHERE.match(text, token.start)
        if whole and not placed and _opens(before, token, after):
            cuts.append(token.start)
            whole = False
    return [text[start:end].strip() for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def shorter_forms(name: str) -> Iterator[str]:
    """Without determiners, and starting with the name itself."""
    head, *modifiers = phrases(body(name))
    yield _joined(head, *modifiers)
    modifiers = modifiers[:MAX_PHRASES]
    for size in range(len(modifiers) + 1):
        for kept in combinations(range(len(modifiers)), size):
            if all(_attaches(modifiers, kept, place) for place in kept):
                form = _joined(head, *(modifiers[place] for place in kept))
                yield from (text for text in (form, _plainer(form)) if content(text))
    for modifier in modifiers:
        if thing := _thing(modifier):
            yield f"one with the {thing}"
            yield thing


def _joined(*parts: str) -> str:
    """Words that a sentence's end has left dangling are dropped."""
    text = " ".join(parts).replace(" ,", ",")
    tokens = tag(text)
    while len(tokens) > 1 and _dangles(tokens):
        tokens.pop()
    return text[: tokens[-1].end] if tokens else ""


def _dangles(tokens: list[Token]) -> bool:
    last = tokens[-1]
    if last.word in ("on", "in", "down", "over", "around", "outside", "inside", "behind"):
        return False  # "with a helmet on"
    if last.tag == "VBN" and _noun(tokens[-2]):
        return True  # "a car parked"
    return last.word in PREPOSITIONS | {"the", "a", "an", "and", "of", "to", "is", ",", "or", "that", "its", "his"}


def _noun(token: Token) -> bool:
    return token.tag.startswith(("NN", "ONE", "PRP")) and token.tag != "PRP$" and token.word not in ("front", "top")


def _opens(before: Token, token: Token, after: Token | None) -> bool:
    if before.word in PREPOSITIONS | RELATIVES | {",", "and", "of", "is", "are", "-", "/"} or before.tag == "DT":
        return False
    if token.word in PREPOSITIONS:
        return after is not None and after.word not in (",", "and", "-") and before.tag not in ("VBG", "VBN")
    if token.word == ",":
        return _noun(before) or (after is not None and after.word in PREPOSITIONS | RELATIVES)
    acts = token.tag in ("VBG", "VBN") or (token.word.endswith("ing") and after is not None and after.tag == "DT")
    return token.word in RELATIVES or (
        acts and _noun(before) and not (after and after.tag.startswith("NN") and token.tag == "VBN")
    )


def _attaches(modifiers: list[str], kept: tuple[int, ...], place: int) -> bool:
    """Whether a modifier still says the same once those before it that are not `kept` have gone."""
    gone = [modifiers[n] for n in range(place) if n not in kept]
    return place - 1 in kept or all(ATTRIBUTE.fullmatch(phrase) for phrase in gone)


def _plainer(form: str) -> str:
    """With only the last of each run of adjectives: "the grey one" for "the small light grey one"."""
    tokens = tag(form)
    for before, token, after in reversed(list(zip([None, *tokens], tokens, tokens[1:-1], strict=False))):
        joined = before is not None and before.word in BINDING
        if token.tag == after.tag == "JJ" and after.word not in ("top", "front", "back") and not joined:
            form = form[: token.start] + form[after.start :]
    return form


def _thing(modifier: str) -> str:
    """What a modifier brings in, if it is specific enough to stand for the picture: "green motorcycle"."""
    found = re.fullmatch(
        r"(?:with|on|riding|holding|in front of|\w+ing (?:on|in front of)) (?:an?|the) (\w+(?: \w+){1,3})", modifier
    )
    tokens = tag(found[1]) if found else []
    plain = tokens and all(token.tag.startswith(("NN", "JJ")) for token in tokens) and _noun(tokens[-1])
    return found[1] if found and plain else ""
