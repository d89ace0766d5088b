"""The judges that a command or a notebook can ask for by name."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from regnb.errors import RegnbError
from regnb.evaluation import is_import, load_object
from regnb.evaluation.judges import AnyJudge, Judge
from regnb.evaluation.judges.following import NAME, Following
from regnb.evaluation.stages import Stages
from regnb.settings import JUDGES_DESCRIBER, JUDGES_LISTENER, Settings, is_served

# Each is a listener and what it knows of the dialogue through: a describer, or our own cues.
# Any other name is a listener's, which hears the bare words.
PARTS = {
    "following": (JUDGES_LISTENER, NAME),
    NAME: (JUDGES_LISTENER, NAME),
    "describing": (JUDGES_LISTENER, JUDGES_DESCRIBER),
    "bare": (JUDGES_LISTENER, "none"),
}
# Released notebooks name the describing judge by its listener.
PARTS[JUDGES_LISTENER] = PARTS["describing"]
SHARED = ("held_out", "allow_seen", "device", "service_url", "service_options", "service_budget")


def parts_of(judge: str | Path, describer: str | Path = "") -> tuple[str, str]:
    listener, own = PARTS.get(str(judge), (str(judge), "none"))
    return listener, "none" if judge == "none" else str(describer or own)


def pinned(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings with the following judge's version spelt out, as they are stored."""
    return {**settings} | ({"judge": NAME} if settings.get("judge") == "following" else {})


def judge_of(stages: Stages) -> AnyJudge | None:
    """Whatever the guide's settings are, the judge's stay the same. It is in float32, so that machines agree."""
    settings = stages.settings
    if settings.judge == "none":
        return None
    if settings.judge == "following-1":
        raise RegnbError("The judge following-1 is gone. Score the table's choices again with the default judge.")
    if is_import(settings.judge):
        return load_object(str(settings.judge), "weigh")
    if is_served(settings.judge):
        from regnb.evaluation.judges.service import OpenAIJudge

        if settings.judge_describer not in ("", "none"):
            raise RegnbError(f"{settings.judge} reads the dialogue itself, so it takes no judge_describer.")
        return OpenAIJudge(**stages.service(settings.judge))
    listener, describer = parts_of(settings.judge, settings.judge_describer)
    shared = {name: getattr(settings, name) for name in SHARED}
    own = Settings(listener=listener, describer=describer, precision="float32", **shared)
    judging = replace(stages, settings=own, latest=stages.latest.setdefault("judge", {}))
    if describer == NAME:
        return Following(judging.listener())
    return Judge(judging.listener(), judging.describer())
