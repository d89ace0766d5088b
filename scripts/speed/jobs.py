"""The work that is timed. Each job starts from an empty cache and includes loading its models."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from regnb.corpus import Corpus, Mention, load_corpus
from regnb.corpus.folds import in_order, scored_folds
from regnb.method.describer import PronounsOnly
from regnb.method.describer.local import DESCRIBER, LocalDescriber
from regnb.method.listener.local import LISTENER, LocalListener
from regnb.method.pipeline import describe, generate, listen, select
from regnb.method.speaker.local import SPEAKER, LocalSpeaker, train_speaker
from regnb.method.speaker.prompts import support_examples
from regnb.models import SPEAKER_RECIPE
from regnb.models.adapters import SHIPPED
from speed.meter import Meter
from speed.plain import PlainGuide, PlainSpeaker

ONE_EPOCH = replace(SPEAKER_RECIPE, epochs=1)


@dataclass(frozen=True)
class Job:
    corpus: str
    held_out: str
    mentions: int
    stage: str
    path: str
    """`plain`, or a precision of the tuned path, or `int8` or `fast`, which start from float32."""
    speaker: str = SPEAKER
    adapter: Path = SHIPPED / "speaker"

    def run(self) -> dict[str, dict[str, Any]]:
        """Readings by stage. The plain pipeline also gives `beam`, which is its first step."""
        corpus = load_corpus(self.corpus)
        # A long run goes on into other sets. Only its time and memory are reported.
        first = in_order(corpus, scored_folds(corpus, self.held_out, 0, pictured=True))
        mentions = list(dict.fromkeys([*first, *(m for m in corpus.targets if m.dialogue.pictured)]))[: self.mentions]
        support = support_examples(corpus.without(self.held_out), 8) if self.stage == "8-shot" else []
        if self.path == "plain":
            return self._plain(mentions, support)
        with tempfile.TemporaryDirectory() as cache:
            meter = Meter()
            outputs = self._tuned(mentions, support, cache, meter)
            return {self.stage: meter.read() | outputs | {"mentions": len(mentions)}}

    def _plain(self, mentions: list[Mention], support: list[Mention]) -> dict[str, dict[str, Any]]:
        meter = Meter()
        if self.stage == "training":
            PlainSpeaker(self.speaker).train(mentions, ONE_EPOCH)
            return {"training": meter.read()}
        if self.stage == "8-shot":
            speaker = PlainSpeaker(self.speaker)
            said = [speaker.few_shot(mention, support) for mention in mentions]
            return {"8-shot": meter.read() | {"said": said}}
        speaker = PlainSpeaker(self.speaker, self.adapter)
        beams = [speaker.beam(mention) for mention in mentions]
        beam = meter.read() | {"said": beams}
        guide = PlainGuide(DESCRIBER, SHIPPED / "describer", LISTENER)
        chosen, found = zip(*map(guide.choose, mentions, beams), strict=True)
        outputs = {"said": [[expression] for expression in chosen], "accuracy": float(np.mean(found))}
        return {"beam": beam, "pipeline": meter.read() | outputs}

    def _tuned(self, mentions: list[Mention], support: list[Mention], cache: str, meter: Meter) -> dict[str, Any]:
        precision = "float32" if self.path in ("int8", "fast") else self.path
        options: dict[str, Any] = {"device": "cpu", "precision": precision, "cache": cache}
        if self.stage == "training":
            train_speaker(Corpus(self.corpus, (), tuple(mentions)), model=self.speaker, recipe=ONE_EPOCH, **options)
            return {}
        speaker = LocalSpeaker(
            self.speaker, adapter=None if support else self.adapter, support=support, allow_seen=True, **options
        )
        if self.path == "int8":
            decoder = speaker._network.model.model.text_model
            torch.ao.quantization.quantize_dynamic(decoder, {torch.nn.Linear}, inplace=True)
        if self.stage != "pipeline":
            beams = speaker.propose(mentions, 1 if support else 6)
            return {"said": [[candidate.expression for candidate in beam] for beam in beams]}
        candidates = generate(speaker, mentions, greedy=False)
        steps = {"generate_seconds": meter.read()["seconds"]}
        describer = LocalDescriber(allow_seen=True, **options)
        candidates = describe(PronounsOnly(describer) if self.path == "fast" else describer, mentions, candidates)
        steps["describe_seconds"] = meter.read()["seconds"] - steps["generate_seconds"]
        chosen = select(listen(LocalListener(**options), mentions, candidates)).query("system == 'rerank'")
        steps["listen_seconds"] = meter.read()["seconds"] - sum(steps.values())
        found = chosen["logits"].map(np.argmax) == chosen["target"]
        said = [[expression] for expression in chosen["expression"]]
        return {"said": said, "accuracy": float(np.mean(found)), "steps": steps}
