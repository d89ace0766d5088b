PYTHON ?= python3
# pip compiles nothing here, so Python must keep what it compiles, or every start takes many times as long.
unexport PYTHONDONTWRITEBYTECODE
BIN := .venv/bin
INSTALLED := .venv/installed
CHAPTERS := $(addprefix book/,$(wildcard notebooks/*.ipynb))

.PHONY: run quick test lint book lab play adapters results outputs/compare.txt $(CHAPTERS)

run: $(INSTALLED)
	@echo "Unless they are here already, this downloads 5.5 GB of models."
	@$(BIN)/python scripts/first-words.py
	@echo "Now the book is built, and the partner and the paper's method are compared with the made-up sample's players. This takes minutes."
	@OMP_NUM_THREADS=1 $(MAKE) --silent --jobs 2 outputs/compare.txt book
	@cat outputs/compare.txt

outputs/compare.txt: $(INSTALLED)
	mkdir -p outputs
	$(BIN)/regnb compare partner rerank always-it --corpus sample --output outputs/compare > $@

quick: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow"

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

book: $(CHAPTERS)
	$(BIN)/jupyter-book build book --all --quiet -W -n --keep-going
	@echo "The book: file://$(CURDIR)/book/_build/html/index.html"

$(CHAPTERS): book/%: % $(INSTALLED)
	$(BIN)/python book/execute.py $< $@

play: $(INSTALLED)
	$(BIN)/regnb play sample

lab: $(INSTALLED)
	$(BIN)/jupyter lab

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable ".[all]"
	touch $@

# The rest needs the corpora. An adapter is trained only if its folder is gone.
JUDGE = $(shell $(BIN)/python -c "from regnb.settings import JUDGES_DESCRIBER; print(JUDGES_DESCRIBER)")

adapters: $(addprefix regnb/adapters/,speaker describer judge partner)

regnb/adapters/speaker: | $(INSTALLED)
	for round in 1 2 3 4; do $(BIN)/python scripts/train-speaker.py $$round || exit; done

regnb/adapters/partner: | regnb/adapters/speaker
	$(BIN)/python scripts/train-partner.py develop
	$(BIN)/python scripts/train-partner.py ship

# Frozen: scores before another judge cannot be compared with the recorded ones.
regnb/adapters/judge: | $(INSTALLED)
	$(BIN)/regnb train describer agos --held-out dogs,cars --model $(JUDGE) --output $@

regnb/adapters/describer: | $(INSTALLED)
	$(BIN)/regnb train describer agos --held-out dogs --output $@

results: | adapters
	$(BIN)/python scripts/record.py
	$(BIN)/python book/headline.py
