format: jb-book
root: intro
parts:
  - caption: Start here
    chapters:
      - file: notebooks/12-try-it
      - file: manual/which
      - file: notebooks/01-data
      - file: notebooks/02-pipeline
        title: The method, and the explorer
  - caption: How we measure
    chapters:
      - file: notebooks/13-leaderboard
      - file: notebooks/11-study
  - caption: The partner
    chapters:
      - file: notebooks/17-hearing
      - file: notebooks/18-saying
      - file: notebooks/19-games
      - file: notebooks/20-experience
  - caption: The two papers
    chapters:
      - file: notebooks/03-describer
      - file: notebooks/04-in-context
      - file: notebooks/05-fine-tuning
      - file: notebooks/06-ablations
      - file: notebooks/07-length
      - file: notebooks/08-reproduction
      - file: notebooks/09-speed
      - file: notebooks/10-situated
  - caption: Manual
    chapters:
      - file: manual/install
      - file: manual/data
      - file: manual/compare
      - file: manual/games
      - file: manual/partner
      - file: manual/models
      - file: manual/paper
      - file: manual/running
      - file: manual/scores
      - file: manual/situated
      - file: manual/study
      - file: manual/play
      - file: manual/api
      - file: manual/glossary
      - file: manual/architecture
      - file: manual/credits
