"""The shorter forms of a name that are still English, and still true if the name was."""

import re
from collections.abc import Iterator
from itertools import combinations

from regnb.corpus.phrases import Token, tag
from regnb.partner.english import DETERMINER, PREPOSITIONS, content, is_noun, phrases, plain

# Such a phrase tells how something looks, so what follows it is still said of the name's head.
ATTRIBUTE = re.compile(r"(?:in|wearing) (?!front)(?!.* and )(?:\S+ ?){1,4}", re.IGNORECASE)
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
# An adjective cannot be dropped from behind one of these: "light blue", "black and white".
BINDING = frozenset({"and", "or", "-", "/", "a", "an", "very", "more", "most", "less", "light", "dark", "bright"})
MAX_PHRASES = 5


def body(name: str) -> str:
    """The name's first sentence, without its determiner."""
    sentences = SENTENCE_END.split(ASIDE.sub("", plain(name)))
    text = COPULA.sub(" ", next((sentence for sentence in sentences if content(sentence)), "")).strip(" ,.")
    for pattern in (DETERMINER, FRAME, DETERMINER):
        if found := pattern.match(text):
            text = text[found.end() :]
    if text.partition(" ")[0].lower() in PREPOSITIONS | {"wearing", "holding"}:
        text = f"one {text}"
    head = phrases(text)[0]
    return PASSING.sub("", head) + text[len(head) :]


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
    if last.tag == "VBN" and is_noun(tokens[-2]):
        return True  # "a car parked"
    return last.word in PREPOSITIONS | {"the", "a", "an", "and", "of", "to", "is", ",", "or", "that", "its", "his"}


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
    simple = tokens and all(token.tag.startswith(("NN", "JJ")) for token in tokens) and is_noun(tokens[-1])
    return found[1] if found and simple else ""
