"""The partner's models. They hold no dialogue, so any number of partners can share them."""

from functools import lru_cache
from pathlib import Path

from regnb.listener.local import LocalListener
from regnb.partner.captions import Captioner
from regnb.partner.finder import Finder
from regnb.partner.hearing import Hearer, Links
from regnb.partner.memory import Memory
from regnb.partner.saying import Slot
from regnb.partner.shipped import SHIPPED, read_card
from regnb.records.cache import Cache


class Parts:
    """No weights are loaded until they are needed."""

    def __init__(self, folder: Path = SHIPPED, *, device: str = "auto", cache: str | Path | None = None) -> None:
        self.finder = Finder(folder, device=device, cache=cache)
        self.listener = LocalListener(device=device, cache=cache)
        self.captioner = Captioner(device=device, cache=cache)
        self.resolver, self.pronouns = (
            read_card(folder / name)["weights"] for name in ("resolver.json", "pronouns.json")
        )

    def hearer(self) -> Hearer:
        return Hearer(self.finder, self.resolver, Memory(self.listener))

    def slot(self, hearer: Hearer, lead: str, links: Links | None = None) -> Slot:
        """The slot after `lead`, whose own mentions are heard first, or read from `links`."""
        trial = hearer.copy()
        trial.memory.answer(lead)
        for span in trial.find(lead) if links is None else links:
            if span.end <= len(lead):
                trial.follow(lead, span, True, (links or {}).get(span))
        return Slot(trial, self.captioner.captions, self.pronouns, lead)


def shared_parts(device: str, cache: str | Path | None) -> Parts:
    return _loaded(device, Cache(cache).folder)


@lru_cache(maxsize=1)
def _loaded(device: str, cache: Path) -> Parts:
    return Parts(device=device, cache=cache)
