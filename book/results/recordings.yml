# Every recorded run, by its folder, in an order in which each finds what it needs. `make results` makes the stale ones.
#   notebook, parameters   what papermill runs; or
#   command                the arguments of `regnb`, whose output folder is {output}
#   weights                the folders in regnb/adapters that it depends on
#   needs                  the recordings that it reads
#   keep                   what goes into the folder. Default: every result table
#   origin                 for one that no command makes, where it comes from

data: {notebook: 01-data}
tuning: {command: [sweep, book/tuning.yml], keep: [../../tuning/summary.jsonl]}
pipeline-sample:
  notebook: 02-pipeline
  parameters: {judge: following-2}
  weights: [speaker, describer, best, partner]
pipeline-dogs:
  notebook: 02-pipeline
  parameters: {judge: describing, preset: laptop, corpus: agos, held_out: dogs}
  weights: [speaker, describer, judge]
pipeline-cars:
  notebook: 02-pipeline
  parameters: {judge: describing, preset: laptop, corpus: agos, held_out: cars, speaker_adapter: train, describer_adapter: train}
  weights: [judge]
describer: {notebook: 03-describer, weights: [describer]}
in-context: {notebook: 04-in-context, weights: [describer, judge]}
fine-tuning:
  notebook: 05-fine-tuning
  parameters: {held_out: dogs}
  weights: [describer, judge]
  needs: [pipeline-dogs, pipeline-cars, tuning, in-context]
ablations:
  notebook: 06-ablations
  parameters: &folds {results: "book/results/pipeline-dogs,book/results/pipeline-cars"}
  needs: [pipeline-dogs, pipeline-cars]
length: {notebook: 07-length, parameters: *folds, needs: [pipeline-dogs, pipeline-cars]}
situated: {notebook: 10-situated}
best: {notebook: 14-best, weights: [best, judge]}
groups: {notebook: 15-groups, weights: [speaker, describer, judge]}
photobook: {notebook: 16-photobook}
fast:
  command: [compare, rerank, --describe, pronouns, --corpus, agos, --held-out, dogs, --judge, following-1, --output, "{output}"]
  weights: [speaker, describer]
  keep: [summary.jsonl]
general:
  command: [compare, rerank, --corpus, photobook, --held-out, test, --judge, following-1, --output, "{output}"]
  weights: [general, describer]
  keep: [summary.jsonl]

try-it: {notebook: 12-try-it, weights: [describer, partner]}
hearing-dogs: {notebook: 17-hearing, weights: [partner]}
hearing-photobook: {notebook: 17-hearing, parameters: {corpus: photobook, held_out: test}, weights: [partner]}
saying-dogs: {notebook: 18-saying, parameters: {judge: following-2}, weights: [partner]}
saying-photobook:
  notebook: 18-saying
  parameters: {judge: following-2, corpus: photobook, held_out: test}
  weights: [partner]
games: {notebook: 19-games, parameters: {judge: following-2}, weights: [partner]}
experience: {notebook: 20-experience, weights: [partner]}
leaderboard-photobook:
  notebook: 13-leaderboard
  parameters: {judge: following-2, corpus: photobook, held_out: test, systems: "partner,partner-told,best"}
  weights: [best, partner]
leaderboard-dogs:
  notebook: 13-leaderboard
  parameters: {judge: following-2, held_out: dogs, results: book/results/pipeline-dogs}
  weights: [describer, best, partner]
  needs: [pipeline-dogs]

reproduction: {notebook: 08-reproduction}
speed-fast: {notebook: 09-speed, parameters: {stages: pipeline, variants: fast, scaling: 1}, weights: [speaker, describer]}
speed: {notebook: 09-speed, weights: [speaker, describer]}

blind-read: {origin: "model-labelled, through scripts/blind-read.py"}
blind-games: {origin: "model-labelled, through scripts/blind-games.py"}
model-play: {origin: "model-labelled, through scripts/model-player.py and `regnb play export`"}
span-check: {origin: model-labelled}
leaderboard: {origin: "the leaderboard before the describing judge, which copies of earlier notebooks read"}
