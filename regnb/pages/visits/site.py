"""The pages before and after the task. An app adds `/sitting-<token>` and whatever that needs.

Every address is relative and at one depth, so an app works under any prefix behind a proxy.
"""

import logging
import re
import secrets
import sqlite3
from pathlib import Path
from typing import Any, Generic
from urllib.parse import urlencode

import jinja2
from flask import Flask, Response, abort, after_this_request, redirect, request, send_from_directory
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from regnb.errors import RegnbError
from regnb.pages import STYLE
from regnb.pages.visits import Texts
from regnb.pages.visits.links import read_link
from regnb.pages.visits.store import AnyVisit, Visit, Visitor, Visits

COOKIE, COOKIE_SECONDS = "regnb-browser", 90 * 24 * 3600
RANDOM = re.compile(r"[0-9a-f]{32}")
SHARED = STYLE.name, "numbers.js"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",  # a sitting's address is its key
    "X-Content-Type-Options": "nosniff",
}
DECLINED = (
    "Nothing was stored. If you came from Prolific, please return your submission there. You can close this page."
)
UNSAVED = "That could not be saved. Your earlier answers are safe. Please go back and try again in a moment."

logger = logging.getLogger("regnb")


class Site(Generic[AnyVisit]):
    """Without `texts` there is no consent, and `/` leads straight to the browser's sitting."""

    def __init__(
        self, store: Visits[AnyVisit], texts: Texts | None, templates: jinja2.Environment, static: Path
    ) -> None:
        self._store, self._texts, self._templates = store, texts, templates
        self.app = app = Flask(__name__, static_folder=None)
        app.config["SEND_FILE_MAX_AGE_DEFAULT"] = 3600
        if texts:
            self._ask_consent(texts)
        else:
            app.get("/")(self._let_in)

        @app.get("/static/<path:filename>")
        def asset(filename: str) -> ResponseReturnValue:
            return send_from_directory(STYLE.parent if filename in SHARED else static, filename)

        @app.errorhandler(HTTPException)
        def refuse(error: HTTPException) -> ResponseReturnValue:
            lost = "There is no such page. Please open the link that you were given again."
            return self._notice(lost if error.code == 404 else str(error.description), error.code or 500)

        @app.errorhandler(RegnbError)
        def explain(error: RegnbError) -> ResponseReturnValue:
            return self._notice(str(error), 400)

        @app.errorhandler(sqlite3.Error)
        def apologise(error: sqlite3.Error) -> ResponseReturnValue:
            logger.error("The database in %s failed: %s.", store.path.parent, error)
            return self._notice(UNSAVED, 503)

        @app.after_request
        def protect(response: Response) -> Response:
            response.headers.update(HEADERS)
            response.headers.setdefault("Cache-Control", "no-store")  # so that Back shows the current page
            return response

    def page(self, template: str, **values: Any) -> str:
        shared = {"title": self._texts.settings.title if self._texts else "regnb", "texts": self._texts}
        return self._templates.get_template(template).render(shared | {"about": _about()} | values)

    def opened(self, token: str) -> AnyVisit:
        """Whoever has a sitting's address may open it, and their browser is known from then on."""
        visit = self._store.progress(token) or abort(404)
        self._store.admit(visit, _keep(_browser()))
        return visit

    def reference(self, visit: Visit) -> str:
        """What the export calls the sitting, for someone who writes to the researcher."""
        return self._store.pseudonyms(visit)["sitting"]

    def _notice(self, text: str, status: int = 200) -> ResponseReturnValue:
        return self.page("notice.html", text=text, about="about" if status == 404 else _about()), status

    def _arrival(self) -> tuple[Visitor, AnyVisit | None]:
        """Who has come, and the last sitting that may be theirs."""
        visitor = read_link(self._store.secret, request.query_string.decode(errors="replace"), _browser())
        return visitor, self._store.latest(visitor)

    def _let_in(self) -> ResponseReturnValue:
        """`after` names a sitting that the visitor has left for a new one."""
        visitor = Visitor(_browser(), platform="local")
        latest = self._store.latest(visitor)
        going_on = latest and latest.sitting > request.args.get("after", 0, type=int)
        token = latest.token if latest and going_on else self._store.start(visitor, patience=0)
        _keep(visitor.browser)
        return redirect(f"sitting-{token}", 303)

    def _ask_consent(self, texts: Texts) -> None:
        app, store, page = self.app, self._store, self.page

        @app.get("/")
        def welcome() -> ResponseReturnValue:
            visitor, earlier = self._arrival()
            if token := store.find(visitor):
                return redirect(f"sitting-{token}", 303)
            done = store.has_seen_all(visitor.person)
            return page("welcome.html", form=secrets.token_hex(16), earlier=earlier, done=done)

        @app.post("/")
        def consent() -> ResponseReturnValue:
            visitor, earlier = self._arrival()
            if request.form.get("consent") != "yes":
                if not earlier:
                    return self._notice(DECLINED)
                return page("declined.html", earlier=earlier, reference=self.reference(earlier))
            patience = 60 * texts.settings.abandoned_after_minutes
            if not (token := store.start(visitor, patience, request.form.get("browser", ""))):
                return redirect(f"./?{request.query_string.decode(errors='replace')}", 303)
            _keep(visitor.browser)
            return redirect(f"sitting-{token}", 303)

        @app.get("/about")
        @app.get("/about-<token>")
        def about(token: str | None = None) -> ResponseReturnValue:
            if token:
                return page("about.html", back=f"sitting-{token}", reference=self.reference(self.opened(token)))
            return page("about.html", back="from" in request.args and f"./?{request.args['from']}", reference="")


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
