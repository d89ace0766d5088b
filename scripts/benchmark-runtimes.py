"""The partner's three towers in PyTorch, ONNX Runtime and OpenVINO, on one thread in float32.

It needs `pip install onnx onnxruntime openvino`. It prints CPU seconds for one input, and how far the outputs differ.
"""

import time
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime
import openvino
import torch
import transformers

from regnb.partner.looking import SPEAKER
from regnb.settings import Settings


class Tower(torch.nn.Module):
    def __init__(self, model, run):
        super().__init__()
        self.model, self.run = model, run

    def forward(self, values):
        return self.run(self.model, values)


def timed(run):
    run()
    start = time.process_time()
    outputs = [run() for _ in range(2)]
    return (time.process_time() - start) / 2, np.asarray(outputs[0])


def compare(name, tower, values, path):
    torch.onnx.export(tower.eval(), (values,), path, input_names=["values"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    onnx = onnxruntime.InferenceSession(path, options)
    vino = openvino.Core().compile_model(path, "CPU", {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"})
    seconds, ours = timed(lambda: tower(values))
    print(f"{name}: PyTorch {seconds:.2f} s", end="")
    for label, run in {"ONNX Runtime": lambda feed: onnx.run(None, feed), "OpenVINO": vino}.items():
        seconds, theirs = timed(lambda run=run: run({"values": values.numpy()})[0])
        print(f", {label} {seconds:.2f} s (off by {np.abs(theirs - ours).max():.0e})", end="")
    print(flush=True)


torch.set_num_threads(1)
siglip = transformers.AutoModel.from_pretrained(Settings.listener)
smol = transformers.AutoModelForImageTextToText.from_pretrained(SPEAKER, dtype=torch.float32).model.vision_model
pooled, encoded = lambda model, x: model(x).pooler_output, lambda model, x: model(x).last_hidden_state
with TemporaryDirectory() as folder, torch.no_grad():
    compare("SigLIP's text", Tower(siglip.text_model, pooled), torch.randint(1000, (1, 64)), f"{folder}/text.onnx")
    compare("SigLIP's vision", Tower(siglip.vision_model, pooled), torch.randn(1, 3, 224, 224), f"{folder}/small.onnx")
    compare("SmolVLM's vision", Tower(smol.encoder, encoded), torch.randn(1, 1024, 768), f"{folder}/large.onnx")
