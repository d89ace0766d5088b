"""The partner's first words, about the sample's drawings. `make run` starts with this."""

import regnb
from regnb.corpus import SAMPLE

partner = regnb.Partner(SAMPLE.parent / "pictures")
message = "The red house is my favourite."
for found in partner.hear(message):
    print(f"It hears: {message}    ({message[found.start : found.end]!r} is {', '.join(found.pictures)})", flush=True)
for picture, lead in [("house1", "Yes, let's take"), ("house2", "Yes, but I prefer")]:
    print(f"For {picture}, it would say: {lead} {partner.say(picture, lead)}", flush=True)
