"""The server behind either app."""

import logging
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

import waitress
from filelock import FileLock, Timeout
from flask import Flask, Response, request

from regnb.errors import RegnbError
from regnb.pages.visits.links import checked_address
from regnb.records.atomic import writing

# Browsers open up to six connections each, and waitress's default of 100 would leave people waiting.
LIMITS = {"connection_limit": 1000, "asyncore_use_poll": True, "max_request_body_size": 10_000}
OTHER_HOST = "This server does not answer under that name. If it is yours, start it with --address https://NAME/."

logger = logging.getLogger("regnb")


@contextmanager
def only_server(folder: Path) -> Iterator[None]:
    """A killed server holds nobody up."""
    with writing(folder):
        try:
            held = FileLock(folder / ".server.lock").acquire(blocking=False)
        except Timeout:
            raise RegnbError(f"Another server is running on {folder}. Use that one, or stop it first.") from None
    with held:
        yield


def listen(app: Flask, host: str, port: int, address: str | None) -> Callable[[], None]:
    """Take the port, or any free one for 0. What comes back serves until it is interrupted.

    `address` is where a reverse proxy offers the app.
    """
    public = urlsplit(checked_address(address)).hostname if address else None
    family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listening = socket.create_server((host, port), family=family, backlog=1000)
    except (OSError, OverflowError) as error:
        raise RegnbError(f"Cannot listen on {shown}:{port}: {error}. Choose another --port or --host.") from error
    number, port = listening.getsockname()[:2]
    if ip_address(number).is_loopback:
        _answer_only(app, {"localhost", "127.0.0.1", "::1", number, host.lower(), public or host})
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever one request waits
    server = waitress.create_server(app, sockets=[listening], **LIMITS)
    logger.info("Serving at http://%s:%d/ until you press Ctrl-C.", shown, port)
    return server.run


def _answer_only(app: Flask, names: set[str]) -> None:
    """Any web site can point its own name at 127.0.0.1, and so reach a local server through a visitor's browser."""

    @app.before_request
    def check_host() -> Response | None:
        known = urlsplit(f"//{request.host}").hostname in names
        return None if known else Response(OTHER_HOST, 400, mimetype="text/plain")
