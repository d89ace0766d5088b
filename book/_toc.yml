format: jb-book
root: intro
parts:
  - caption: The 2024 paper
    chapters:
      - file: notebooks/01-data
      - file: notebooks/02-pipeline
      - file: notebooks/03-describer
      - file: notebooks/04-in-context
      - file: notebooks/05-fine-tuning
      - file: notebooks/06-ablations
      - file: notebooks/07-length
      - file: notebooks/08-reproduction
  - caption: Further
    chapters:
      - file: notebooks/13-leaderboard
      - file: notebooks/16-photobook
      - file: notebooks/14-best
      - file: notebooks/15-groups
      - file: notebooks/09-speed
      - file: notebooks/10-situated
      - file: notebooks/11-study
      - file: notebooks/12-try-it
  - caption: Manual
    chapters:
      - file: manual/install
      - file: manual/data
      - file: manual/compare
      - file: manual/models
      - file: manual/paper
      - file: manual/running
      - file: manual/scores
      - file: manual/situated
      - file: manual/study
      - file: manual/api
      - file: manual/architecture
      - file: manual/credits
