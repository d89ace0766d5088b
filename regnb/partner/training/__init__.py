"""How the partner's weights are fitted. The shipped ones never read the dogs or PhotoBook's test part."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import torch

from regnb.corpus import Corpus, load_corpus
from regnb.corpus.folds import spread
from regnb.corpus.photobook.chains import BOARDS, picture_id, read_chains, without_doubtful
from regnb.errors import RegnbError
from regnb.method.listener import weights_of
from regnb.models.checkpoint import Checkpoint
from regnb.models.choice import Weights
from regnb.partner.conversation import turns
from regnb.partner.memory.experience import Experience, uses_in
from regnb.partner.models.cards import write_card
from regnb.partner.models.finder import Tagger
from regnb.partner.models.parts import NEUTRAL, Parts
from regnb.partner.training.finder import ENCODER, save_tagger, train_tagger
from regnb.partner.training.hearing import (
    fit_cuts,
    fit_resolver,
    fit_second_look,
    fit_threshold,
    linked_games,
    real_scripts,
    staged_scripts,
)
from regnb.partner.training.saying import Judged, fit_ranker, imitated_lessons, judged_lessons
from regnb.partner.training.staging import Script, Stage, pictures_of
from regnb.partner.training.wording import count_words, fit_pronouns

AGOS = 3  # how often its few dialogues count


def train_partner(corpus: Corpus, output: Path, parts: Parts) -> dict[str, int]:
    """Fit the resolver and the pronouns again on a user's marked dialogues, starting from the weights of `parts`."""
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise RegnbError(f"{output} exists. Give a new folder for the weights.")
    if not (mentions := sum(bool(m.expression and m.target.path) for m in corpus.targets)):
        raise RegnbError(f"{corpus.name} has no marked mention of a picture that is on disk.")
    scripts, seen = real_scripts(corpus), _fingerprints(corpus)
    resolver = fit_resolver(parts, scripts, parts.weights("resolver"))
    pronouns = fit_pronouns([[step.turn for step in script.steps] for script in scripts], parts.weights("pronouns"))
    card = parts.cards["resolver"]
    kept = {
        name: card[name] for name in ("scale", "neutral", "sure") if name in card
    }  # another listener stays rescaled
    write_card(output / "resolver.json", [*seen, *card["dialogues"]], resolver, card["models"], **kept)
    write_card(output / "pronouns.json", [*seen, *parts.cards["pronouns"]["dialogues"]], pronouns, {})
    return {"dialogues": len(corpus.dialogues), "mentions": mentions}


class Shipped:
    """Trains the weights that ship, a card at a time. To `develop` on, they leave out the cars and the dev part."""

    def __init__(self, folder: Path, develop: bool) -> None:
        self.folder, self.develop = folder, develop
        self.agos = load_corpus("agos").without("dogs", *["cars"] * develop)
        self.photobook = load_corpus("photobook").without("test", *["dev"] * develop)
        self.chains = without_doubtful(read_chains("train"))

    def finder(self, start: Path | None = None) -> None:
        """The shipped finder goes on from the one that was developed on."""
        base = Checkpoint(ENCODER, "cpu", "float32")
        torch.manual_seed(0)
        tagger = Parts(weights=start, device="cpu").finder.tagger if start else Tagger(base)
        train_tagger(tagger, self.agos, self.photobook, self.chains, *((2, 1e-4) if start else (4, 1.8e-4)))
        save_tagger(tagger, Tagger(base), self.folder / "finder.npz")
        self._write("finder", {}, {"finder": f"{ENCODER}@{base.revision[:7]}"})

    def words(self) -> None:
        counts = count_words(self.chains)
        self._write("words", {}, {}, counts=counts)
        games = [list(turns(self.agos, dialogue, side)) for dialogue in self.agos.dialogues for side in "AB"]
        self._write("pronouns", fit_pronouns(games), {})

    def cuts(self) -> None:
        parts = Parts(weights=self.folder)
        self._write("cuts", fit_cuts(parts, Stage(parts, self.chains)), {"listener": weights_of(parts.listener.model)})

    def resolver(self) -> None:
        parts, linked = self._parts, self._linked
        real = [*real_scripts(self._pictured) * AGOS, *real_scripts(self.photobook)]
        weights = fit_resolver(parts, [*real, *staged_scripts(parts, self.photobook, linked)])
        pictures = parts.listener.pictures([picture for board in linked.hardest_boards() for picture in board])
        scale = {"scale": parts.listener.model.scale, "neutral": (pictures @ parts.listener.text(NEUTRAL)).mean()}
        sure = fit_threshold(parts, list(self._dev_games()), weights)
        self._write("resolver", weights, {"listener": weights_of(parts.listener.model)}, sure=sure, **scale)

    def second_look(self, described: Sequence[Script]) -> None:
        """On the dev part and on labelled boards that the speaker has not learned from."""
        parts, dev = Parts(weights=self.folder), load_corpus("photobook").only("dev")
        weights = fit_second_look(parts, [*self._dev_games(), *spread(real_scripts(dev), 6), *described])
        self._write("second-look", weights, {"listener": weights_of(parts.listener.model)})

    def ranker(self, judged: Sequence[Judged]) -> None:
        """It never learns from the dev part."""
        parts, linked, photobook = Parts(weights=self.folder), self._linked, self.photobook.only("train")
        scripts = [*spread(real_scripts(self._pictured), 4), *spread(real_scripts(photobook), 4)]
        for number, game in enumerate(spread(linked_games(linked), 6)):
            board = linked.alike(pictures_of(game))
            earlier = linked.experience(board, 8 * (number % 2), without=game)
            scripts.append(Script(linked.repeated(game, board), "shared", earlier))
        crowd = Experience([*uses_in(self.chains), *uses_in(self._pictured)])
        lessons = list(judged_lessons(parts, judged))
        lessons += imitated_lessons(parts, scripts, crowd, fit_ranker(lessons))
        self._write("ranker", fit_ranker(lessons), {"listener": weights_of(parts.listener.model)})

    @cached_property
    def _parts(self) -> Parts:
        return Parts(weights=self.folder)

    @cached_property
    def _linked(self) -> Stage:
        return Stage(self._parts, self.chains)

    @property
    def _pictured(self) -> Corpus:
        return self.agos.only(*{dialogue.set for dialogue in self.agos.dialogues if pictures_of(dialogue)})

    def _dev_games(self) -> Iterator[Script]:
        """People's marked descriptions on the dev boards."""
        stage = Stage(self._parts, load_corpus("photobook").only("dev"))
        for names in ({*map(picture_id, four)} for four in json.loads(BOARDS.read_bytes())["dev"]):
            for game in stage.games:
                if steps := stage.repeated(game, tuple(p for p in pictures_of(game) if p.id in names)):
                    yield Script(steps, "shared")

    def _write(self, name: str, weights: Weights, models: dict[str, str], **fields: object) -> None:
        """The automatically linked games are too many to list, and none of them is ever scored."""
        write_card(self.folder / f"{name}.json", _fingerprints(self.agos, self.photobook), weights, models, **fields)


def _fingerprints(*corpora: Corpus) -> Iterable[str]:
    return [dialogue.fingerprint for corpus in corpora for dialogue in corpus.dialogues]
