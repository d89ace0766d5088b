format: jb-book
root: intro
parts:
  - caption: Start here
    chapters:
      - file: notebooks/12-try-it
        title: Try it
      - file: manual/which
      - file: notebooks/01-data
        title: The datasets
  - caption: The 2024 paper
    chapters:
      - file: notebooks/02-pipeline
        title: The method, and the explorer
      - file: notebooks/03-describer
        title: The describer
      - file: notebooks/04-in-context
        title: Few-shot prompting
      - file: notebooks/05-fine-tuning
        title: Fine-tuning
      - file: notebooks/06-ablations
        title: Ablations
      - file: notebooks/07-length
        title: The length of expressions
      - file: notebooks/11-study
        title: The human study
      - file: notebooks/08-reproduction
      - file: notebooks/14-next-steps
  - caption: The 2006 paper
    chapters:
      - file: notebooks/10-situated
        title: Choosing words in a room
  - caption: Beyond the papers
    chapters:
      - file: notebooks/17-hearing
      - file: notebooks/19-games
      - file: notebooks/13-leaderboard
      - file: notebooks/09-speed
        title: Speed
  - caption: Manual
    chapters:
      - file: manual/install
      - file: manual/data
      - file: manual/compare
      - file: manual/scores
      - file: manual/partner
      - file: manual/games
      - file: manual/play
      - file: manual/study
      - file: manual/running
      - file: manual/models
      - file: manual/paper
      - file: manual/situated
      - file: manual/api
      - file: manual/glossary
      - file: manual/architecture
      - file: manual/credits
