PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PAPERMILL := $(BIN)/papermill --no-progress-bar
CHAPTERS := $(addprefix book/,$(wildcard notebooks/*.ipynb))

.PHONY: run test lint book lab adapters results $(CHAPTERS)

run: $(INSTALLED)
	mkdir -p outputs
	$(PAPERMILL) notebooks/02-pipeline.ipynb outputs/02-pipeline.ipynb -p source live
	$(MAKE) book
	@echo "Your run: outputs/02-pipeline.ipynb (open it with 'make lab'); its tables are in outputs/pipeline."

test: $(INSTALLED)
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

book: $(CHAPTERS)
	$(BIN)/jupyter-book build book --all --quiet -W -n --keep-going
	@echo "The book: file://$(CURDIR)/book/_build/html/index.html"

$(CHAPTERS): book/%: % $(INSTALLED)
	mkdir -p $(@D)
	$(PAPERMILL) $< $@ -p source recorded -p output book/_build/tables/$(basename $(@F))

lab: $(INSTALLED)
	$(BIN)/jupyter lab

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[all]"
	touch $@

# The rest needs AGOS. Each rule skips what exists: delete a folder to compute it again.
adapters: regnb/adapters/speaker regnb/adapters/describer

regnb/adapters/%: | $(INSTALLED)
	$(BIN)/regnb train $* agos --held-out dogs --output $@

results: $(addprefix book/results/,tuning/summary.jsonl pipeline-sample/summary.jsonl pipeline-dogs/summary.jsonl \
	pipeline-cars/summary.jsonl reproduction/released.jsonl speed.csv)

RECORD = mkdir -p outputs && $(PAPERMILL) notebooks/$(1).ipynb outputs/$(notdir $(@D)).ipynb -p output $(@D)

book/results/tuning/summary.jsonl: | $(INSTALLED)
	$(BIN)/regnb sweep book/tuning.yml
	mkdir -p $(@D) && cp outputs/tuning/summary.jsonl $@

book/results/pipeline-sample/summary.jsonl: | adapters
	$(call RECORD,02-pipeline)

book/results/pipeline-dogs/summary.jsonl: | adapters
	$(call RECORD,02-pipeline) -p corpus agos -p held_out dogs

book/results/pipeline-cars/summary.jsonl: | $(INSTALLED)
	$(call RECORD,02-pipeline) -p corpus agos -p held_out cars -p speaker_adapter train -p describer_adapter train

book/results/reproduction/released.jsonl: | $(addprefix book/results/,$(addsuffix /summary.jsonl,tuning pipeline-dogs pipeline-cars))
	$(call RECORD,08-reproduction)

book/results/speed.csv: | adapters
	mkdir -p outputs
	$(PAPERMILL) notebooks/09-speed.ipynb outputs/09-speed.ipynb -p output book/results/speed
	mv book/results/speed/speed.csv $@
