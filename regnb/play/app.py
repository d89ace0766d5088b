"""The game as a web app. The page asks `/game-<token>` how things stand, and posts its moves there."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import lru_cache
from itertools import count
from pathlib import Path

from flask import Flask, abort, redirect, request
from flask.typing import ResponseReturnValue

from regnb.errors import RegnbError
from regnb.games.game import Board
from regnb.pages import jpeg, templates_of
from regnb.pages.visits import Texts, read_texts
from regnb.pages.visits.server import listen, only_server
from regnb.pages.visits.site import Site
from regnb.play import Plan, views
from regnb.play.live import MAX_CHARACTERS, LiveGame
from regnb.play.lobby import Hosting, Lobby
from regnb.play.store import RATINGS, Sitting, Store

PIXELS = 1024
SCALE = "1", "2", "3", "4", "5"
STATIC, TEMPLATES = Path(__file__).parent / "static", templates_of("play", "pages.visits")

logger = logging.getLogger("regnb")


def serve(plan: Plan, given: Sequence[Board], hosting: Hosting, host: str, port: int, address: str | None) -> None:
    """Serve until interrupted. The pages come at once, while this thread sees to the pictures and the models."""
    if texts := read_texts(plan.folder) if plan.rules.participants else None:
        hosting = replace(hosting, patience=60 * texts.settings.abandoned_after_minutes)
    with only_server(plan.folder), closing(Store(plan)) as store, suppress(KeyboardInterrupt):
        lobby = Lobby(store, hosting)
        threading.Thread(target=listen(create_app(store, lobby, texts), host, port, address), daemon=True).start()
        logger.info("The games are kept in %s.", plan.folder)
        lobby.open(given)
        while lobby.look():
            pass
        logger.info("Ready: no picture is waiting to be looked at.")
        for tick in count(1):
            time.sleep(0 if lobby.look() else 0.2)
            if tick % 100 == 0:
                lobby.probe()


def create_app(store: Store, lobby: Lobby, texts: Texts | None) -> Flask:
    site, rules = Site(store, texts, TEMPLATES, STATIC), store.plan.rules
    app, shrunk = site.app, lru_cache(maxsize=256)(jpeg)

    def state(visit: Sitting) -> views.View:
        live = lobby.enter(visit.sitting)
        if isinstance(live, LiveGame):
            return views.playing(lobby, live, visit, rules.boards)
        return views.waiting(lobby, live)

    @app.get("/sitting-<token>")
    def sitting(token: str) -> ResponseReturnValue:
        visit = site.opened(token)
        if not visit.played:
            return site.page("game.html", visit=visit, limit=MAX_CHARACTERS)
        if visit.finished and texts:
            return site.page("finished.html", visit=visit, reference=site.reference(visit))
        lobby.opened.wait(60)  # for the imports
        return site.page("end.html", visit=visit, ratings=RATINGS, scale=SCALE, **views.results(store, visit))

    @app.post("/sitting-<token>")
    def rate(token: str) -> ResponseReturnValue:
        visit = store.progress(token) or abort(404)
        if visit.played and not visit.finished:
            if not all(request.form.get(question) in SCALE for question in RATINGS):
                abort(400, "Please go back and answer all three questions.")
            store.rate(visit.sitting, {question: int(request.form[question]) for question in RATINGS})
        return redirect(f"sitting-{token}", 303)

    @app.get("/game-<token>")
    def watch(token: str) -> ResponseReturnValue:
        return state(store.progress(token) or abort(404))

    @app.post("/game-<token>")
    def move(token: str) -> ResponseReturnValue:
        visit = store.progress(token) or abort(404)
        step, kind, value = (request.form.get(name, "") for name in ("step", "do", "value"))
        try:
            if not isinstance(live := lobby.enter(visit.sitting), LiveGame):
                raise RegnbError("The game has not begun.")
            if kind == "next":
                lobby.go_on(live)
            else:
                live.do(step, kind, value)
        except RegnbError as error:
            return state(visit) | {"refused": str(error)}, 409
        return state(visit)

    @app.get("/picture-<token>-<int:game>-<number>")
    def picture(token: str, game: int, number: str) -> ResponseReturnValue:
        entries = dict(enumerate(store.entries((store.progress(token) or abort(404)).sitting), 1))
        shown = store.game(entries.get(game) or abort(404)).views[rules.sides[0]].get(number) or abort(404)
        return shrunk(shown, PIXELS), {"Content-Type": "image/jpeg", "Cache-Control": "private, max-age=3600"}

    return app
