from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from regnb.models import devices


@pytest.mark.parametrize("mps", [True, False])
def test_threads_take_turns_only_on_mps(monkeypatch, mps):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)

    def is_free():
        return devices._MPS.acquire(blocking=False) and not devices._MPS.release()

    with devices.inference(), ThreadPoolExecutor(1) as other:
        assert torch.is_inference_mode_enabled() and other.submit(is_free).result() != mps
