"""All the English that the following judge knows. It is frozen with the judge, so nothing else may share it."""

import re

STEM = 5  # letters, so that "smiling" meets "smile"
FUNCTION_WORDS = {"the", "a", "an", "one", "that", "this", "it", "with", "of", "and", "in", "on", "is", "to", "at", "s"}
BARE = {"it", "its", "he", "she", "her", "his", "him", "that", "this", "that one", "this one"}
# "Not" reaches to the end of its clause, and "no" or "without" to the end of its noun phrase.
DENIAL = re.compile(
    r"""(?:\b(?:not|neither|nor|nobody|no\ ?one|nothing(?!\ but)|except|rather\ than|instead\ of|other\ than)\b
          | \w*n['’]t\b|\b(?:is|does)nt\b)
        (?!\s*(?:sure|know|think|tell|really|quite|very|much|only)\b)
        (?P<clause>(?:(?!\s(?:but|nor)\b)[^,.;!?()])+)
      | \b(?:no(?!\s+(?:the|an?|that|this|it|its|i|not|no|wait|sorry|my)\b)|without|w/o)\s+
        (?P<phrase>[\w*'’-]+(?:\s+(?!(?:and|but|with|in|on|at|by|near|is|has|\w+ing)\b)[\w*'’-]+)*)""",
    re.IGNORECASE | re.VERBOSE,
)


def is_bare(expression: str) -> bool:
    return " ".join(re.findall(r"\w+", expression.lower())) in BARE


def claims(expression: str) -> tuple[str, list[str]]:
    """What it affirms, and each thing that it denies: "the bus," and "the red one" of "the bus, not the red one"."""
    denied = [(found["clause"] or found["phrase"]).strip() for found in DENIAL.finditer(expression)]
    return " ".join(DENIAL.sub("", expression).split()) if denied else expression, [part for part in denied if part]


def stems_of(text: str) -> set[str]:
    return {word.removesuffix("s")[:STEM] for word in re.findall(r"\w+", text.lower()) if word not in FUNCTION_WORDS}


def signed_stems(text: str) -> set[str]:
    """A denied word matches only where it was denied before: "no hat" is a name, but not one of the man in a hat."""
    affirmed, denied = claims(text)
    return stems_of(affirmed) | {f"not {stem}" for part in denied for stem in stems_of(part)}
