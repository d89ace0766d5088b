"""The pages that participants see.

Every address is relative and at one depth, so the app works under any prefix behind a proxy.
"""

import logging
import random
import re
import secrets
import sqlite3
from typing import Any
from urllib.parse import urlencode

from flask import Flask, Response, abort, after_this_request, redirect, request, send_from_directory
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from regnb.errors import RegnbError
from regnb.study.answers import Sitting, pseudonyms
from regnb.study.folder import PICTURES, Study
from regnb.study.links import read_link
from regnb.study.pages import STATIC, render
from regnb.study.plan import WORDINGS
from regnb.study.store import Progress, Store, Visitor
from regnb.study.texts import read_texts

COOKIE, COOKIE_SECONDS = "regnb-browser", 90 * 24 * 3600
RANDOM = re.compile(r"[0-9a-f]{32}")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",  # a sitting's address is its key
    "X-Content-Type-Options": "nosniff",
}
DECLINED = (
    "Nothing was stored. If you came from Prolific, please return your submission there. You can close this page."
)
NO_PICTURE = "A picture is missing, so this page cannot be answered. Your earlier answers are safe. Please tell us."
UNSAVED = "That could not be saved. Your earlier answers are safe. Please go back and try again in a moment."

logger = logging.getLogger("regnb")


def create_app(study: Study, store: Store) -> Flask:
    texts = read_texts(study.folder)
    settings = texts.settings
    app = Flask(__name__, static_folder=STATIC)
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = 3600

    def page(template: str, **values: Any) -> str:
        return render(template, title=settings.title, texts=texts, **{"about": _about()} | values)

    def notice(text: str, status: int = 200) -> ResponseReturnValue:
        return page("notice.html", text=text, about="about" if status == 404 else _about()), status

    def reference(progress: Progress) -> str:
        """What the export calls the sitting, for someone who writes to the researcher."""
        sitting = Sitting(str(progress.sitting), progress.questionnaire.code, progress.person, progress.platform, {})
        return pseudonyms(study, sitting)["sitting"]

    def opened(token: str) -> Progress:
        """Whoever has a sitting's address may open it, and their browser is known from then on."""
        progress = store.progress(token) or abort(404)
        store.admit(progress, _keep(_browser()))
        return progress

    def arrival() -> tuple[Visitor, Progress | None]:
        """Who has come, and the last sitting that may be theirs."""
        visitor = read_link(study.plan.secret, request.query_string.decode(errors="replace"), _browser())
        return visitor, next((earlier for earlier in store.earlier(visitor) if earlier.sitting > visitor.after), None)

    @app.get("/")
    def welcome() -> ResponseReturnValue:
        visitor, earlier = arrival()
        if earlier and not visitor.person:  # in a lab, the next person sits at the same browser
            return page("whose.html", sittings=store.earlier(visitor))
        if token := store.find(visitor):
            return redirect(f"sitting-{token}", 303)
        done = store.has_seen_all(visitor.person)
        return page("welcome.html", form=secrets.token_hex(16), earlier=earlier, done=done)

    @app.post("/")
    def consent() -> ResponseReturnValue:
        visitor, earlier = arrival()
        if request.form.get("consent") != "yes":
            return page("declined.html", earlier=earlier, reference=reference(earlier)) if earlier else notice(DECLINED)
        if not (token := store.start(visitor, 60 * settings.abandoned_after_minutes, request.form.get("browser", ""))):
            return redirect(f"./?{request.query_string.decode(errors='replace')}", 303)
        _keep(visitor.browser)
        return redirect(f"sitting-{token}", 303)

    @app.get("/sitting-<token>")
    def question(token: str) -> ResponseReturnValue:
        progress = opened(token)
        if progress.finished:
            address = settings.way_back(prolific=progress.platform == "prolific")
            return page("finished.html", code=settings.completion_code, address=address, reference=reference(progress))
        questionnaire, number = progress.questionnaire, progress.answered
        step = questionnaire.steps[number]
        order = list(step.pictures)
        if not step.check:  # which names a picture by its place
            random.Random(f"{token}:{number}").shuffle(order)
        place = {"number": number + 1, "total": len(questionnaire.steps), "unread": questionnaire.unread(number)}
        pictures = {name: f"{PICTURES}/{name}" for name in order}
        return page("question.html", lines=questionnaire.lines, step=step, pictures=pictures, **place)

    @app.get("/about")
    @app.get("/about-<token>")
    def about(token: str | None = None) -> ResponseReturnValue:
        if token:
            return page("about.html", back=f"sitting-{token}", reference=reference(opened(token)))
        return page("about.html", back="from" in request.args and f"./?{request.args['from']}", reference="")

    @app.post("/sitting-<token>")
    def answer(token: str) -> ResponseReturnValue:
        progress = store.progress(token) or abort(404)
        # Any other step's form comes from a second click or an old tab.
        if not progress.finished and request.form.get("step") == str(progress.answered + 1):
            step = progress.questionnaire.steps[progress.answered]
            picture, wording = request.form.get("picture", ""), request.form.get("wording")
            if picture not in step.pictures:
                abort(400, "Please go back and choose one of the pictures.")
            if step.wording and wording not in WORDINGS:
                abort(400, "Please go back and say how the words suit the picture that you chose.")
            if not all((study.folder / PICTURES / name).is_file() for name in step.pictures):
                abort(503, NO_PICTURE)
            store.answer(progress, picture, wording if step.wording else None)
        return redirect(f"sitting-{token}", 303)

    @app.get(f"/{PICTURES}/<name>")
    def picture(name: str) -> ResponseReturnValue:
        if name not in study.plan.pictures:
            abort(404)
        return send_from_directory(study.folder.resolve() / PICTURES, name)

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> ResponseReturnValue:
        lost = "There is no such page. Please open the link that you were given again."
        return notice(lost if error.code == 404 else str(error.description), error.code or 500)

    @app.errorhandler(RegnbError)
    def explain(error: RegnbError) -> ResponseReturnValue:
        return notice(str(error), 400)

    @app.errorhandler(sqlite3.Error)
    def apologise(error: sqlite3.Error) -> ResponseReturnValue:
        logger.error("The database in %s failed: %s.", study.folder, error)
        return notice(UNSAVED, 503)

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")  # so that Back shows the current question
        return response

    return app


def _about() -> str:
    """The address of the instructions and contact, with a way back to this page."""
    token = (request.view_args or {}).get("token")
    return f"about-{token}" if token else "about?" + urlencode({"from": request.query_string})


def _browser() -> str:
    # A new browser's cookie takes the random value in the consent form, so that both clicks of a double one agree.
    known = request.cookies.get(COOKIE) or request.form.get("browser", "")
    return known if RANDOM.fullmatch(known) else secrets.token_hex(16)


def _keep(browser: str) -> str:
    @after_this_request
    def set_cookie(response: Response) -> Response:
        response.set_cookie(COOKIE, browser, max_age=COOKIE_SECONDS, httponly=True, samesite="Lax")
        return response

    return browser
