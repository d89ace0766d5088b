"""YAML files of settings, as they were typed."""

from pathlib import Path
from typing import Any

import yaml

from regnb.corpus.files import read_text
from regnb.errors import RegnbError


class Unquoted(str):
    """What YAML would take for something other than text, such as 007, 1.10 or no."""


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise RegnbError(f"row {key.start_mark.line + 1}: {key.value} is set twice. Join the two")
            seen.add(str(key.value))
        return node


for _kind in ("bool", "float", "int", "null", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda _, node: Unquoted(node.value))


def read_yaml(path: Path) -> Any:
    """Mappings, lists and text."""
    text = read_text(path)
    try:
        return yaml.load(text, _Loader)
    except RegnbError as error:
        raise RegnbError(f"{path}, {error}.") from None
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split())
        raise RegnbError(f"{path}: not YAML. Put quotation marks round text that holds a colon: {cause}") from error
