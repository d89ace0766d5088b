"""Train the partner's weights: first without the cars and PhotoBook's dev part, to develop on, and then with them.

python scripts/train-partner.py develop [CARD...]    into outputs/partner-dev
python scripts/train-partner.py ship [CARD...]       into regnb/adapters/partner
"""

import sys
from pathlib import Path

from regnb.partner.models.cards import SHIPPED
from regnb.partner.training import Shipped

DEV = Path("outputs/partner-dev")
develop, cards = sys.argv[1] == "develop", sys.argv[2:] or ["finder", "words", "cuts", "resolver", "ranker"]
training = Shipped(DEV if develop else SHIPPED, develop)
for card in cards:
    getattr(training, card)(*[DEV] * (card == "finder" and not develop))
