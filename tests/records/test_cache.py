import resource
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from regnb import RegnbError, read_results, write_results
from regnb.records.cache import Cache


def lengths(items, batches, settings="model"):
    def compute(batch):
        batches.append(batch)
        return [len(item) for item in batch]

    return Cache().map("lengths", settings, items, compute, batch_size=2, order=len)


def test_each_distinct_item_is_computed_once_in_batches_of_like_length():
    batches = []
    assert lengths(["ccc", "a", "ccc", "bb"], batches) == [3, 1, 3, 2]
    assert lengths(["a", "dddd"], batches) == [1, 4]
    assert lengths(["a"], batches, settings="other model") == [1]
    assert batches == [["a", "bb"], ["ccc"], ["dddd"], ["a"]]


@pytest.mark.parametrize("damage", [lambda entry: b"", lambda entry: entry[:-1], lambda entry: entry[:-1] + b"7"])
def test_a_damaged_entry_is_computed_again(cache, damage):
    batches = []
    lengths(["abc"], batches)
    [entry] = cache.glob("*/*")
    entry.write_bytes(damage(entry.read_bytes()))
    assert lengths(["abc"], batches) == lengths(["abc"], batches) == [3]
    assert len(batches) == 2


def test_runs_can_share_a_cache(cache):
    def run(_):
        return Cache().map("arrays", None, range(100), lambda batch: [np.full(5000, n) for n in batch], 3)

    with ThreadPoolExecutor(4) as pool:
        for arrays in pool.map(run, range(4)):
            assert [set(array) for array in arrays] == [{n} for n in range(100)]
    assert len(list(cache.glob("*/*"))) == 100


def test_a_full_disk_is_named_and_leaves_earlier_results_whole(tmp_path, cache):
    lengths(["kept"], [])
    write_results(pd.DataFrame({"mention": ["old"]}), tmp_path / "table.jsonl")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))  # writes fail part-way, as on a full disk
    try:
        with pytest.raises(RegnbError, match="Cannot write to .*table.jsonl"):
            write_results(pd.DataFrame({"mention": ["new"] * 1000}), tmp_path / "table.jsonl")
        with pytest.raises(RegnbError, match="Free some space"):
            Cache().map("arrays", None, [1], lambda batch: [np.zeros(1000)], 1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    batches = []
    assert lengths(["kept"], batches) == [4] and not batches
    assert list(read_results(tmp_path / "table.jsonl")["mention"]) == ["old"]
    assert not list(tmp_path.rglob("*.part"))
