import os
import shutil

import pytest

from regnb import situated
from regnb.situated.minecraft import mdc_folder
from regnb.situated.sources import SAMPLE


@pytest.fixture(scope="session")
def has_mdc():
    if not mdc_folder().is_dir() and not os.environ.get("CI"):
        pytest.skip("The Minecraft logs are not here: run `regnb fetch mdc` or set REGNB_DATA")


@pytest.fixture(scope="session")
def made_up():
    """The sample log's table."""
    return situated.tabulate(situated.load_log("sample"), min_count=1)


@pytest.fixture
def log_folder(tmp_path):
    """A copy of the sample log, to change."""
    return shutil.copytree(SAMPLE, tmp_path / "log")


@pytest.fixture
def write_log(tmp_path):
    def write(mentions, poses="1,0,0,0,90,hall", objects="b1,button,0,5,,,,\nb2,button,3,5,,,,"):
        (tmp_path / "mentions.csv").write_text(f"dialogue,time,role,text,object,kind,found,word\n{mentions}")
        (tmp_path / "poses.csv").write_text(f"dialogue,time,x,y,heading,room\n{poses}")
        (tmp_path / "objects.csv").write_text(f"object,category,x,y,time,gone,colour,room\n{objects}")
        return situated.load_log(tmp_path)

    return write
