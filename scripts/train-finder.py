"""Train the partner's mention finder, in two stages.

    python scripts/train-finder.py outputs/partner-dev
    python scripts/train-finder.py regnb/adapters/partner --resume outputs/partner-dev

The first leaves out the cars and PhotoBook's dev part, to develop on. The second goes on from it with them.
Neither sees the dogs or PhotoBook's test part.
"""

import argparse
import random
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

import regnb
from regnb.corpus.phrases import tag
from regnb.models.checkpoint import Checkpoint
from regnb.partner.finder import INSIDE, ONE, OUTSIDE, SEVERAL, Finder, Tagger
from regnb.partner.shipped import write_card

ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
UNKNOWN = -100
STRETCH, BATCH, LEVELS = 64, 4, 7

# PhotoBook links only descriptions, and not all of those, so it says nothing about these words.
UNLINKED = re.compile(r"\b(?:(?:that|this|the|your) (?:\w+ )?one|that|it|its|him|her|he|she|they|them|those)\b", re.I)

# Made-up chat to put around the corpora's mentions, since their players wrote more carefully than most people do.
REMARKS = """lol|lmao|haha|hahaha|tbh|imo|imho|ngl|fr|btw|idk|rofl|omg|ofc|obv|pls|plz|tho|though|hehe|xd|smh|lolol|bro
|dude|mate|i guess|i think|i reckon|for sure|maybe|probably|please|again|next|then|too|right|haha yes|no cap|for real
|honestly|obviously|i suppose|if you ask me|no doubt|for me|:)|:D|;)|:P|<3|..|.|!!|ok|yeah|thanks|kinda|lmfao|jk|af
|100%|hands down|all the way|i'd say|this time|first|last|instead|definitely|def|prob|rn|anyway|u know|or what|eh"""
OPENERS = """ok|okay so|lol|hmm|umm|yo|omg|ngl|tbh|haha|next|now|and|maybe|def|gotta be|i'd go with|gimme|pick|click
|find|it's|this is|i mean|how bout|wbu|what about|look at|i love|i vote|select|next up|next is|this time|not|choose"""
FRAMES = """{} is cute|{} looks great|{} wins|{} is my fave|is {} still there|{} goes next|i like {}|{} ftw|show me {}
|where is {}|{} is so funny|i prefer {} to {}|{} or {}|{} is nicer than {}|{} first, then {}|can you see {}"""
POINTINGS = """{}, {he} looks so calm|{} because {he} seems nice|i like {}, {his} colour is great
|{} since {his} face is funny|look at {}, i love {him}|{}? {he}'s the best
|{}, let's pick {him}|{} and {his} big smile|{he} looks older than {}"""
PRONOUNS = {"{he}": "it|he|she|that one|this one", "{him}": "it|him|her|that one", "{his}": "its|his|her"}
NAMINGS = "let's call {him} {}|i'll call {him} {}|{0} aka {}|{0}, also known as {}|we can name {him} {}|i call {him} {}"
NICKNAMES = """Bob|Captain Hook|mr grumpy|grandma|Sir Wiggles|big bertha|the beast|fluffy|Lady Di|old faithful|elvis
|the professor|batman|uncle joe|Steve|sparky|the potato|queen bee|darth vader|noodle|Mrs Smith|the boss|gandalf"""
SMALL_TALK = """hi there|hello, how are you?|good morning|how was your weekend?|nice weather today|brb
|one sec|thanks a lot|my internet is slow|sorry, the phone rang|where are you from?|i need a coffee|what time is it?
|it is raining here
|good game|see you later|no idea|that was fun|well done|are you ready?|my keyboard is broken|i had pizza for lunch
|give me a minute|long day at work|have a nice evening|this is hard|you there?|sounds good|correct|wrong|nice job|oops
|what do you do for a living?|the weather is awful|i'm fine, thanks|it's getting late|got it|cheers|wait|bye|wow|gg"""
GROUPS = """both {}s|both of the {}s|the two {}s|all the {}s|all three {}s|those {}s|the {} ones
|both {} ones|the other {}s"""


def pick(choices: str) -> str:
    return random.choice(choices.split("|")).strip()


