"""The form of an expression: the four categories of Willemsen & Skantze's Appendix C, and what it denies."""

import re

FORMS = ("description", "pronoun", "one-anaphor", "bare proform")
PRONOUNS = {"it", "its", "he", "she", "her", "his", "him"}
PROFORMS = {"that", "this", "that one", "this one"}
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


# Whole phrases, since "the good one" and "hello kitty" describe something.
SMALL_TALK = re.compile(
    r"""\b(?:(?:hi+|hiya|hello+|hey+|howdy|greetings|yo|welcome)(?:\ (?:there|again|partner|friend|everyone|all))?
        | (?:good\ )?(?:morning|afternoon|evening)(?=\ ?[!,])|good\ (?:morning|afternoon|evening|day|luck)
        | how(?:\ are|\ r)\ (?:you|u)(?:\ doing)?(?:\ today)?|how'?s\ it\ going|what'?s\ up|nice\ to\ meet\ you
        | (?:(?:are\ )?you\ |i'?m\ |i\ am\ )?ready|(?:are\ you|is\ anyone|anyone)\ there|here\ we\ go
        | (?:let'?s|shall\ we)\ (?:go|start|begin|play)|next(?:\ one)?
        | thanks?(?:\ you)?|thx|sorry|oops|ok(?:ay)?|alright|yes|yay|lol|ha(?:ha)+|hm+|um+
        | well\ done|(?:good|great|nice)(?:\ (?:job|work))?|cool|awesome|perfect|correct)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def is_small_talk(message: str) -> bool:
    """Whether a message holds nothing but greetings, thanks and the like."""
    return not re.search(r"\w", SMALL_TALK.sub("", message.replace("’", "'")))


def form(expression: str) -> str:
    """One of `FORMS`: "the white curly dog", "it", "the black one" or "that one"."""
    words = re.findall(r"\w+", expression.lower())
    if " ".join(words) in PRONOUNS:
        return "pronoun"
    if " ".join(words) in PROFORMS:
        return "bare proform"
    return "one-anaphor" if "one" in words else "description"


def is_bare(expression: str) -> bool:
    """Whether the expression is a bare pronoun or proform, which says nothing about the picture."""
    return form(expression) in ("pronoun", "bare proform")


def claims(expression: str) -> tuple[str, list[str]]:
    """What it affirms, and each thing that it denies: "the bus," and "the red one" of "the bus, not the red one"."""
    denied = [(found["clause"] or found["phrase"]).strip() for found in DENIAL.finditer(expression)]
    return " ".join(DENIAL.sub("", expression).split()) if denied else expression, [part for part in denied if part]
