"""What a vision-language model says of a picture, as a few noun phrases."""

import re
from functools import cached_property
from pathlib import Path

from regnb.corpus import Candidate, Picture
from regnb.models.beams import BeamSearch
from regnb.models.checkpoint import Checkpoint
from regnb.partner.shortening import body, phrases
from regnb.partner.words import content
from regnb.records.cache import Cache
from regnb.speaker.prompts import END_OF_TURN
from regnb.speaker.smolvlm import SmolNetwork

CAPTIONER = "HuggingFaceTB/SmolVLM-500M-Instruct"
# A request, and the start of the answer, after which the model goes on with a noun phrase.
PROMPTS = (
    ("Describe this photo in one short sentence.", "A photo of"),
    ("Describe this photo in detail.", "The image shows"),
)
WIDTH, MAX_TOKENS = 2, 18
HEDGE = re.compile(
    r',? (?:possibly|likely|probably|seemingly|perhaps|specifically|(?:which|that) (?:appears|seems))\b|"'
)
COPULA = re.compile(r" (?:(?:that|which|who) )?(?:is|are) (?=\w+(?:ing|ed)\b|in |on )")


class Captioner:
    """The captions do not depend on the dialogue, so a picture is looked at once."""

    def __init__(self, model: str | Path = CAPTIONER, *, device: str = "auto", cache: str | Path | None = None) -> None:
        self._base, self._cache = Checkpoint(model, device), Cache(cache)

    def captions(self, picture: Picture) -> list[str]:
        """The likeliest first."""
        settings = [self._base.identity, PROMPTS, WIDTH, MAX_TOKENS]
        [beams] = self._cache.map("Partner: captions", settings, [picture], self._caption, 1)
        found = [noun_phrase(Candidate(*fields)) for rank in zip(*beams, strict=False) for fields in rank]
        # If every caption was cut short in its first phrase, that is still all there is to say.
        return [text for text in dict.fromkeys(found) if content(text)] or [body(beams[0][0][0])]

    @cached_property
    def _network(self) -> SmolNetwork:
        return SmolNetwork(self._base, None, self._cache)

    def _caption(self, pictures: list[Picture]) -> list[list[list[tuple]]]:
        ends = self._network.processor.tokenizer.convert_tokens_to_ids([".", END_OF_TURN.token])
        decode = self._network.decoder(("User:", *pictures), BeamSearch(WIDTH, ends, MAX_TOKENS, 1.0))
        beams = decode([(request, END_OF_TURN, f"\nAssistant: {start}") for request, start in PROMPTS])
        return [[[(c.expression, c.logprob, c.finished) for c in beam] for beam in beams]]


def noun_phrase(caption: Candidate) -> str:
    """Without a phrase that was cut short, a guess, or quoted text, which small models misread."""
    text, *rest = HEDGE.split(COPULA.sub(" ", caption.expression))
    whole = '"' not in caption.expression and (caption.finished or rest)
    parts = phrases(body(text))
    return " ".join(parts if whole else parts[:-1]).replace(" ,", ",")
