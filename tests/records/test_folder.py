import json
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

from regnb import RegnbError
from regnb.records.folder import LIST, Folder


def held(root):
    return {str(path.relative_to(root)): path.is_file() and path.read_bytes() for path in root.rglob("*")}


def test_runs_that_write_at_once_each_end_up_whole(tmp_path, monkeypatch):
    write_bytes = Path.write_bytes
    monkeypatch.setattr(Path, "write_bytes", lambda *given: time.sleep(0.01) or write_bytes(*given))  # a slow disk
    together, names = Barrier(8), [f"{number}.csv" for number in range(7)]

    def write(run):
        together.wait()
        Folder(tmp_path / "out", run).write(dict.fromkeys(names, b"%d" % run))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(8)))
    found = sorted([(folder / name).read_bytes() for name in names] for folder in tmp_path.iterdir())
    assert found == [[b"%d" % run] * 7 for run in range(8)]


def test_a_run_that_another_interrupts_loses_nothing(tmp_path):
    first, second = Folder(tmp_path / "out", 1), Folder(tmp_path / "out", 2)
    first.write({"a": b"1a"}), second.write({"b": b"2b"}), first.write({"c": b"1c"})
    files = {name: content for name, content in held(tmp_path).items() if content and LIST not in name}
    assert files == {"out-earlier-1/a": b"1a", "out-earlier-2/b": b"2b", "out/c": b"1c"}


def test_a_full_disk_leaves_the_earlier_run_in_place(tmp_path):
    Folder(tmp_path / "out", 1).write({"a": b"old", "b": b"old"})
    before, limits = held(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(RegnbError, match="Cannot write to"):
            Folder(tmp_path / "out", 2).write({"a": b"new", "b": b"new" * 1000})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert held(tmp_path) == before


def test_a_failed_rename_brings_the_earlier_run_back(tmp_path, monkeypatch):
    Folder(tmp_path / "out", 1).write({"a": b"old", "b": b"old"})
    before, replace = held(tmp_path), Path.replace
    # As on Windows, while another program has the file open.
    monkeypatch.setattr(Path, "replace", lambda old, new: replace(old, new / "x" if new.name == LIST else new))
    with pytest.raises(RegnbError, match="Cannot write to"):
        Folder(tmp_path / "out", 2).write({"a": b"new", "c": b"new"})
    assert held(tmp_path) == before


@pytest.mark.parametrize("damaged", ["", "[]", "{}", "null", '{"run": 1, "files": 2}', '{"run": "x", "files": [[]]}'])
def test_a_damaged_list_loses_nothing(tmp_path, damaged):
    Folder(tmp_path / "out", 1).write({"a": b"old"})
    (tmp_path / "out" / LIST).write_text(damaged)
    Folder(tmp_path / "out", 1).write({"a": b"new"})
    assert [(tmp_path / name).read_bytes() for name in ("out/a", "out-earlier-1/a")] == [b"new", b"old"]


def test_only_listed_files_inside_the_folder_move(tmp_path):
    Folder(tmp_path / "out", 1).write({"deep/a": b"old"})
    (tmp_path / "notes").write_text("mine")
    files = dict.fromkeys(["deep/a", "../notes", str(tmp_path / "notes"), "gone"], "")
    (tmp_path / "out" / LIST).write_text(json.dumps({"version": 1, "run": "x", "files": files}))
    Folder(tmp_path / "out", 2).write({"b": b"new"})
    assert [(tmp_path / name).read_bytes() for name in ("notes", "out-earlier-1/deep/a")] == [b"mine", b"old"]


def test_checking_leaves_no_trace(tmp_path):
    Folder(tmp_path / "new/out", 1).check(["a"])
    assert not held(tmp_path)


def test_amending_keeps_no_copy_and_remembers_what_the_user_edited(tmp_path):
    folder = Folder(tmp_path / "out[1]")
    folder.write({"ours.csv": b"first", "edited.csv": b"first"})
    (folder.path / "edited.csv").write_bytes(b"the user's")
    folder.amend({"ours.csv": b"amended", "edited.csv": b"the user's, amended"})
    assert folder.earlier() == []
    folder.write({"ours.csv": b"second", "edited.csv": b"second"})
    [earlier] = folder.earlier()
    assert {path.name: path.read_bytes() for path in earlier.iterdir()} == {"edited.csv": b"the user's, amended"}


def test_a_run_is_set_aside_where_pathlib_cannot_tell_a_mount(tmp_path, monkeypatch):
    monkeypatch.delattr(Path, "is_mount")  # on Windows it raises, before Python 3.12
    Folder(tmp_path / "out", 1).write({"a": b"old"})
    Folder(tmp_path / "out", 2).write({"a": b"new"})
    assert (tmp_path / "out-earlier-1/a").read_bytes() == b"old"
