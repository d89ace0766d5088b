format: jb-book
root: intro
parts:
  - caption: Chapters
    chapters:
      - file: notebooks/02-pipeline
      - file: notebooks/08-reproduction
      - file: notebooks/09-speed
  - caption: Manual
    chapters:
      - file: manual/install
      - file: manual/data
      - file: manual/models
      - file: manual/running
      - file: manual/scores
      - file: manual/api
      - file: manual/architecture
      - file: manual/credits
