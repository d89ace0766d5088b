"""Train the shipped speaker, in four rounds. Each goes on where it stopped, and is skipped once it is done.

python scripts/train-speaker.py ROUND               1 to 3 go into outputs/speaker, and 4 into regnb/adapters/speaker
python scripts/train-speaker.py trial MODEL SIDE    on a few phrases, to compare base models and picture sizes
"""

import random
import sys
from pathlib import Path
from statistics import fmean

import torch
from speaker import samples
from speaker.labels import FIRST, FOURTH, THIRD, TRAINED, read_blocks, read_boards

import regnb
from regnb.corpus.folds import spread
from regnb.corpus.photobook.chains import read_chains, without_doubtful
from regnb.method.speaker.smolvlm import SmolNetwork
from regnb.method.speaker.teaching import batch_loss, teach
from regnb.models import Recipe
from regnb.models.adapters import SHIPPED, Adapter
from regnb.models.checkpoint import Checkpoint
from regnb.records.cache import Cache
from regnb.settings import Settings

SIDE = 384  # pixels, which take half the time of the model's own 512
LATER = 0.25  # the share of people's words that is left for the second round, so that it does not forget them
TRIAL = 96  # photographs, on whose phrases the base models are compared


def network_of(model=Settings.speaker, side=SIDE):
    network = SmolNetwork(Checkpoint(model), None, Cache())
    network.side = int(side)
    return network


def peoples_words():
    """The samples for the first round, and those for the second."""
    people = [
        *samples.dialogues(agos.only("cars", "paintings").targets),
        *spread(samples.dialogues(agos.without("cars", "paintings").targets), 30),
        *spread(samples.dialogues(photobook.targets), 15),
        *spread(samples.descriptions(chains), 100),
        *samples.shortenings(chains, 420),
        *samples.shortenings(agos, 96),
    ]
    chooser.shuffle(people)
    later = int(LATER * len(people))
    return people[later:], people[:later]


def first():
    """Phrases for single photographs, and people's words."""
    people, _ = peoples_words()
    return [samples.labelled(block, chooser) for block in blocks[:FIRST]] + people


def second():
    """More photographs, with verdicts on what the first round said of them."""
    _, people = peoples_words()
    return samples.judged(blocks, read_blocks("verdicts.txt"), samples.labelled, chooser) + people


def third():
    """Words that tell a photograph from similar ones."""
    labelled = [samples.briefly(block, chooser) for board in read_boards()[:THIRD] for block in board]
    typed = [chooser.sample(own, min(4, len(own))) for own in samples.descriptions(chains)]
    people = [*chooser.sample(samples.dialogues(agos.targets), 50), *samples.shortenings(chains, 120)]
    return [*samples.paired(labelled, chooser), *samples.paired(typed, chooser), *people]


def fourth():
    """More boards, with verdicts on what the third round said of them, and a reminder of all that came before."""
    labels = [block for board in read_boards()[THIRD:FOURTH] for block in board]
    judged = samples.judged(labels, read_blocks("board-verdicts.txt"), samples.briefly, chooser)
    crops = [samples.phrases(block) for block in blocks if "crop" in block.heading]
    additions = [list(samples.additions(block)) for block in blocks[:FIRST]]
    people = [*chooser.sample(samples.dialogues(agos.targets), 40), *samples.shortenings(agos, 60)]
    return [*samples.paired(judged, chooser), *crops[-40:], *[own for own in additions if own][:15], *people]


def train(number):
    rounds = {1: (first, 5e-4, 2), 2: (second, 3e-4, 2), 3: (third, 3e-4, 1), 4: (fourth, 2e-4, 1)}
    taught, rate, batch_size = rounds[number]
    start = Adapter(TRAINED / str(number - 1)) if number > 1 else None
    output = TRAINED / str(number) if number < len(rounds) else SHIPPED / "speaker"
    recipe = Recipe(rate=rate, batch_size=batch_size)
    teach(network_of(), taught(), recipe, output, start, [*agos.targets, *photobook.targets])


def trial(model, side):
    network, folder = network_of(model, side), TRAINED / f"{Path(model).name}-{side}"
    phrases = [samples.phrases(block) for block in blocks if "crop" not in block.heading]
    teach(network, phrases[:TRIAL], Recipe(rate=5e-4, batch_size=2), folder)
    trained = SmolNetwork(network.base, Adapter(folder), network.cache)
    with torch.no_grad():
        losses = [float(batch_loss(trained, [sample])) for sample in phrases[TRIAL : TRIAL + TRIAL // 2]]
    print(f"The loss on {len(losses)} other photographs is {fmean(losses):.2f}.")


chooser, blocks = random.Random(0), read_blocks("phrases.txt")
agos, photobook = regnb.load_corpus("agos").without("dogs"), regnb.load_corpus("photobook").only("train")
chains = without_doubtful(read_chains("train"))
trial(*sys.argv[2:]) if sys.argv[1] == "trial" else train(int(sys.argv[1]))