def marked(corpus: regnb.Corpus, partly: bool) -> list[list[list[tuple[str, int]]]]:
    """Each message of each dialogue as pieces of text, with the tag that a piece begins with."""
    mentions = defaultdict(list)
    for mention in corpus.mentions:
        mentions[mention.dialogue, mention.position].append(mention)

    def outside(text: str) -> list[tuple[str, int]]:
        if not partly:
            return [(text, OUTSIDE)]
        parts = re.split(f"({UNLINKED.pattern})", text, flags=re.I)
        return [(part, UNKNOWN if n % 2 else OUTSIDE) for n, part in enumerate(parts)]

    def pieces(text: str, inside: list[regnb.Mention]) -> list[tuple[str, int]]:
        found, place = [], 0
        for mention in sorted(inside, key=lambda m: (m.start, -m.end)):
            if mention.start >= place:
                # The links that are no targets are answers and afterthoughts, and their derived spans are rough.
                begins = UNKNOWN if not mention.scored else SEVERAL if len(mention.referents) > 1 else ONE
                found += [*outside(text[place : mention.start]), (mention.expression, begins)]
                place = mention.end
        return found + outside(text[place:])

    return [[pieces(m.text, mentions[d, n]) for n, m in enumerate(d.messages)] for d in corpus.dialogues]


def shortened(name: str) -> str:
    """As a hurried person would type it: fewer small words, or just a noun or two."""
    nouns = [token.word for token in tag(name) if token.tag.startswith("NN")]
    if nouns and random.random() < 0.35:
        return " ".join(nouns[random.randrange(len(nouns)) :][: random.choice((1, 1, 2))])
    if random.random() < 0.5:
        name = re.sub(r"\b(?:a|an|the) (?!one)", "", name, flags=re.I)
    return name.replace(" with ", " w/ ").replace(" and ", " & ") if random.random() < 0.4 else name


def made_up(names: list[str]) -> list[tuple[str, int]]:
    def name() -> tuple[str, int]:
        if (luck := random.random()) < 0.08:
            return pick(NICKNAMES), ONE
        words = [t.word for t in tag(random.choice(names)) if t.tag in ("NN", "JJ")]
        if luck < 0.18 and words:
            return pick(GROUPS).format(random.choice(words)), SEVERAL
        if luck < 0.24:
            return re.sub("^(?:the|a) ", pick("that|this") + " ", random.choice(names)), ONE
        return shortened(random.choice(names)) if luck < 0.65 else random.choice(names), ONE

    if (luck := random.random()) < 0.12:
        return [(pick(SMALL_TALK), OUTSIDE)]
    if luck < 0.5:
        return [name()]
    frames = NAMINGS if luck < 0.56 else POINTINGS if luck < 0.66 else FRAMES if luck < 0.83 else pick(OPENERS) + " {}"
    frame = pick(frames)
    slots = {slot: (pick(words), ONE) for slot, words in PRONOUNS.items()} | {"{0}": (random.choice(names), ONE)}
    slots |= {"{}": (pick(NICKNAMES), ONE)} if frames == NAMINGS else {}
    parts = re.split(r"(\{\w*\})", frame)
    return [slots.get(part) or name() if part.startswith("{") else (part, OUTSIDE) for part in parts]


def with_remark(message: list[tuple[str, int]], chance: float) -> list[tuple[str, int]]:
    while len(message) > 1 and not re.search(r"\w", message[-1][0]) and random.random() < chance:
        message = message[:-1]
    if random.random() > chance:
        return message
    remarks = " ".join(pick(REMARKS) for _ in range(random.choice((1, 1, 2))))
    return [*message, (random.choice((" ", " ", " ", ", ")) + remarks, OUTSIDE)]


def encode(tagger: Tagger, message: list[tuple[str, int]]) -> tuple[list[int], list[int]]:
    tokens = tagger.read("".join(text for text, _ in message))
    pieces = [(number, begins) for number, (text, begins) in enumerate(message) for _ in text]
    starts = [pieces[start] for start, _ in tokens.offset_mapping]
    tags = [
        INSIDE if piece == before and piece[1] in (ONE, SEVERAL) else piece[1]
        for before, piece in zip([None, *starts], starts, strict=False)
    ]
    return [*tokens.input_ids, tagger.tokenizer.sep_token_id], [*tags, UNKNOWN]


