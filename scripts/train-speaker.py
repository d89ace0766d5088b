"""Train the speaker's adapter for corpora other than AGOS: `python scripts/train-speaker.py FOLDER`.

PhotoBook's train part teaches it to describe everyday photographs. That corpus marks no pronouns, so some of AGOS
goes in too.
"""

import sys
from dataclasses import replace

import regnb
from regnb.corpus.folds import spread
from regnb.models import SPEAKER_RECIPE

photobook, agos = regnb.load_corpus("photobook").only("train"), regnb.load_corpus("agos").only("cars", "paintings")
mentions = (*photobook.targets, *spread([mention for mention in agos.targets if mention.target.path], 160))
both = regnb.Corpus("photobook and agos", photobook.dialogues + agos.dialogues, mentions)
regnb.train_speaker(both, sys.argv[1], recipe=replace(SPEAKER_RECIPE, rank=8, alpha=16))
