"""Train the partner's weights: first without the cars and PhotoBook's dev part, to develop on, and then with them.

python scripts/train-partner.py develop [CARD...]    into outputs/partner-dev
python scripts/train-partner.py ship [CARD...]       into regnb/adapters/partner
"""

import sys
from pathlib import Path

from speaker.labels import FOURTH, coco, read_blocks, read_boards

from regnb.partner.english import undetermined
from regnb.partner.models.cards import SHIPPED
from regnb.partner.training import Shipped
from regnb.partner.training.saying import Judged
from regnb.partner.training.staging import Script, Step, whole_turn

DEV = Path("outputs/partner-dev")
CARDS = ["finder", "words", "cuts", "resolver", "second_look", "ranker"]


def judged():
    for block in read_blocks("choices.txt"):
        board = tuple(map(coco, sorted(map(int, block.heading.split()))))
        verdicts = {undetermined(words): (verdict, len(also)) for verdict, _, words, *also in block.lines}
        yield Judged(board, coco(block.number), verdicts)


def described():
    for board in read_boards()[FOURTH:]:
        pictures = tuple(block.picture for block in board)
        for block in board:
            for _, words in block.under("heard"):
                yield Script([Step(whole_turn(pictures, words, block.picture))], "shared")


develop = sys.argv[1] == "develop"
training = Shipped(DEV if develop else SHIPPED, develop)
for card in sys.argv[2:] or CARDS:
    if card == "ranker":
        training.ranker(list(judged()))
    elif card == "second_look":
        training.second_look(list(described()))
    elif card == "finder" and not develop:
        training.finder(DEV)
    else:
        getattr(training, card)()
