import importlib
import sys
from types import SimpleNamespace

import psutil

from regnb.runs.speed import meter


def test_the_meter_on_a_simulated_windows(monkeypatch):
    assert meter.peak_gb() > 0.9 * psutil.Process().memory_info().rss / 1e9
    monkeypatch.setitem(sys.modules, "resource", None)
    importlib.reload(meter)
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: SimpleNamespace(peak_wset=2e9))
    monkeypatch.setattr(meter, "sys", SimpleNamespace(platform="win32"))
    assert meter.peak_gb() == 2
