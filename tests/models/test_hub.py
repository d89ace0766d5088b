"""Downloads from a hub on loopback, which then hangs up. The hub's address is read at import, so in a new process."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import flask
import open_clip
import pytest
import torch
from werkzeug.serving import make_server

COMMIT = "c0ffee" + "0" * 34
PROGRAM = """
import json, sys, time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from uuid import uuid4

import open_clip, regnb, torch
from huggingface_hub import constants, hf_hub_download

folder, found = Path(sys.argv[1]), {}
time.sleep = lambda _: None  # the hub's client waits between its tries
open_clip.add_model_config(folder / "Tiny.json")
open_clip.pretrained._PRETRAINED["Tiny"] = {"tag": {"hf_hub": "made/clip/"}}


def embed(name):
    cache = folder / uuid4().hex
    try:
        if name == "clip":
            return regnb.OpenClipListener("Tiny", "tag", cache=cache).embed_texts(["a dog"]).tolist()
        return regnb.LocalListener(name, precision="float32", cache=cache).embed_texts(["a dog"]).tolist()
    except Exception as error:
        return f"{type(error).__name__}: {error}"


for file in ("config.json", "model.safetensors", "processor_config.json"):
    hf_hub_download("made/part", file)
found["up"] = [embed(name) for name in ("made/whole", "made/part", "clip")]
(folder / "down").touch()
with ThreadPoolExecutor(3) as pool:
    found["down"] = list(pool.map(embed, ("made/whole", "made/part", "clip")))
found["calls"] = (folder / "down").read_text()
found["left"] = [constants.HF_HUB_OFFLINE, torch.nn.Linear(1, 1).weight.is_meta]
found["absent"] = embed("made/absent")
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def found(tiny_listener, tmp_path_factory):
    folder, app = tmp_path_factory.mktemp("hub"), flask.Flask("hub")
    vision = {"image_size": 32, "layers": 1, "width": 64, "patch_size": 8}
    config = {"embed_dim": 16, "vision_cfg": vision, "text_cfg": {"width": 8, "heads": 2, "layers": 1}}
    (folder / "Tiny.json").write_text(json.dumps(config))
    torch.save(open_clip.CLIP(**config).state_dict(), folder / "open_clip_pytorch_model.bin")

    @app.before_request
    def hang_up():
        if (folder / "down").exists():
            (folder / "down").write_text(flask.request.path)
            flask.request.environ["werkzeug.socket"].shutdown(2)

    @app.get("/made/<name>/resolve/<revision>/<path:file>")
    def download(name, revision, file):
        path, headers = (folder if name == "clip" else Path(tiny_listener)) / file, {"X-Repo-Commit": COMMIT}
        if not path.is_file():
            return "", 404, headers | {"X-Error-Code": "EntryNotFound"}
        return path.read_bytes(), headers | {"ETag": hashlib.sha256(path.read_bytes()).hexdigest()}

    @app.get("/api/models/made/<name>/<path:rest>")
    def describe(name, rest):
        if rest.startswith("revision"):
            return {"id": f"made/{name}", "sha": COMMIT}
        files = Path(tiny_listener).iterdir() if rest.count("/") == 1 else []
        return [{"type": "file", "path": path.name, "size": path.stat().st_size, "oid": "0"} for path in files]

    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    own = {"HF_ENDPOINT": f"http://127.0.0.1:{server.port}", "HF_HOME": str(folder / "home")}
    others = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    try:
        command = [sys.executable, "-c", PROGRAM, folder]
        return json.loads(subprocess.check_output(command, env=others | own, timeout=300))
    finally:
        server.shutdown()


@pytest.mark.slow
def test_models_on_disk_load_together_and_without_the_hub(found):
    assert all(isinstance(embedding, list) for embedding in found["up"]), found["up"]
    assert found["down"] == found["up"] and found["calls"] == "" and found["left"] == [False, False]


def test_a_model_that_is_partly_on_disk_gets_the_rest(found):
    assert found["up"][1] == found["up"][0]


def test_a_hub_that_hangs_up_on_a_new_model(found):
    assert found["absent"].startswith("RegnbError: Cannot load the model 'made/absent'")
