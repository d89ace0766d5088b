import importlib.util
import re
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import regnb
from regnb.study import build_study
from regnb.study.store import Store

HOSTILE = """\
dialogue,speaker,text
1,Ann,"=1+1 <script>document.title='ran'</script> {SAVEDID} $x$ \\"" é [<b>it</b>](dog3)"
1,Bo,</script><img src=x onerror=document.title='ran'> [=HYPERLINK(1)](dog4)
"""


@pytest.fixture(scope="session")
def bench():
    """The benchmark, for its server, its made-up study and its participants."""
    spec = importlib.util.spec_from_file_location("bench", Path(__file__).parents[2] / "scripts/benchmark-study.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.fixture
def page(browser):
    with closing(browser.new_context()) as context:
        errors = []
        context.on("weberror", lambda event: errors.append(event.error))
        yield context.new_page()
    assert not errors


@pytest.fixture
def hostile(write_corpus):
    """A corpus whose text a page, LimeSurvey or a spreadsheet might run."""
    return regnb.load_corpus(write_corpus(HOSTILE))


@pytest.fixture
def choices(sample):
    """Two systems, whose expressions are numbered."""
    return pd.DataFrame(
        {"mention": mention.id, "system": system, "expression": f"the {word} {number}"}
        for system, word in (("greedy", "thing"), ("rerank", "object"))
        for number, mention in enumerate(sample.targets, start=1)
    )


@pytest.fixture
def study(choices, sample, tmp_path):
    return build_study(choices, sample, tmp_path / "study", check_every=2)


@pytest.fixture
def clock():
    return SimpleNamespace(now=1000.0)


@pytest.fixture
def store(study, clock):
    with closing(Store(study, lambda: clock.now)) as store:
        yield store


@pytest.fixture
def configure():
    def configure(study, **settings):
        path = study.folder / "settings.yml"
        for name, value in settings.items():
            path.write_text(re.sub(f"(?m)^{name}:.*", f"{name}: {value}", path.read_text()))

    return configure
