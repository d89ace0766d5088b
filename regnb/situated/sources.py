"""Where logs come from."""

from pathlib import Path

from regnb.situated.agos import read_agos_log
from regnb.situated.log import Log
from regnb.situated.minecraft import read_games
from regnb.situated.minecraft.links import link
from regnb.situated.tables import read_log

SAMPLE = Path(__file__).parent / "made-up-log"


def load_log(log: str | Path) -> Log:
    """Read `"mdc"`, `"agos"`, `"sample"`, or a folder or workbook of mentions, poses and objects."""
    if log == "mdc":
        return Log("mdc", tuple(map(link, read_games())))
    if log == "agos":
        return read_agos_log()
    return read_log(SAMPLE if log == "sample" else Path(log).expanduser())