def stretches(tagger: Tagger, dialogue: list[list[tuple[str, int]]]) -> list[tuple[list[int], list[int]]]:
    rows, room = [], random.randrange(STRETCH)
    for message in dialogue:
        ids, tags = encode(tagger, message)
        if not rows or len(rows[-1][0]) + len(ids) > room:
            room = STRETCH if rows else room
            rows.append(([tagger.tokenizer.cls_token_id], [UNKNOWN]))
        rows[-1][0].extend(ids)
        rows[-1][1].extend(tags)
    return rows


def epoch(tagger: Tagger, agos: list, photobook: list) -> list[list[tuple[list[int], list[int]]]]:
    """Batches of about equal length: all of AGOS, half of PhotoBook, and fresh made-up chat."""
    said = [text for d in agos + photobook for message in d for text, begins in message if begins == ONE]
    names = [text for text in said if 1 < len(text.split()) < 13 and not UNLINKED.fullmatch(text)]
    real = agos + random.sample(photobook, len(photobook) // 2)
    dialogues = [[with_remark(message, 0.06) for message in dialogue] for dialogue in real]
    dialogues.append([with_remark(made_up(names), 0.35) for _ in range(700)])
    rows = sorted((row for d in dialogues for row in stretches(tagger, d)), key=lambda row: len(row[0]))
    batches = [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
    return random.sample(batches, len(batches))


def train(tagger: Tagger, batches: list, rate: float) -> None:
    tagger.encoder.embeddings.requires_grad_(False)
    groups = [{"params": tagger.encoder.encoder.parameters()}, {"params": tagger.head.parameters(), "lr": 10 * rate}]
    optimiser = torch.optim.AdamW(groups, lr=rate, weight_decay=0.0, fused=True)
    share = lambda step: min((step + 1) / 25, 1 - step / len(batches))  # noqa: E731
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, share)
    tagger.train()
    for batch in (bar := tqdm(batches, mininterval=20)):
        ids = pad_sequence([torch.tensor(ids) for ids, _ in batch], batch_first=True)
        tags = pad_sequence([torch.tensor(tags) for _, tags in batch], batch_first=True, padding_value=UNKNOWN)
        loss = torch.nn.functional.cross_entropy(tagger(ids).flatten(0, 1), tags.flatten(), reduction="sum") / 200
        loss.backward()
        torch.nn.utils.clip_grad_norm_(tagger.parameters(), 1.0)
        optimiser.step(), schedule.step(), optimiser.zero_grad()
        bar.set_postfix(loss=loss.item(), refresh=False)


def save(tagger: Tagger, base: Tagger, path: Path) -> None:
    """A matrix's change is rounded to 15 levels a row, which compress to about three bits a weight."""
    stored, before = {}, base.state_dict()
    for name, after in tagger.state_dict().items():
        change = (after if name.startswith("head") else after - before[name]).numpy()
        if change.any():
            levels = LEVELS if change.ndim == 2 and not name.startswith("head") else 127
            scale = np.abs(change).max(axis=-1, keepdims=True).clip(min=1e-12) / levels
            stored |= {name: (change / scale).round().astype(np.int8), f"{name}.scale": scale}
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(path, **stored)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path)
    parser.add_argument("--resume", type=Path)
    arguments = parser.parse_args()
    random.seed(bool(arguments.resume)), torch.manual_seed(0)
    agos, photobook = regnb.load_corpus("agos").without("dogs"), regnb.load_corpus("photobook").without("test")
    if not arguments.resume:
        agos, photobook = agos.without("cars"), photobook.without("dev")
    base = Checkpoint(ENCODER, "cpu", "float32")
    tagger = Finder(arguments.resume, device="cpu").tagger if arguments.resume else Tagger(base)
    epochs, rate = (3, 1.2e-4) if arguments.resume else (4, 1.5e-4)
    dialogues = marked(agos, partly=False), marked(photobook, partly=True)
    train(tagger, [batch for _ in range(epochs) for batch in epoch(tagger, *dialogues)], rate)
    save(tagger, Tagger(base), arguments.output / "finder.npz")
    write_card(arguments.output / "finder.json", agos.dialogues + photobook.dialogues, model=ENCODER)
