"""The study's questions as a web app."""

import random
from contextlib import closing

from flask import Flask, abort, redirect, request, send_from_directory
from flask.typing import ResponseReturnValue

from regnb.errors import RegnbError
from regnb.pages.visits import read_texts
from regnb.pages.visits.server import listen, only_server
from regnb.pages.visits.site import Site
from regnb.study.folder import PICTURES, STATIC, TEMPLATES, Study
from regnb.study.plan import WORDINGS
from regnb.study.store import Store

NO_PICTURE = "A picture is missing, so this page cannot be answered. Your earlier answers are safe. Please tell us."


def serve(study: Study, host: str, port: int, address: str | None) -> None:
    """Serve until interrupted."""
    if lost := [name for name in study.plan.pictures if not (study.folder / PICTURES / name).is_file()]:
        raise RegnbError(f"{study.folder / PICTURES / lost[0]} is missing. Copy the study's whole folder.")
    with only_server(study.folder), closing(Store(study)) as store:
        listen(create_app(study, store), host, port, address)()


def create_app(study: Study, store: Store) -> Flask:
    site = Site(store, read_texts(study.folder), TEMPLATES, STATIC)
    app = site.app

    @app.get("/sitting-<token>")
    def question(token: str) -> ResponseReturnValue:
        progress = site.opened(token)
        if progress.finished:
            return site.page("finished.html", visit=progress, reference=site.reference(progress))
        questionnaire, number = progress.questionnaire, progress.answered
        step = questionnaire.steps[number]
        order = list(step.pictures)
        if not step.check:  # which names a picture by its place
            random.Random(f"{token}:{number}").shuffle(order)
        place = {"number": number + 1, "total": len(questionnaire.steps), "unread": questionnaire.unread(number)}
        pictures = {name: f"{PICTURES}/{name}" for name in order}
        return site.page("question.html", lines=questionnaire.lines, step=step, pictures=pictures, **place)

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

    return app
