"""The form of an expression, in the four categories of Willemsen & Skantze's Appendix C."""

import re

FORMS = ("description", "pronoun", "one-anaphor", "bare proform")
PRONOUNS = {"it", "its", "he", "she", "her", "his", "him"}
PROFORMS = {"that", "this", "that one", "this one"}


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
