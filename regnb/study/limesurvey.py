"""A study as LimeSurvey surveys, in its tab-separated structure format."""

import csv
import html
import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from regnb.errors import RegnbError
from regnb.pages.visits import Texts, read_texts
from regnb.records.folder import Folder
from regnb.study.folder import PICTURES, Study, render
from regnb.study.plan import WORDING_PROMPT, WORDINGS, Questionnaire

UPLOADS = "/upload/surveys/{SID}/images/"
MAX_LINES = 1_000_000  # of chat in one survey, whose every question repeats the dialogue so far
PERSON, CONSENT, AGREED = "PID", "consent", "yes"
WORDING_ANSWERS = {f"w{place}": name for place, name in enumerate(WORDINGS, start=1)}
COLUMNS = ["class", "type/scale", "name", "relevance", "text", "help", "language", "mandatory", "other"]
# Further columns become a question's attributes. Newer versions read answer_order, and older ones random_order.
ATTRIBUTES = ["hidden", "hide_tip", "display_columns", "answer_order", "random_order"]
SURVEY = {
    "language": "en",
    "format": "G",  # a page for each group
    "allowprev": "N",  # later pages would give earlier answers away
    "questionindex": "0",
    "showgroupinfo": "X",
    "showqnumcode": "X",
    "showwelcome": "Y",
    "autoredirect": "Y",
    "datestamp": "Y",
    "ipaddr": "N",
    "refurl": "N",
}


def question_code(questionnaire: Questionnaire, step: int) -> str:
    """At most 20 letters and digits. It names the questionnaire, so an export tells which one it answers."""
    return f"{questionnaire.code}n{step + 1}"


def wording_code(questionnaire: Questionnaire, step: int) -> str:
    return f"{questionnaire.code}w{step + 1}"


def answer_code(place: int) -> str:
    return f"p{place + 1}"


def write_surveys(study: Study, pictures_url: str | None = None) -> Path:
    """Write a survey for each questionnaire, and an archive of the pictures, and return their folder."""
    pictures_url = pictures_url or UPLOADS
    if not re.fullmatch(r"(https?:/)?/[!#-~]*", pictures_url):
        raise RegnbError(f"{pictures_url!r} is not the address of a folder, such as https://example.org/pictures/.")
    if long := [q for q in study.plan.questionnaires if sum(step.earlier for step in q.steps) > MAX_LINES]:
        raise RegnbError(
            f"The survey of dialogue {long[0].dialogue!r} would repeat more than the limit of {MAX_LINES} lines of "
            "chat. Split the dialogue, or use `regnb study serve`."
        )
    texts, folder = read_texts(study.folder), study.folder / "limesurvey"
    address = pictures_url.rstrip("/")
    files = {f"{code}.txt": _table(_rows(q, texts, address)) for code, q in study.questionnaires.items()}
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as pictures:
        for name in sorted(study.plan.pictures):
            pictures.write(study.folder / PICTURES / name, f"images/{name}")
    Folder(folder, "limesurvey").write(files | {"pictures.zip": archive.getvalue()})
    return folder


def _rows(questionnaire: Questionnaire, texts: Texts, address: str) -> Iterator[dict[str, str]]:
    settings = texts.settings
    survey = SURVEY | {"sid": str(100_000 + int(questionnaire.code[1:], 16) % 900_000)}
    if settings.completion_code not in settings.way_back(prolific=True):  # or nobody would get to see the code
        survey["autoredirect"] = "N"
    yield from ({"class": "S", "name": name, "text": value} for name, value in survey.items())
    wording = {
        "surveyls_language": "en",
        "surveyls_title": _inert(html.escape(settings.title, quote=False)),
        "surveyls_welcometext": _inert(texts.instructions),
        "surveyls_endtext": f"<p>Thank you. Your completion code is {settings.completion_code}.</p>",
        "surveyls_url": settings.way_back(prolific=True),
    }
    yield from ({"class": "SL", "name": name, "text": text, "language": "en"} for name, text in wording.items())

    # The only answer is yes, so nobody reaches the completion code without agreeing.
    yield _row("G", "1", "Consent")
    yield _row("Q", "S", PERSON, "Participant id") | {"hidden": "1", "mandatory": "N"}
    yield _row("Q", "L", CONSENT, _inert(texts.consent))
    yield _row("A", "0", AGREED, "I agree to take part")
    for number, step in enumerate(questionnaire.steps):
        yield _row("G", str(number + 2), f"Page {number + 1}")
        text = _inert(render("limesurvey.html", lines=questionnaire.lines, step=step))
        order = {} if step.check else {"answer_order": "random", "random_order": "1"}
        yield _row("Q", "L", question_code(questionnaire, number), text) | order | {"display_columns": "3"}
        for place, name in enumerate(step.pictures):
            label = f"{place + 1} " if step.check else ""
            picture = f"<img src='{html.escape(address)}/{name}' alt='A picture' width='160' />"
            yield _row("A", "0", answer_code(place), label + picture)
        if step.wording:
            yield _row("Q", "L", wording_code(questionnaire, number), WORDING_PROMPT)
            yield from (_row("A", "0", code, WORDINGS[name]) for code, name in WORDING_ANSWERS.items())


def _row(kind: str, scale: str, name: str, text: str = "") -> dict[str, str]:
    row = {"class": kind, "type/scale": scale, "name": name, "text": text, "language": "en"}
    question = {"relevance": "1", "mandatory": "Y", "other": "N", "hide_tip": "1"}
    return row | {"G": {"relevance": "1"}, "Q": question, "A": {}}[kind]


def _inert(markup: str) -> str:
    """HTML on one line, in which LimeSurvey and a spreadsheet find nothing to run.

    LimeSurvey evaluates {SAVEDID}, and its HTML filter turns &#123; back into a brace; only a space inside
    the braces keeps them text. PHP's CSV reader takes a backslash as an escape, XML allows no control
    characters, and the importer guesses the encoding of anything but ASCII.
    """
    spaced = re.sub(r"[\s\x00-\x1f]+", " ", markup.replace("{", "{ ").replace("}", " }")).strip()
    return re.sub(r"^[=+\-@]|\\|[^ -~]", lambda found: f"&#{ord(found[0])};", spaced)


def _table(rows: Iterator[dict[str, str]]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS + ATTRIBUTES, delimiter="\t", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode("ascii")
