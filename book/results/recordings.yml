# Every recorded run, by its folder, in an order in which each finds what it needs. `make results` makes the stale ones.
#   notebook, parameters   what papermill runs; or
#   command                a program and its arguments, whose output folder is {output}
#   weights                the folders in regnb/adapters that it depends on
#   needs                  the recordings that it reads
#   keep                   what goes into the folder. Default: every result table
#   origin                 for one that no command makes, where it comes from

data: {notebook: 01-data}
photobook: {notebook: 01-data, parameters: {photobook_items: 240}, keep: [words.jsonl, texts.jsonl, judged.jsonl]}
tuning: {command: [regnb, sweep, book/tuning.yml], keep: [../../tuning/summary.jsonl]}
pipeline-sample:
  notebook: 02-pipeline
  parameters: {judge: following-2, systems: partner}
  weights: [speaker, describer, partner]

# The chapters on the paper use a small speaker that is trained without the held-out set, and never the shipped one.
pipeline-dogs:
  notebook: 02-pipeline
  parameters:
    <<: &paper {speaker: &small HuggingFaceTB/SmolVLM-256M-Instruct, speaker_adapter: train}
    judge: describing
    corpus: agos
    held_out: dogs
  weights: [describer, judge]
pipeline-cars:
  notebook: 02-pipeline
  parameters: {<<: *paper, judge: describing, corpus: agos, held_out: cars, describer_adapter: train}
  weights: [judge]
describer: {notebook: 03-describer, weights: [describer]}
in-context: {notebook: 04-in-context, parameters: {speaker: *small}, weights: [describer, judge]}
fine-tuning:
  notebook: 05-fine-tuning
  parameters: {speaker: *small, held_out: dogs}
  weights: [describer, judge]
  needs: [pipeline-dogs, pipeline-cars, tuning, in-context]
ablations:
  notebook: 06-ablations
  parameters: &folds {<<: *paper, results: "book/results/pipeline-dogs,book/results/pipeline-cars"}
  needs: [pipeline-dogs, pipeline-cars]
length: {notebook: 07-length, parameters: *folds, needs: [pipeline-dogs, pipeline-cars]}
situated: {notebook: 10-situated}

try-it: {notebook: 12-try-it, weights: [speaker, describer, partner]}
hearing-photobook:
  notebook: 17-hearing
  parameters: {corpus: sample, held_out: boats, photobook_games: 21}
  weights: [speaker, partner]
  keep: [experience.jsonl, overheard.jsonl, played.jsonl]
hearing-dogs: {notebook: 17-hearing, weights: [speaker, partner]}
speaker: {command: [python, scripts/measure-speaker.py, "{output}"], weights: [speaker]}
next-steps: {notebook: 14-next-steps, parameters: {judge: following-2}, weights: [speaker]}
games: {notebook: 19-games, parameters: {judge: following-2}, weights: [speaker, partner]}
leaderboard-photobook:
  notebook: 13-leaderboard
  parameters: {judge: following-2, corpus: photobook, held_out: test, systems: partner}
  weights: [speaker, partner]
leaderboard-dogs:
  notebook: 13-leaderboard
  parameters: {judge: following-2, held_out: dogs}
  weights: [speaker, describer, partner]

reproduction: {notebook: 08-reproduction}
speed:
  command: [python, scripts/benchmark-speed.py, beam, 8-shot, training, pipeline, beam-float32, 8-shot-float32,
            training-float32, pipeline-float32, beam-int8, --output, "{output}"]
speed-fast: {command: [python, scripts/benchmark-speed.py, pipeline, pipeline-fast, --scaling, "1", --output, "{output}"]}

blind-read: {origin: "model-labelled, through `regnb compare --reader DIR` and `regnb read`"}
blind-games: {origin: "model-labelled, through `regnb games --reader DIR` and `regnb read`"}
span-check: {origin: model-labelled}
fast: {origin: "`regnb compare rerank --describe pronouns` on the dogs, with SmolVLM-256M and the judge following-1"}
