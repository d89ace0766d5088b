"""Write what `best` ships with: its model of pronouns, and the listener's embeddings of ImageNet's class names."""

import transformers

import regnb
from regnb.legacy.best import hints, pronouns

labels = transformers.AutoConfig.from_pretrained("google/vit-base-patch16-224").id2label.values()
kinds = sorted({label.partition(",")[0].lower() for label in labels})
hints.SHIPPED.parent.mkdir(exist_ok=True)
hints.save_kinds(regnb.LocalListener(precision="float32"), kinds, hints.SHIPPED)
pronouns.train_pronouns(regnb.load_corpus("agos").without("dogs", "cars")).save(pronouns.SHIPPED)
