"""Referring expression generation in dialogue: generate, describe, score and rerank."""

import sys
from importlib import import_module
from typing import Any

from regnb.legacy.paths import OldPaths

sys.meta_path.insert(0, OldPaths())

# Each name is imported on first use, so that torch loads only for those who run a model.
_HOMES = {
    "best.choice": ["select_best"],
    "best.pool": ["best_pool"],
    "corpus": ["Candidate", "Corpus", "Mention", "Picture", "Reply", "load_corpus"],
    "describer": ["Describer", "NoDescriber"],
    "describer.local": ["LocalDescriber", "train_describer"],
    "describer.service": ["OpenAIDescriber", "train_openai_describer"],
    "errors": ["RegnbError"],
    "explorer": ["Explorer", "Selection"],
    "games.series": ["play_games"],
    "judges.describing": ["Judge"],
    "judges.service": ["OpenAIJudge"],
    "listener": ["Listener"],
    "listener.local": ["LocalListener"],
    "listener.open_clip": ["OpenClipListener"],
    "metrics.comparison": ["comparison"],
    "metrics.summary": ["summarise"],
    "metrics.uncertainty": ["intervals"],
    "models.recipe": ["Recipe"],
    "partner.agent": ["Partner"],
    "pipeline": ["describe", "generate", "human", "listen", "rerank", "select"],
    "plots": ["show_pictures"],
    "records.outputs": ["read_output"],
    "records.rows": ["export_choices"],
    "records.tables": ["read_results", "write_results"],
    "runs.evaluate": ["evaluate"],
    "runs.run": ["Run"],
    "scoring": ["score"],
    "selection": ["pooled_scores"],
    "settings": ["Settings"],
    "speaker": ["Speaker"],
    "speaker.local": ["LocalSpeaker", "train_speaker"],
    "speaker.service": ["OpenAISpeaker"],
    "speaker.support": ["support_examples"],
    "systems": ["System", "Variant"],
}
__all__ = sorted(name for names in _HOMES.values() for name in names)


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            thing = getattr(import_module(f"regnb.{home}"), name)
            return import_module("regnb.records.arguments").public(thing, __name__)
    raise AttributeError(f"module 'regnb' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
