"""What a vision-language model says of a picture, as a few noun phrases."""

import re
from functools import cached_property
from pathlib import Path

from regnb.corpus import Candidate, Picture
from regnb.corpus.phrases import tag
from regnb.models.beams import BeamSearch
from regnb.models.checkpoint import Checkpoint
from regnb.partner.shortening import body, phrases
from regnb.partner.words import content
from regnb.records.cache import Cache
from regnb.speaker.prompts import END_OF_TURN
from regnb.speaker.smolvlm import SmolNetwork

CAPTIONER = "HuggingFaceTB/SmolVLM-500M-Instruct"
# A request, and the start of the answer, after which the model goes on with a noun phrase.
# The first names things and their colours, the second has the most detail, and the third errs least.
PROMPTS = (
    ("Describe this photo in detail.", "In the foreground is"),
    ("Describe this photo in one short sentence.", "A photo of"),
    ("Describe this photo in detail.", "The image shows"),
)
WIDTH, MAX_TOKENS = 2, 18
# From here on a caption guesses, explains, or reads out writing, which small models misread.
HEDGE = re.compile(
    r",? (?:possibly|likely|probably|presumably|seemingly|perhaps|specifically|(?:which|that) (?:appears|seems)"
    r"|\w+ what (?:appears|seems)|identifi\w+ by|(?:with|has) the (?:number|word|letter|name)s?"
    r"|(?:with an?(?: \w+){1,3} )?that (?:says|reads))\b|, (?:\w+ of )?which\b|(?=\")"
)
# Words that only a caption would have.
PADDING = re.compile(
    r"^.*?\bscene (?:featuring|of|with) | in the process of| in the foreground| (?:of|in) the (?:image|photo)"
    r"| (?:left|right)(?= hand)|(?<=ing) \w+ly\b| dressed(?= in)| visible|,(?= \w+ing )| \d\S*\d\S*"
)


class Captioner:
    """The captions do not depend on the dialogue, so a picture is looked at once."""

    def __init__(self, model: str | Path = CAPTIONER, *, device: str = "auto", cache: str | Path | None = None) -> None:
        self._base, self._cache = Checkpoint(model, device), Cache(cache)

    def captions(self, picture: Picture) -> list[list[str]]:
        """For each prompt, the likeliest first."""
        settings = [self._base.identity, PROMPTS, WIDTH, MAX_TOKENS]
        [beams] = self._cache.map("Partner: captions", settings, [picture], self._caption, 1)
        said = [[noun_phrase(Candidate(*fields)) for fields in beam] for beam in beams]
        found = [[text for whole in texts if content(whole) for text in _unstacked(whole)] for texts in said]
        # If every caption was cut short in its first phrase, that is still all there is to say.
        return [texts for texts in found if texts] or [[body(beams[0][0][0])]]

    @cached_property
    def _network(self) -> SmolNetwork:
        return SmolNetwork(self._base, None, self._cache)

    def _caption(self, pictures: list[Picture]) -> list[list[list[tuple]]]:
        ends = self._network.processor.tokenizer.convert_tokens_to_ids([".", END_OF_TURN.token])
        decode = self._network.decoder(("User:", *pictures), BeamSearch(WIDTH, ends, MAX_TOKENS, 1.0))
        beams = decode([(request, END_OF_TURN, f"\nAssistant: {start}") for request, start in PROMPTS])
        return [[[(c.expression, c.logprob, c.finished) for c in beam] for beam in beams]]


def noun_phrase(caption: Candidate) -> str:
    """Without a phrase that was cut short, a guess or quoted text."""
    text, *rest = HEDGE.split(PADDING.sub("", caption.expression))
    whole = not rest[0].startswith('"') if rest else caption.finished
    parts = phrases(body(text))
    return " ".join(parts if whole else parts[:-1]).replace(" ,", ",")


def _unstacked(text: str) -> list[str]:
    """People say "a sleek car" or "a dark car", where a caption has "a sleek, dark car"."""
    found = re.fullmatch(r"(\S+), (\S+) (.+)", text)
    return [f"{found[1]} {found[3]}", f"{found[2]} {found[3]}"] if found and tag(text)[0].tag == "JJ" else [text]
