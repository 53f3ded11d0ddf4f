"""ONNX Runtime and OpenVINO, on a graph that `virgule convert` wrote."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

from engines import Engine, Window, padded

# These libraries report to their makers as soon as they are imported, unless told not to.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import nncf
import onnxruntime
import openvino
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic


def inputs(ids: torch.Tensor, mask: torch.Tensor) -> dict[str, object]:
    return {"input_ids": ids.numpy(), "attention_mask": mask.numpy()}


def onnx_runtime(graph: Path, precision: str, threads: int) -> Engine:
    """In int8 it quantises activations as it runs, as its makers advise for transformers."""
    if precision == "int8":
        quantised = graph.with_name("int8.onnx")
        quantize_dynamic(
            graph,
            quantised,
            op_types_to_quantize=["MatMul"],
            weight_type=QuantType.QInt8,
            per_channel=True,
            # Without VNNI, sums of 8-bit weights would saturate.
            reduce_range=not torch.cpu._is_vnni_supported(),
        )
        graph = quantised
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    return lambda ids, mask: session.run(["logits"], inputs(ids, mask))[0]


def open_vino(graph: Path, precision: str, threads: int, calibration: list[Window]) -> Engine:
    """In int8 it has NNCF's static quantisation for transformers."""
    core = openvino.Core()
    model = core.read_model(graph)
    settings: dict[str, object] = {"INFERENCE_NUM_THREADS": threads}
    if precision == "int8":
        samples = nncf.Dataset([inputs(*padded([window])) for window in calibration])
        # Its progress bars would land in the table.
        with redirect_stdout(sys.stderr):
            model = nncf.quantize(
                model, samples, model_type=nncf.ModelType.TRANSFORMER, subset_size=len(calibration)
            )
    else:
        settings["INFERENCE_PRECISION_HINT"] = "f32"
    compiled = core.compile_model(model, "CPU", settings)
    return lambda ids, mask: compiled(inputs(ids, mask))["logits"]
