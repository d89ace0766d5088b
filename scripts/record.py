"""Make the named recordings of book/results/recordings.yml again, or else the stale ones."""

import sys

from regnb.runs.recordings import record, stale

for name in sys.argv[1:] or stale():
    print("Recording", name, flush=True)
    record(name)
