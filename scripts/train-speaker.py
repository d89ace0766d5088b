"""Train the shipped speaker. Each step goes on where it stopped, and is skipped once it is done.

python scripts/train-speaker.py first               on labels and people's words, into outputs/speaker/first
python scripts/train-speaker.py ship                on from that, with verdicts, into regnb/adapters/speaker
python scripts/train-speaker.py trial MODEL SIDE    on a few phrases, to compare base models and picture sizes
"""

import random
import sys
from pathlib import Path
from statistics import fmean

import torch
from speaker import samples
from speaker.labels import FIRST, TRAINED, TRIAL, read_blocks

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
LATER = 0.25  # the share of people's words that is left for the second step, so that it does not forget them


def network_of(model=Settings.speaker, side=SIDE):
    network = SmolNetwork(Checkpoint(model), None, Cache())
    network.side = int(side)
    return network


def peoples_words():
    """The samples for the first step and for the second, and the mentions that they come from."""
    agos, photobook = regnb.load_corpus("agos").without("dogs"), regnb.load_corpus("photobook").only("train")
    chains = without_doubtful(read_chains("train"))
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
    return people[later:], people[:later], [*agos.targets, *photobook.targets]


def first():
    people, _, mentions = peoples_words()
    labelled = [samples.labelled(block, chooser) for block in blocks[:FIRST]]
    teach(network_of(), labelled + people, Recipe(rate=5e-4, batch_size=2), TRAINED, None, mentions)


def ship():
    _, people, mentions = peoples_words()
    by_heading = {block.heading: block for block in blocks}
    judged = [
        [*samples.labelled(by_heading[str(block.number)], chooser), *samples.verdicts(block, chooser)]
        for block in read_blocks("verdicts.txt")
    ]
    recipe = Recipe(rate=3e-4, batch_size=2)
    teach(network_of(), judged + people, recipe, SHIPPED / "speaker", Adapter(TRAINED), mentions)


def trial(model, side):
    network, folder = network_of(model, side), TRAINED.with_name(f"{Path(model).name}-{side}")
    phrases = [samples.phrases(block) for block in blocks if "crop" not in block.heading]
    teach(network, phrases[:TRIAL], Recipe(rate=5e-4, batch_size=2), folder)
    trained = SmolNetwork(network.base, Adapter(folder), network.cache)
    with torch.no_grad():
        losses = [float(batch_loss(trained, [sample])) for sample in phrases[TRIAL : TRIAL + TRIAL // 2]]
    print(f"The loss on {len(losses)} other photographs is {fmean(losses):.2f}.")


chooser, blocks = random.Random(0), read_blocks("phrases.txt")
{"first": first, "ship": ship, "trial": trial}[sys.argv[1]](*sys.argv[2:])
