"""CPU time and memory of `regnb check` on a made-up corpus, and on one ten times as large. Every picture is in play."""

import io
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image


def write_corpus(folder: Path, mentions: int) -> Path:
    photograph, pictures = io.BytesIO(), mentions // 10
    Image.effect_noise((100, 75), 60).resize((1600, 1200)).save(photograph, "jpeg")
    (folder / "pictures").mkdir()
    (folder / "photograph").write_bytes(photograph.getvalue())
    for number in range(pictures):
        (folder / "pictures" / f"p{number}.jpg").hardlink_to(folder / "photograph")
    rows = (f"{n // 100},{'AB'[n % 2]},I think that [the big one](p{n % pictures}) is next\n" for n in range(mentions))
    (folder / "chat.csv").write_text("dialogue,speaker,text\n" + "".join(rows))
    return folder / "chat.csv"


for mentions in (20_000, 200_000):
    with TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("regnb"), "check", write_corpus(Path(folder), mentions), "--json"]
        _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
        gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
        print(f"{mentions} mentions: {usage.ru_utime + usage.ru_stime:.1f} s, {gigabytes:.2f} GB, exit status {status}")
