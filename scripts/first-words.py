"""The partner's first words, and the paper's four steps, about the sample's drawings. `make run` starts with this."""

import regnb
from regnb.corpus import SAMPLE

partner = regnb.Partner(SAMPLE.parent / "pictures")
message = "The red house is my favourite."
for found in partner.hear(message):
    print(f"It hears: {message}    ({message[found.start : found.end]!r} is {', '.join(found.pictures)})", flush=True)
for picture, lead in [("house1", "Me too, let's pick"), ("house2", "Yes, but I prefer")]:
    print(f"For {picture}, it would say: {lead} {partner.say(picture, lead)}", flush=True)

mention = regnb.load_corpus("sample").targets[3]
print(f"\nThe paper's method, for {mention.target.id}, after:\n{mention.transcript(2)} ___", flush=True)
proposed = regnb.generate(regnb.LocalSpeaker(), [mention], greedy=False)
described = regnb.describe(regnb.LocalDescriber(), [mention], proposed)
ranked = regnb.rerank(regnb.listen(regnb.LocalListener(), [mention], described))
steps = {"expression": "1. Generate", "description": "2. Describe", "tim": "3. Score: TIM", "itm": "ITM"}
print(ranked[[*steps, "pooled"]].rename(columns=steps).to_string(index=False, float_format="%.2f"))
print("4. Rerank chooses:", regnb.select(ranked).set_index("system")["expression"]["rerank"], "\n", flush=True)
