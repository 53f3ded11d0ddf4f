"""Runs `virgule bench --check`, and times PyTorch on the same work and the same hardware."""

import argparse
import json
import os
import time
from pathlib import Path
from typing import Any

import engines
import torch
import transformers as hf
from engines import Engine
from harness import compared, output_of

SECONDS = 2


def tokens_per_second(engine: Engine, ids: torch.Tensor) -> float:
    """As in Virgule, two runs are not timed, and each run's result is read on the host."""
    for _ in range(2):
        engine(ids, None)
    runs = 0
    start = time.perf_counter()
    while time.perf_counter() - start < SECONDS:
        engine(ids, None)
        runs += 1
    return float(runs * ids.numel() / (time.perf_counter() - start))


def race(check: dict[str, Any], device: str) -> None:
    speed = check["speed"]
    # PyTorch has nothing like int8 training, so it stays in f32 there.
    precision = "f32" if check["precision"] == "int8" else check["precision"]
    torch.backends.cuda.matmul.allow_tf32 = check["device"].startswith("cuda")
    config = hf.AutoConfig.for_model(**speed["config"], num_labels=engines.LABELS)
    model = hf.AutoModelForTokenClassification.from_config(config).to(device).eval()
    ids = torch.randint(config.vocab_size, (speed["windows"], speed["length"]))
    theirs = {"predicting": tokens_per_second(engines.prediction(model, precision), ids)}
    step = engines.training(model, speed["adapter_rank"], precision)
    theirs["training"] = tokens_per_second(step, ids)
    for work, their_speed in theirs.items():
        peer = {f"PyTorch {precision} on {device}": their_speed}
        row = compared(f"{work} in {check['precision']}", speed[work], peer)
        print(f"| {check['device']} {row}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--virgule", type=Path, default=Path("target/virgule-gpu"))
    parser.add_argument("--device", default="auto", help="Virgule's device")
    parser.add_argument("--torch-device", help="PyTorch's [default: its GPU, if Virgule has one]")
    options = parser.parse_args()
    engines.set_up(os.cpu_count() or 1)
    # A build with `tch` loads this PyTorch's libraries.
    folders = [f"{torch.__path__[0]}/lib", os.environ.get("LD_LIBRARY_PATH")]
    os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
    command = [options.virgule.resolve(), "bench", "--check", "--json", "--device", options.device]
    checks = json.loads(output_of(command))

    device = options.torch_device or "cpu"
    if not options.torch_device and checks[0]["device"] not in ("cpu", "tch"):
        device = str(torch.accelerator.current_accelerator(check_available=True) or "cpu")
    print("Every family passes. The speeds are tokens a second.\n")
    print("| Device | Work | Virgule | Beside | Ratio |\n|---|---|---|---|---|")
    for check in checks:
        race(check, device)


if __name__ == "__main__":
    main()
