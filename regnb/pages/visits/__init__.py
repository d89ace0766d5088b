"""What the study and the live game share: consent, links, pseudonyms, the store of sittings and the server."""

import logging
import re
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from regnb.corpus.files import read_json, read_text, read_yaml
from regnb.errors import RegnbError, needs_extra

SETTINGS, INSTRUCTIONS, CONSENT = "settings.yml", "instructions.md", "consent.md"
PROLIFIC = "https://app.prolific.com/submissions/complete?cc={code}"
UNFILLED = "[FILL IN"

Model = TypeVar("Model", bound=BaseModel)

logger = logging.getLogger("regnb")


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)

    title: str = Field(min_length=1, max_length=150)
    completion_code: str = Field(pattern=r"^[A-Za-z0-9_-]+$")
    completion_url: str = Field("", pattern=r"^(https?://\S+)?$")
    abandoned_after_minutes: float = Field(20, gt=0)

    def way_back(self, prolific: bool) -> str:
        """Where a participant goes at the end; empty for nowhere."""
        address = (self.completion_url or (PROLIFIC if prolific else "")).replace("{code}", self.completion_code)
        return quote(address, safe="%/:?#[]@!$&()*+,;=")


@dataclass(frozen=True)
class Texts:
    settings: Settings
    instructions: str
    """HTML, like `consent`."""
    consent: str

    @property
    def contact(self) -> str:
        """The paragraphs of the consent that hold an e-mail address, or all of it if none does."""
        paragraphs = re.findall(r"(?s)<(?:p|li)>(?!\s*<p>)(.*?)(?:</p>|</li>|<[ou]l)", self.consent)
        return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs if "@" in paragraph) or self.consent


def read_versioned(path: Path, model: type[Model], version: int, **more: Any) -> Model:
    """An app's plan, in any format up to `version`."""
    try:
        stored = read_json(path)
        if stored["version"] > version:
            raise RegnbError(f"{path} has format version {stored['version']}. Upgrade regnb to read it.")
        return model.model_validate(stored | more)
    except (KeyError, TypeError, ValidationError) as error:
        raise RegnbError(f"{path} is damaged. Restore it from a copy.") from error


def default_texts(defaults: Path) -> dict[str, str]:
    """An app's drafts, with a new completion code."""
    texts = {name: read_text(defaults / name) for name in (SETTINGS, INSTRUCTIONS, CONSENT)}
    return texts | {SETTINGS: texts[SETTINGS].replace("RANDOM", f"C{secrets.token_hex(4).upper()}")}


def read_texts(folder: Path) -> Texts:
    with needs_extra("study"):
        from markdown_it import MarkdownIt

    instructions, consent = (read_text(folder / name) for name in (INSTRUCTIONS, CONSENT))
    if UNFILLED in consent:
        logger.warning("%s still has blanks to fill in.", folder / CONSENT)
    markdown = MarkdownIt("commonmark", {"html": False})
    return Texts(_read_settings(folder / SETTINGS), markdown.render(instructions), markdown.render(consent))


def _read_settings(path: Path) -> Settings:
    try:
        return Settings.model_validate(read_yaml(path))
    except ValidationError as error:
        problems = [f"{path}: {'.'.join(map(str, e['loc'])) or 'the file'}: {e['msg']}." for e in error.errors()]
        raise RegnbError("\n".join(problems)) from error
