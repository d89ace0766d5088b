"""Mentions marked in a message: `[the husky](dog3)`, `[both](dog3|dog4)`, `[it](dog3 "the husky")`."""

import re
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from regnb.errors import RegnbError

# Markdown's own names for what would be read as part of a mark. Chat has backslashes and `&amp;`, but none of these.
ESCAPES = {"[": "&lbrack;", "]": "&rbrack;", "(": "&lpar;", ")": "&rpar;", "|": "&vert;", "&": "&AMP;"}
ESCAPES |= {'"': "&QUOT;", "“": "&OpenCurlyDoubleQuote;"}
MEANINGS = {escape: character for character, escape in ESCAPES.items()}
ESCAPE = "|".join(MEANINGS)
TOKEN = re.compile(f"{ESCAPE}|.", re.DOTALL)
ADDRESS = re.compile(r"(?:<?[a-zA-Z][\w+.-]{0,30}://|www\.|mailto:|tel:|\.{0,2}/)[^)|\"“]{0,255}")
"""Where an ordinary link leads."""
# Spreadsheets curl quotation marks as people type.
OPENS, CLOSES = re.compile(r'\s["“]'), re.compile(r'["”]\s*+\)')
# What is left of a mark that lacks a bracket, or has the wrong kind. Chat has stray brackets too, so an id must follow.
_ID = r"\s*+([^][(){}|\"“]{1,100}?)(?:\s*+[])}|）]|\s[\"“]|$)"
BROKEN = [re.compile(before + _ID) for before in (r"\[[^][]{0,200}\(", r"\][(\[{（]?", r"[)}][(\[]")]
UNOPENED = re.compile(rf"\w\]\((?!{ADDRESS.pattern})[^()]+\)")


class Mark(NamedTuple):
    start: int
    end: int
    ids: tuple[str, ...]
    description: str | None = None


def read_marks(marked: str, known: Container[str] = ()) -> tuple[str, list[Mark]]:
    """The message without its marks, and where each mention lies in it. Marks may nest, and an ordinary link is text.

    The `known` picture ids tell a broken mark from text.
    """
    tokens: list[str] = []  # one for each character that may be text
    opened: list[int] = []
    links = []
    place, last_quote = 0, max((found.start() for found in CLOSES.finditer(marked)), default=-1)
    while token := TOKEN.match(marked, place):
        place = token.end()
        if token[0] == "[":
            opened.append(len(tokens))
        elif token[0] == "]" and opened:
            start, address = opened.pop(), ADDRESS.match(marked, place + 1)
            if marked.startswith("(", place) and (not address or address[0].strip() in known):
                ids, description, place = _read_link(marked, place + 1, last_quote)
                tokens[start] = ""
                links.append((start, len(tokens), ids, description))
                continue
        tokens.append(token[0])

    typed = "".join(tokens)
    if broken := UNOPENED.search(typed) or next((found for found in _suspects(typed) if found[1] in known), None):
        shown = typed[max(0, broken.end() - 40) : broken.end()]
        raise RegnbError(f"the mark ending {shown!r} lacks a bracket; write it as [words](id)")
    if stray := [start for start in opened if links and start < links[-1][0] and not _is_a_frown(tokens, start)]:
        shown = "".join(tokens[stray[0] : stray[0] + 40])
        raise RegnbError(f"the bracket at {shown!r} is never closed; close it, delete it or write it as &lbrack;")
    places = [0, *accumulate(map(bool, tokens))]
    marks = [Mark(places[start], places[end], ids, description) for start, end, ids, description in sorted(links)]
    return "".join(MEANINGS.get(token, token) for token in tokens), marks


