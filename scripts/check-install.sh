#!/usr/bin/env bash
# Installs regnb into a fresh environment and runs the main job there, outside the clone.
# Usage: scripts/check-install.sh [wheel] [git] [conda]    (default: all three; git installs the last commit)
set -euo pipefail
unset PYTHONDONTWRITEBYTECODE
clone=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

install() {
  case $1 in
  wheel)
    "${PYTHON:-python3}" -m venv env
    env/bin/pip wheel --quiet --no-deps --wheel-dir . "$clone"
    env/bin/pip install --quiet --no-compile regnb-*.whl
    ;;
  git)
    "${PYTHON:-python3}" -m venv env
    env/bin/pip install --quiet --no-compile "git+file://$clone"
    ;;
  conda)
    "${CONDA:-$(type -P micromamba mamba conda | head -1)}" env create --yes --quiet --prefix "$PWD/env" --file "$clone/environment.yml"
    env/bin/pip install --quiet --no-deps "$clone"
    ;;
  *) echo "Unknown way to install: $1. Give wheel, git or conda." >&2 && exit 2 ;;
  esac
}

for way in ${*:-wheel git conda}; do
  (
    mkdir "$scratch/$way" && cd "$scratch/$way"
    install "$way"
    export PATH="$PWD/env/bin:$PATH" REGNB_CACHE="$PWD/cache"
    regnb notebooks .
    papermill --no-progress-bar 02-pipeline.ipynb executed.ipynb -p mentions 4
    regnb score outputs/pipeline/choices.jsonl --corpus sample
    echo "The $way install works."
  )
  rm -rf "${scratch:?}/$way"
done
