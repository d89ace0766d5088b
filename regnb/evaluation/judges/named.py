"""The judges that a command or a notebook can ask for by name."""

from pathlib import Path

import regnb
from regnb.corpus import Corpus
from regnb.errors import RegnbError
from regnb.evaluation import is_import, load_object
from regnb.evaluation.building import build_describer, build_listener
from regnb.evaluation.judges import AnyJudge, Judge
from regnb.evaluation.judges.following import Following
from regnb.settings import FOLLOWING, JUDGES_DESCRIBER, JUDGES_LISTENER, Settings, is_own, is_served, service_of

# Each is a listener and what it knows of the dialogue through: a describer, or our own cues.
# Any other name is a listener's, which hears the bare words.
PARTS = {
    "following": (JUDGES_LISTENER, FOLLOWING),
    FOLLOWING: (JUDGES_LISTENER, FOLLOWING),
    "describing": (JUDGES_LISTENER, JUDGES_DESCRIBER),
    JUDGES_LISTENER: (JUDGES_LISTENER, JUDGES_DESCRIBER),  # as stored tables name it
    "bare": (JUDGES_LISTENER, "none"),
}
SHARED = ("held_out", "allow_seen", "device", "service_url", "service_options", "service_budget")


def parts_of(judge: str | Path, describer: str | Path = "") -> tuple[str, str]:
    listener, own = PARTS.get(str(judge), (str(judge), "none"))
    return listener, "none" if judge == "none" else str(describer or own)


def build_judge(settings: Settings, corpus: Corpus | None = None) -> AnyJudge | None:
    """Whatever the guide's settings are, the judge's stay the same. It is in float32, so that machines agree."""
    if is_own(settings.judge):
        return settings.judge
    if settings.judge == "none":
        return None
    if settings.judge == "following-1":
        raise RegnbError("The judge following-1 is gone. Score the table's choices again with the default judge.")
    if is_import(settings.judge):
        return load_object(settings.judge, "weigh")
    if is_served(settings.judge):
        if settings.judge_describer not in ("", "none"):
            raise RegnbError(f"{settings.judge} reads the dialogue itself, so it takes no judge_describer.")
        return regnb.OpenAIJudge(**service_of(settings, settings.judge))
    listener, describer = parts_of(settings.judge, settings.judge_describer)
    shared = {name: getattr(settings, name) for name in SHARED}
    own = Settings(listener=listener, describer=describer, precision="float32", **shared)
    if describer == FOLLOWING:
        return Following(build_listener(own))
    return Judge(build_listener(own), build_describer(own, corpus))
