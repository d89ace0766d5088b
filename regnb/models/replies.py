"""Reading the reply of a chat service."""

import json
import re

from regnb.errors import RegnbError

# Some templates open the block in the prompt, so that the reply holds only its end.
THOUGHT = re.compile(r"\A.*</think(ing)?>|<think(ing)?>.*\Z", re.DOTALL)


def answer_of(body: str) -> str | None:
    """What the model wrote after any thinking, or None if the token limit cut it short."""
    try:
        choices = json.loads(body)["choices"]
        if not choices or choices[0].get("finish_reason") == "content_filter":
            return ""
        if choices[0].get("finish_reason") == "length":
            return None
        content = choices[0]["message"].get("content") or ""
        if not isinstance(content, str):
            content = "".join(part["text"] for part in content if part.get("type", "text") in ("text", "output_text"))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise RegnbError(f"its reply is not a chat completion: {' '.join(body.split())}") from None
    return THOUGHT.sub("", content).strip()


def first_line(answer: str) -> str:
    return answer.partition("\n")[0].strip()
