"""The windows that a peer runs, and PyTorch, set up as its makers advise."""

import ctypes
import json
import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peft
import torch
import transformers as hf

LABELS = 6
HALVES = {"bf16": torch.bfloat16, "f16": torch.float16}

Window = list[int]
Clock = Callable[[], float]
# Takes a batch's token ids and attention mask. PyTorch needs no mask if nothing is padded.
Engine = Callable[[torch.Tensor, torch.Tensor | None], Any]


@dataclass
class Workload:
    """The windows that Virgule ran, and the words that it was credited with."""

    words: int
    batches: list[list[Window]]

    @classmethod
    def read(cls, path: Path) -> "Workload":
        """Reads what `virgule bench --windows` wrote."""
        return cls(**json.loads(path.read_text()))

    def in_batches_of(self, size: int) -> "Workload":
        windows = sorted((window for batch in self.batches for window in batch), key=len)
        return Workload(
            self.words, [windows[at : at + size] for at in range(0, len(windows), size)]
        )

    def words_per_second(self, engine: Engine, clock: Clock) -> float:
        inputs = [padded(batch) for batch in self.batches]
        start = clock()
        for ids, mask in inputs:
            engine(ids, mask)
        return self.words / (clock() - start)

    def best_for(self, engine: Engine, clock: Clock) -> "Workload":
        """The same windows at the batch size that suits `engine` on the first 16. Warms it up."""
        sample = [window for batch in self.batches for window in batch][:16]
        engine(*padded(sample[:1]))
        speeds = {
            size: Workload(1, [sample]).in_batches_of(size).words_per_second(engine, clock)
            for size in sorted({1, min(4, len(sample)), len(sample)})
        }
        return self.in_batches_of(max(speeds, key=speeds.__getitem__))


def set_up(threads: int) -> None:
    """Also makes glibc keep freed memory, as our allocator does, to spare PyTorch page faults."""
    torch.set_num_threads(threads)
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
        ctypes.CDLL(None).mallopt(mmap_max, 0)


def padded(batch: Sequence[Window]) -> tuple[torch.Tensor, torch.Tensor]:
    """The mask hides the filler, so any token id will do."""
    rows = [torch.tensor(window) for window in batch]
    pad = torch.nn.utils.rnn.pad_sequence
    return pad(rows, batch_first=True), pad([torch.ones_like(row) for row in rows], True)


def classifier(base: str) -> Any:
    """A base under an untrained head. It stays in evaluation mode, which turns its dropout off."""
    loader = hf.AutoModelForTokenClassification
    return loader.from_pretrained(base, num_labels=LABELS, dtype=torch.float32).eval()


def has_bf16() -> bool:
    return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())


def autocast(model: Any, precision: str) -> Any:
    return torch.autocast(model.device.type, HALVES.get(precision), enabled=precision in HALVES)


def prediction(model: Any, precision: str) -> Engine:
    def predict(ids: torch.Tensor, mask: torch.Tensor | None) -> Any:
        with torch.inference_mode(), autocast(model, precision):
            return model(ids.to(model.device), mask).logits.cpu()

    return predict


def training(model: Any, adapter_rank: int | None, precision: str) -> Engine:
    """One step of AdamW: on every weight or, with a rank, on adapters and the head."""
    if adapter_rank:
        adapters = peft.LoraConfig(
            task_type="TOKEN_CLS",
            r=adapter_rank,
            lora_alpha=2 * adapter_rank,
            target_modules=r".*layers?\.\d+\..*(query|key|value|dense|Wqkv|Wi|Wo)",
        )
        model = peft.get_peft_model(model, adapters).eval()
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(trained, lr=4e-5, weight_decay=0, fused=True)

    def step(ids: torch.Tensor, mask: torch.Tensor | None) -> float:
        ids = ids.to(model.device)
        # Which label a token has does not change the work.
        with autocast(model, precision):
            loss = model(input_ids=ids, attention_mask=mask, labels=ids % LABELS).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        return float(loss.item())

    return step
