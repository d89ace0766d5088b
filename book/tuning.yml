# The settings compared for the speaker of the paper's chapters. The cars are held out, and no dog is scored.
notebook: ../notebooks/02-pipeline.ipynb
output: ../outputs/tuning
parameters:
  preset: laptop
  corpus: agos
  held_out: cars
  speaker: HuggingFaceTB/SmolVLM-256M-Instruct
  speaker_adapter: train
  describer_adapter: train
  judge: none
  beam_width: 1 # the choice is by greedy ROUGE-L
grid:
  - {speaker_epochs: 1, speaker_rate: [1.5e-4, 4.0e-4, 1.0e-3]}
  - {speaker_epochs: 2, speaker_rate: 4.0e-4}
