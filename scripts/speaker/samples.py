"""What the shipped speaker is taught. Nothing here reads the dogs, or PhotoBook's dev and test parts."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from speaker.labels import Block

from regnb.corpus import Corpus, Mention
from regnb.corpus.folds import spread
from regnb.method.speaker import prompts, tasks
from regnb.method.speaker.teaching import Example, Sample
from regnb.models.chat import START
from regnb.partner.english import PREPOSITIONS, content, plain, split

VERDICT = 4.0  # the one token of a verdict counts as so many
DESCRIPTIONS, PAIRS = 6, 12  # of people's, in one sample
STRETCH = 6  # messages whose mentions share one history, and so its tokens
ADDITION = re.compile(rf"^the \S+ .*?\b((?:{'|'.join(sorted(PREPOSITIONS))}) .*)|^the \S+ (\w+ing .*)")


def phrases(block: Block) -> list[Example]:
    """An aspect that the labeller skipped is taught as an empty answer."""
    picture, given = block.picture, block.under(*tasks.ASPECTS)
    skipped = [[aspect, ""] for aspect in tasks.ASPECTS if not block.under(aspect)]
    return [Example(tasks.describing(picture, aspect), tasks.written(said)) for aspect, said, *_ in given + skipped]


def answers(block: Block) -> list[Example]:
    return [Example(tasks.asking(block.picture, asked), tasks.written(said)) for _, asked, said in block.under("q")]


def nicknames(block: Block) -> list[Example]:
    return [Example(tasks.shortening(said), tasks.written(short)) for _, said, short in block.under(*tasks.ASPECTS)]


def typed(block: Block) -> list[Example]:
    prompt = tasks.describing(block.picture, tasks.TYPED)
    return [Example(prompt, tasks.written(said.lower())) for _, said in block.under("heard")]


def additions(block: Block) -> Iterator[Example]:
    """One phrase goes on with the end of another: "the boy in a red shirt", and then "on a beach"."""
    for _, start, _ in block.under("main", "look"):
        for aspect, other, _ in block.under(*tasks.ADDITIONS):
            found = ADDITION.match(other)
            added = found and (found[1] or found[2])
            if added and content(other.removesuffix(added)) <= content(start) and not content(added) & content(start):
                yield Example(tasks.extending(block.picture, aspect, start), tasks.written(added))


def verdicts(block: Block, chooser: random.Random) -> Iterator[Example]:
    """The speaker's untrue phrases, and about as many true ones: for the check, and as preference pairs."""
    untrue, true = block.under("untrue")[:4], block.under("fine")
    for verdict, aspect, said, *_ in untrue + chooser.sample(true, min(len(true), len(untrue) + 1)):
        holds = verdict == "fine"
        yield Example(tasks.checking(block.picture, said), tasks.YES if holds else tasks.NO, VERDICT)
        if untrue:
            yield Example(tasks.describing(block.picture, aspect), tasks.written(said), 0.0, holds)


def labelled(block: Block, chooser: random.Random) -> Sample:
    """All of a picture's phrases, and a draw from the rest, which would otherwise take most of the time."""
    drawn = [(answers(block), 2), (nicknames(block), 2), (list(additions(block)), 1)]
    rest = [example for examples, most in drawn for example in chooser.sample(examples, min(most, len(examples)))]
    return phrases(block) + typed(block) + rest


def briefly(block: Block, chooser: random.Random) -> Sample:
    """With one question or one nickname, since these are nearly learned by the third round."""
    return phrases(block) + typed(block) + chooser.choice([answers(block), [chooser.choice(nicknames(block))]])


def judged(labels: Sequence[Block], ratings: Sequence[Block], drawn: Callable, chooser: random.Random) -> list[Sample]:
    """For each photograph that has verdicts, those and what is `drawn` from its labels."""
    by_heading = {block.heading: block for block in labels}
    return [[*drawn(by_heading[str(block.number)], chooser), *verdicts(block, chooser)] for block in ratings]


def contrasted(one: Sample, other: Sample, chooser: random.Random) -> Iterator[Example]:
    """Two similar pictures' samples as one. What is typed for each, and one of its phrases, count against the other."""
    for own, theirs in ((one, other), (other, one)):
        picture, rival = own[0].prompt[1], theirs[0].prompt[1]
        aspects = {tasks.describing(picture, aspect): aspect for aspect in (*tasks.ASPECTS, tasks.TYPED)}
        said = [e for e in own if e.prompt in aspects and e.weight and e.answer != tasks.written("")]
        drawn = [chooser.choice(said), *(e for e in said if aspects[e.prompt] == tasks.TYPED)]
        yield from (e._replace(rival=tasks.describing(rival, aspects[e.prompt])) if e in drawn else e for e in own)


def paired(samples: Sequence[Sample], chooser: random.Random) -> list[Sample]:
    """Similar pictures must follow one another."""
    return [list(contrasted(*pair, chooser)) for pair in zip(samples[::2], samples[1::2], strict=False)]


def descriptions(chains: Corpus) -> list[Sample]:
    """How people first describe each picture."""
    firsts = {(m.target, m.dialogue): _tidy(m) for m in reversed(chains.targets) if m.target.path}
    by_picture = defaultdict(list)
    for (picture, _), said in firsts.items():
        if _usable(said):
            by_picture[picture].append(Example(tasks.describing(picture, tasks.TYPED), tasks.written(said)))
    return [spread(own, DESCRIPTIONS) for own in by_picture.values()]


def shortenings(corpus: Corpus, most: int) -> list[Sample]:
    """Each name and the next for the same picture, whoever said them, where that only leaves words out."""
    chains = defaultdict(list)
    for mention in corpus.targets:
        if _usable(said := _tidy(mention)):
            chains[mention.dialogue, mention.target].append(said)
    pairs = [pair for own in chains.values() for pair in pairwise(own) if _leaves_out(*pair)]
    examples = [Example(tasks.shortening(name), tasks.written(later)) for name, later in spread(pairs, most)]
    return [examples[start : start + PAIRS] for start in range(0, len(examples), PAIRS)]


def dialogues(mentions: Sequence[Mention]) -> list[Sample]:
    """The paper's task. Where the picture is not to be had, a later mention still teaches pronouns and repetition."""
    stretches, named = defaultdict(list), set()
    for mention in mentions:
        window = 4 + mention.position % STRETCH
        if mention.target.path or (mention.dialogue, mention.target) in named:
            history, *pictures, _ = prompts.completion_prompt(mention, window)
            prompt = (history, *pictures[: bool(mention.target.path)], START)
            stretch = stretches[mention.dialogue, mention.position // STRETCH]
            stretch.append(Example(prompt, prompts.completion(mention)))
        named.add((mention.dialogue, mention.target))
    return list(stretches.values())


def _leaves_out(name: str, later: str) -> bool:
    words = iter(split(name))
    in_order = all(word in words for word in later.split() if word not in ("the", "one", "with"))
    return in_order and content(later) < content(name) and later.split()[0] not in PREPOSITIONS


def _tidy(mention: Mention) -> str:
    return plain(mention.expression).lower()


def _usable(said: str) -> bool:
    """PhotoBook's logs have some words starred out."""
    return bool(content(said)) and "*" not in said and len(said.split()) <= 14
