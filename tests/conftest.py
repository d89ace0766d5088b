import logging
import os
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from hypothesis import settings
from PIL import Image

import regnb
from regnb.corpus.agos import LOG, agos_folder
from regnb.corpus.photobook import has_photobook
from regnb.method.describer.local import DESCRIBER
from regnb.method.listener.local import LISTENER
from regnb.runs import sweep

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SMALL = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
SLOW = {"browser", "site", "bench", "shared_cache", "execute", "tiny_speaker", "tiny_describer", "tiny_listener"}
SLOW |= {"agos", "photobook", "has_mdc", "typeset"}


def pytest_collection_modifyitems(items):
    """Beside those that are marked, a test is slow if it uses one of these fixtures."""
    for item in items:
        if SLOW.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REGNB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    """For the tests that run the real models on the sample."""
    return tmp_path_factory.mktemp("shared-cache")


@pytest.fixture
def warnings(caplog, monkeypatch):
    """Gives what regnb has warned of so far."""
    monkeypatch.setattr(logging.getLogger("regnb"), "handlers", [caplog.handler])
    monkeypatch.setattr(logging.getLogger("regnb"), "propagate", False)
    return lambda: [record.getMessage() for record in caplog.records if record.levelno == logging.WARNING]


@pytest.fixture(scope="session")
def sample():
    return regnb.load_corpus("sample")


@pytest.fixture(scope="session")
def agos():
    if not (agos_folder() / LOG).exists() and not os.environ.get("CI"):
        pytest.skip("AGOS is not here: run `regnb fetch agos` or set REGNB_DATA")
    return regnb.load_corpus("agos")


@pytest.fixture(scope="session")
def photobook():
    if not has_photobook() and not os.environ.get("CI"):
        pytest.skip("PhotoBook is not here: run `regnb fetch photobook` or set REGNB_DATA")
    return regnb.load_corpus("photobook")


@pytest.fixture(scope="session")
def released(agos):
    return agos_folder() / "reg-with-guiding/experiments/output"


@pytest.fixture(scope="session")
def notebooks():
    return Path(__file__).parents[1] / "notebooks"


@pytest.fixture
def execute(notebooks, tmp_path):
    """Runs a notebook, by name or path, in `tmp_path`. Gives its output folder, and leaves `executed.ipynb`."""

    def execute(notebook, **parameters):
        [path] = [notebook] if isinstance(notebook, Path) else notebooks.glob(f"*-{notebook}.ipynb")
        sweep.execute(path, tmp_path / "executed.ipynb", parameters, tmp_path)
        return tmp_path / "outputs" / path.stem.partition("-")[2]

    return execute


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path and not os.environ.get("CI"):
        pytest.skip("no chromium, chromium-browser or google-chrome is on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=path)) as chromium:
        yield chromium


@pytest.fixture
def write_corpus(tmp_path):
    """Saves a table beside a folder of plain pictures, and returns its path."""

    def write(text, ids=("dog3", "dog4"), name="chat.csv", encoding="utf-8"):
        (tmp_path / "pictures").mkdir(exist_ok=True)
        for number, picture in enumerate(ids):
            Image.new("RGB", (40, 30), (90 * number % 256, 60, 200)).save(tmp_path / "pictures" / f"{picture}.png")
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def typeset(tmp_path):
    """Compiles tables in a paper that is 16 cm wide and loads only booktabs, and gives LaTeX's log."""
    if not shutil.which("pdflatex") and not os.environ.get("CI"):
        pytest.skip("pdflatex is not installed")

    def run(*tables):
        body = "\n".join(r"\noindent " + table.read_text(encoding="utf-8") for table in tables)
        start = r"\documentclass{article}\usepackage{booktabs}\textwidth=16cm\begin{document}"
        (tmp_path / "paper.tex").write_text(start + body + r"\end{document}", encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-1000:]
        return done.stdout

    return run


def _saved(folder, auto_class, config, processor):
    torch.manual_seed(0)
    auto_class.from_config(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_speaker(tmp_path_factory):
    """Like the next two: a small random model of the default's class, with the default's tokenizer."""
    size = {"longest_edge": 64}
    name = "HuggingFaceTB/SmolVLM-256M-Instruct"
    processor = transformers.AutoProcessor.from_pretrained(name, size=size, max_image_size=size)
    processor.image_seq_len = 4
    text = {"model_type": "llama", "vocab_size": len(processor.tokenizer), "num_key_value_heads": 2}
    config = transformers.Idefics3Config(
        text_config=SMALL | text | {"initializer_range": 0.2, "pad_token_id": 2},
        vision_config=SMALL | {"image_size": 64, "patch_size": 16},
        scale_factor=2,
        image_token_id=processor.tokenizer.convert_tokens_to_ids("<image>"),
        pad_token_id=2,
    )
    return _saved(tmp_path_factory.mktemp("speaker"), transformers.AutoModelForImageTextToText, config, processor)


@pytest.fixture(scope="session")
def tiny_describer(tmp_path_factory):
    tokenizer = transformers.AutoTokenizer.from_pretrained(DESCRIBER)
    config = transformers.T5Config(
        vocab_size=len(tokenizer), d_model=64, d_ff=64, d_kv=16, num_layers=2, num_heads=4, decoder_start_token_id=0
    )
    config.initializer_factor = 3.0  # or it writes nothing but padding
    return _saved(tmp_path_factory.mktemp("describer"), transformers.AutoModelForSeq2SeqLM, config, tokenizer)


@pytest.fixture(scope="session")
def tiny_listener(tmp_path_factory):
    config = transformers.SiglipConfig(text_config=SMALL, vision_config=SMALL | {"patch_size": 56})
    processor = transformers.AutoProcessor.from_pretrained(LISTENER)
    return _saved(tmp_path_factory.mktemp("listener"), transformers.AutoModel, config, processor)


@pytest.fixture(scope="session")
def tiny_judge(tiny_listener, tmp_path_factory):
    """A listener under another name than the guide's."""
    return shutil.copytree(tiny_listener, str(tmp_path_factory.mktemp("judge")), dirs_exist_ok=True)


@pytest.fixture
def renamed(tmp_path):
    """Copies pictures under names that sort in another order, and gives the folder and each new name's old one."""

    def copy(paths):
        (tmp_path / "renamed").mkdir()
        names = dict(zip(np.roll([f"p{n}" for n in range(len(paths))][::-1], 1).tolist(), paths, strict=True))
        for name, path in names.items():
            shutil.copy(path, tmp_path / "renamed" / f"{name}{path.suffix}")
        return tmp_path / "renamed", {name: path.stem for name, path in names.items()}

    return copy
