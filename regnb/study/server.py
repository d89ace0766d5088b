"""Running the web app."""

import logging
import socket
from contextlib import closing

import waitress

from regnb.errors import RegnbError
from regnb.study.app import create_app
from regnb.study.folder import PICTURES, Study
from regnb.study.store import Store

# Browsers open up to six connections each, and waitress's default of 100 would leave people waiting.
LIMITS = {"connection_limit": 1000, "asyncore_use_poll": True, "max_request_body_size": 10_000}

logger = logging.getLogger("regnb")


def serve(study: Study, host: str, port: int) -> None:
    """Serve until interrupted. Port 0 takes any free one."""
    if lost := [name for name in study.plan.pictures if not (study.folder / PICTURES / name).is_file()]:
        raise RegnbError(f"{study.folder / PICTURES / lost[0]} is missing. Copy the study's whole folder.")
    with closing(Store(study)) as store:
        app = create_app(study, store)
        family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
        try:
            listening = socket.create_server((host, port), family=family, backlog=1000)
        except (OSError, OverflowError) as error:
            raise RegnbError(f"Cannot listen on {shown}:{port}: {error}. Choose another --port or --host.") from error
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever one request waits
        server = waitress.create_server(app, sockets=[listening], **LIMITS)
        logger.info("Serving at http://%s:%d/ until you press Ctrl-C.", shown, listening.getsockname()[1])
        server.run()
