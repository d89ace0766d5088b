"""The paths of modules that have moved since a release. Importing an old one gives the module itself."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# A package takes its modules with it. The longest match counts.
MOVED = {
    "best": "legacy.best",
    "describer": "method.describer",
    "describer.samples": "method.describer",
    "explorer.typed": "pages.explorer.cards",
    "explorer": "pages.explorer",
    "imports": "evaluation.imports",
    "judges": "evaluation.judges",
    "listener": "method.listener",
    "partner.shortening": "legacy.shortening",
    "pipeline": "method.pipeline",
    "plots": "pages.plots",
    "runs.controls": "legacy.controls",
    "runs.coverage": "evaluation.coverage",
    "runs.evaluate": "evaluation.evaluate",
    "runs.folder": "records.folder",
    "runs.mentions": "legacy.mentions",
    "runs.report": "evaluation.report",
    "scoring": "evaluation.scoring",
    "selection": "method.selection",
    "speaker": "method.speaker",
    "speed": "runs.speed",
    "stages": "evaluation.stages",
    "systems": "evaluation.systems",
}


class OldPaths(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        for old in sorted(MOVED, key=len, reverse=True):
            if f"{name}.".startswith(f"regnb.{old}."):
                return ModuleSpec(name, self, loader_state=name.replace(f"regnb.{old}", f"regnb.{MOVED[old]}", 1))
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(module.__spec__.loader_state)  # type: ignore[union-attr]
