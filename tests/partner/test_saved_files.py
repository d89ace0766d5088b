"""Damaged files are refused before any model loads."""

import json
from pathlib import Path

import pytest

from regnb import RegnbError
from regnb.partner.memory.saving import Saved

STORED = Path(__file__).parents[1] / "stored" / "conversation-1.json"


@pytest.mark.parametrize(("lost", "cause"), [(0, "does not begin"), (1, "message is missing"), (3, "is missing")])
def test_a_conversation_that_lacks_an_event(tmp_path, lost, cause):
    fields = json.loads(STORED.read_bytes())
    del fields["events"][lost]
    (tmp_path / "saved.json").write_text(json.dumps(fields))
    with pytest.raises(RegnbError, match=f"not a whole saved conversation: .*{cause}"):
        Saved.read(tmp_path / "saved.json")


def test_deeply_nested_json(tmp_path):
    (tmp_path / "saved.json").write_text("[" * 100_000)
    with pytest.raises(RegnbError, match="nested too deeply"):
        Saved.read(tmp_path / "saved.json")
