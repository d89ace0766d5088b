"""How well a partner that was trained without the cars and PhotoBook's dev part hears them.

python scripts/develop-partner.py outputs/partner-dev
"""

import sys
from pathlib import Path
from statistics import fmean

import regnb
from regnb.partner.measures import heard_by, span_f1
from regnb.partner.parts import Parts
from regnb.partner.replay import small_games
from regnb.partner.shipped import refuse_seen

parts = Parts(folder := Path(sys.argv[1]))
cars, dev = regnb.load_corpus("agos").only("cars"), regnb.load_corpus("photobook").only("dev")
refuse_seen(cars.dialogues + dev.dialogues, folder)

print(f"Cars, exact-span F1: {span_f1(heard_by(parts, cars)):.3f}")
print(f"Cars, given the span: {heard_by(parts, cars, given_spans=True).query('target')['right'].mean():.3f}")
print(f"PhotoBook dev, the right picture or none: {heard_by(parts, dev).query('target')['right'].mean():.3f}")

right = []
for game in small_games(dev):
    hearer = parts.hearer()
    for turn in game:
        hearer.show(turn.pictures)
        [[meant]] = turn.links.values()
        right.append([found.pictures for found in hearer.hear(turn.text, ours=False)][:1] == [(meant.id,)])
print(f"PhotoBook dev as games of four pictures, {len(right)} bare descriptions: {fmean(right):.3f}")
