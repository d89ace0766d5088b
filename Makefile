PYTHON ?= python3
# pip compiles nothing here, so Python must keep what it compiles, or every start takes many times as long.
unexport PYTHONDONTWRITEBYTECODE
BIN := .venv/bin
INSTALLED := .venv/installed
PAPERMILL := $(BIN)/papermill --no-progress-bar --log-level WARNING
CHAPTERS := $(addprefix book/,$(wildcard notebooks/*.ipynb))

.PHONY: run test lint book lab play adapters results outputs/compare.txt $(CHAPTERS)

run: $(INSTALLED)
	@echo "Unless they are here already, this downloads 3.5 GB of models."
	@$(BIN)/python scripts/first-words.py
	@echo "Now the book is built, and the partner is compared with the made-up sample's players. This takes minutes."
	@OMP_NUM_THREADS=1 $(MAKE) --silent --jobs 2 outputs/compare.txt book
	@cat outputs/compare.txt

outputs/compare.txt: $(INSTALLED)
	mkdir -p outputs
	$(BIN)/regnb compare partner always-it --corpus sample --output outputs/compare > $@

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
	mkdir -p $(@D)
	$(BIN)/python book/answers.py $< > $@
	$(PAPERMILL) $@ $@ -p source recorded -p output book/_build/tables/$(basename $(@F))

play: $(INSTALLED)
	$(BIN)/regnb play sample

lab: $(INSTALLED)
	$(BIN)/jupyter lab

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable ".[all]"
	touch $@

# The rest needs the corpora. Each rule skips what exists: delete a folder to compute it again.
JUDGE = $(shell $(BIN)/python -c "from regnb.settings import JUDGES_DESCRIBER; print(JUDGES_DESCRIBER)")

adapters: $(addprefix regnb/adapters/,speaker general describer judge best partner)

regnb/adapters/general: | $(INSTALLED)
	$(BIN)/python scripts/train-speaker.py $@

regnb/adapters/partner: | $(INSTALLED)
	$(BIN)/python scripts/train-partner.py develop
	$(BIN)/python scripts/train-partner.py ship

regnb/adapters/best: | $(INSTALLED)
	$(BIN)/python scripts/prepare-best.py

# Frozen: scores before another judge cannot be compared with the recorded ones.
regnb/adapters/judge: | $(INSTALLED)
	$(BIN)/regnb train describer agos --held-out dogs,cars --model $(JUDGE) --output $@

regnb/adapters/%: | $(INSTALLED)
	$(BIN)/regnb train $* agos --held-out dogs --output $@

results: $(addprefix book/results/,$(addsuffix /summary.jsonl,data tuning pipeline-sample pipeline-dogs pipeline-cars \
	describer in-context fine-tuning ablations length situated best groups leaderboard-dogs photobook fast general) reproduction/released.jsonl try-it/heard.jsonl speed.csv speed-fast/speed.jsonl \
	hearing-dogs/heard.jsonl hearing-photobook/heard.jsonl saying-dogs/scores.jsonl saying-photobook/scores.jsonl)

RECORD = mkdir -p outputs && $(PAPERMILL) notebooks/$(1).ipynb outputs/$(notdir $(@D)).ipynb -p output $(@D)
JUDGED = $(RECORD) -p judge describing
FOLDS := $(addprefix book/results/pipeline-,dogs/summary.jsonl cars/summary.jsonl)
FROM_FOLDS := -p results book/results/pipeline-dogs,book/results/pipeline-cars

book/results/data/summary.jsonl: | $(INSTALLED)
	$(call RECORD,01-data)

book/results/tuning/summary.jsonl: | $(INSTALLED)
	$(BIN)/regnb sweep book/tuning.yml
	mkdir -p $(@D) && cp outputs/tuning/summary.jsonl $@

book/results/pipeline-sample/summary.jsonl: | adapters
	$(call RECORD,02-pipeline)

book/results/pipeline-dogs/summary.jsonl: | adapters
	$(call JUDGED,02-pipeline) -p preset laptop -p corpus agos -p held_out dogs

book/results/pipeline-cars/summary.jsonl: | $(INSTALLED)
	$(call JUDGED,02-pipeline) -p preset laptop -p corpus agos -p held_out cars \
		-p speaker_adapter train -p describer_adapter train

book/results/describer/summary.jsonl: | adapters
	$(call RECORD,03-describer)

book/results/in-context/summary.jsonl: | adapters
	$(call RECORD,04-in-context)

book/results/fine-tuning/summary.jsonl: | $(FOLDS) book/results/tuning/summary.jsonl book/results/in-context/summary.jsonl
	$(call RECORD,05-fine-tuning) -p held_out dogs

book/results/ablations/summary.jsonl: | $(FOLDS)
	$(call RECORD,06-ablations) $(FROM_FOLDS)

book/results/length/summary.jsonl: | $(FOLDS) book/results/pipeline-sample/summary.jsonl
	$(call RECORD,07-length) $(FROM_FOLDS)

book/results/reproduction/released.jsonl: | $(FOLDS) book/results/describer/summary.jsonl book/results/in-context/summary.jsonl
	$(call RECORD,08-reproduction)

book/results/speed.csv: | book/results/speed-fast/speed.jsonl
	mkdir -p outputs && $(PAPERMILL) notebooks/09-speed.ipynb outputs/speed.ipynb -p output $(@D)/speed
	cp $(@D)/speed/speed.csv $@

book/results/speed-fast/speed.jsonl: | book/results/fast/summary.jsonl book/results/leaderboard-dogs/summary.jsonl
	$(call RECORD,09-speed) -p stages pipeline -p variants fast -p scaling 1

COMPARED = mkdir -p $(@D) && $(BIN)/regnb compare $(1) --output outputs/$(notdir $(@D)) && cp outputs/$(notdir $(@D))/summary.jsonl $@

book/results/fast/summary.jsonl: | adapters
	$(call COMPARED,rerank --describe pronouns --corpus agos --held-out dogs)

book/results/general/summary.jsonl: | adapters
	$(call COMPARED,rerank --corpus photobook --held-out test)

book/results/situated/summary.jsonl: | $(FOLDS)
	$(call RECORD,10-situated)

book/results/try-it/heard.jsonl: | adapters
	$(call RECORD,12-try-it)

book/results/leaderboard-dogs/summary.jsonl: | book/results/leaderboard-photobook/scores.jsonl adapters
	$(call RECORD,13-leaderboard) -p held_out dogs

# The paper's four systems are left out here, as they take an hour more.
book/results/leaderboard-photobook/scores.jsonl: | adapters
	$(call RECORD,13-leaderboard) -p corpus photobook -p held_out test -p systems partner,partner-told,best

book/results/photobook/summary.jsonl: | $(INSTALLED)
	$(call RECORD,16-photobook)

PARTNER_ON = $(if $(filter photobook,$*),-p corpus photobook -p held_out test)

book/results/hearing-%/heard.jsonl: | adapters
	$(call RECORD,17-hearing) $(PARTNER_ON)

book/results/saying-%/scores.jsonl: | adapters
	$(call RECORD,18-saying) $(PARTNER_ON)

book/results/best/summary.jsonl: | adapters
	$(call RECORD,14-best)

book/results/groups/summary.jsonl: | adapters
	$(call RECORD,15-groups)
