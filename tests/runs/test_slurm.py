"""What a sweep hands to Slurm. Here `sbatch` keeps each script, and no job runs."""

import os
import re

import pytest
import submitit

from regnb import RegnbError
from regnb.runs import NOTEBOOKS
from regnb.runs.sweep import sweep

SBATCH = """#!/bin/sh
here=$(dirname "$0")
count=$(ls "$here/scripts" | wc -l)
[ "$count" -lt 2 ] || { echo "too many jobs for this user" >&2; exit 1; }
cp "$1" "$here/scripts/$count"
echo "Submitted batch job 1$count"
"""


@pytest.fixture
def submit(tmp_path, monkeypatch):
    (tmp_path / "scripts").mkdir()
    for name in ("sbatch", "srun"):
        (tmp_path / name).write_text(SBATCH)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(submitit.SlurmJob, "result", lambda job: f"job {job.job_id}")

    def run(options, cells=2):
        grid = f"notebook: {NOTEBOOKS / '02-pipeline.ipynb'}\ngrid: {{seed: {list(range(cells))}}}\nslurm:\n  {options}"
        (tmp_path / "grid.yml").write_text(grid)
        causes = list(sweep(tmp_path / "grid.yml", slurm=True).failed.values())
        scripts = [path.read_text() for path in sorted((tmp_path / "scripts").iterdir())]
        return [dict(re.findall(r"#SBATCH --([\w-]+)=(.*)", script)) for script in scripts], causes

    return run


@pytest.mark.parametrize(
    ("typed", "minutes"),
    [("4:00:00", 240), ('"4:00:00"', 240), ("90", 90), ("30:01", 31), ("1-12", 2160), ("2-0:30", 2910)],
)
def test_a_time_means_what_it_means_to_sbatch(submit, typed, minutes):
    [script], _ = submit(f"time: {typed}")
    assert script["time"] == str(minutes)


@pytest.mark.parametrize(("options", "message"), [("time: 4h", "slurm.time is '4h'"), ("array_size: 0", "array_size")])
def test_a_bad_option_submits_nothing(submit, tmp_path, options, message):
    with pytest.raises(RegnbError, match=message):
        submit(options)
    assert not list((tmp_path / "scripts").iterdir())


def test_a_large_grid_goes_as_several_arrays(submit):
    scripts, causes = submit("time: 5", 1002)
    assert [script["array"] for script in scripts] == ["0-999%256", "0-1%2"]
    assert causes[999:] == ["job 10_999", "job 11_0", "job 11_1"]


def test_arrays_that_were_taken_are_waited_for_when_a_later_one_is_refused(submit):
    _, causes = submit("array_size: 2", 5)
    assert causes[:4] == ["job 10_0", "job 10_1", "job 11_0", "job 11_1"] and "too many jobs" in causes[4]
