import numpy as np
import pandas as pd
from speed.plain import PlainGuide

import regnb
from regnb.method.listener.local import LISTENER


def test_logits_are_siglips_own_but_for_its_bias(sample, tiny_describer):
    mention, texts = sample.targets[0], ["The YELLOW house", "the red house"]
    table = pd.DataFrame({"mention": mention.id, "description": texts})
    ours = np.stack(regnb.listen(regnb.LocalListener(precision="float32"), [mention], table)["logits"])
    plain = PlainGuide(tiny_describer, None, LISTENER)
    np.testing.assert_allclose(ours + plain.listener.logit_bias.item(), plain.logits(mention, texts), atol=1e-3)
    assert [mention.context[place].id for place in ours.argmax(axis=1)] == ["house3", "house1"]
