# Publishing needs the repository's Pages source set to "GitHub Actions".
name: Test and publish the book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/regnb/data
          key: downloads-${{ hashFiles('regnb/corpus/agos-sources.json', 'regnb/situated/minecraft/sources.json') }}
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq --no-install-recommends libcairo2 texlive-latex-recommended
      - run: make lint
      - run: .venv/bin/regnb fetch agos && .venv/bin/regnb fetch mdc
      - run: make book test

  # A job of its own, without the corpora, so that the published book quotes only the made-up sample.
  book:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: make book
      - uses: actions/upload-pages-artifact@v3
        with:
          path: book/_build/html

  publish:
    if: github.event_name == 'push'
    needs: [test, book]
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