def write_marks(text: str, marks: Iterable[Mark], known: Container[str] | None = None) -> str:
    """What `read_marks` reads as this text and these marks, which may nest but not cross.

    The text's own brackets are escaped only in a message where one could be misread. Given the `known` picture ids,
    that is rarer.
    """
    ordered = sorted(marks, key=lambda mark: (mark[0], mark[1] > mark[0], -mark[1]))
    plain = _joined(_escaped(text, ""), ordered)
    if known is None:
        known = {found[1] for found in _suspects(text) if not ADDRESS.match(found[1])}
    with suppress(RegnbError):
        if read_marks(plain, known) == (text, ordered):
            return plain
    return _joined(_escaped(text, r"|[][]|(?<=[)}])\("), ordered)


def write_id(name: str) -> str:
    """A picture's id as it stands in a mark or in `context`."""
    paired = re.fullmatch(r"(?:[^()]|\([^()]*+\))*+", name)
    return "".join(_escaped(name, r'|\||(?<=\s)["“]' + ("" if paired else "|[()]")))


def unescaped(typed: str) -> str:
    return re.sub(ESCAPE, lambda found: MEANINGS[found[0]], typed) if "&" in typed else typed


def _escaped(text: str, also: str) -> list[str]:
    """A token for each character. `also` adds alternatives to the pattern of what is escaped."""
    tokens = list(text)
    for found in re.finditer(f"(?={ESCAPE})&{also}", text):
        tokens[found.start()] = ESCAPES[found[0]]
    return tokens


def _joined(tokens: list[str], marks: list[Mark]) -> str:
    before = [list[str]() for _ in range(len(tokens) + 1)]
    unclosed: list[tuple[int, str]] = []
    for start, end, ids, description in marks:
        while unclosed and unclosed[-1][0] <= start:
            before[unclosed[-1][0]].append(unclosed.pop()[1])
        if not 0 <= start <= end <= (unclosed[-1][0] if unclosed else len(tokens)):
            raise RegnbError(f"The mention from {start} to {end} crosses another, or leaves its message.")
        link = "|".join(map(write_id, ids))
        link = f" {link}" if ADDRESS.match(link) else link  # after a space, an id such as www.dog is no address
        link += ' "{}"'.format("".join(_escaped(description, r'|\](?=\()|(?<=["”\s])\)'))) if description else ""
        before[start].append("[")
        unclosed.append((end, f"]({link})"))
    for end, closing in reversed(unclosed):
        before[end].append(closing)
    return "".join("".join(brackets) + token for brackets, token in zip(before, [*tokens, ""], strict=True))


def _is_a_frown(tokens: list[str], place: int) -> bool:
    return "".join(tokens[max(0, place - 2) : place]).endswith((":", ":-", "="))


def _suspects(text: str) -> Iterator[re.Match[str]]:
    """What would be a broken mark, if its first group were a picture's id."""
    found = (match for pattern in BROKEN for match in pattern.finditer(text))
    # "[sic] 3" and ":] 3" are chat: without an opening bracket, only a closing one makes the id part of a mark.
    return (match for match in found if match[0][-1] == ")" or set(match[0]) & set("([{（"))


def _read_link(marked: str, start: int, last_quote: int) -> tuple[tuple[str, ...], str | None, int]:
    """Read from just inside a mark's `(` to the `)` that closes it, and say where the text goes on."""
    depth = 0
    for place in range(start, len(marked)):
        quoted = depth == 0 and place + 2 <= last_quote and OPENS.match(marked, place)
        closed = CLOSES.search(marked, place + 2) if quoted else None
        if closed or (depth == 0 and marked[place] == ")"):
            ids = tuple(dict.fromkeys(unescaped(name.strip()) for name in marked[start:place].split("|")))
            description = marked[place + 2 : closed.start()] if closed else ""
            if "](" in description:
                raise RegnbError(f"the mark at {marked[max(0, start - 20) : start + 20]!r} leaves its description open")
            if not all(ids):
                raise RegnbError(f"the mark ending {marked[max(0, start - 20) : place + 1]!r} lacks a picture id")
            return ids, unescaped(description.strip()) or None, closed.end() if closed else place + 1
        depth += {"(": 1, ")": -1}.get(marked[place], 0)
    raise RegnbError(f"the mark at {marked[max(0, start - 20) : start + 20]!r} has no closing parenthesis")
