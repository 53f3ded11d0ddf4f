"""The rows in which Virgule's whole process, with its start, runs against a peer that is loaded."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import engines
import torch
import transformers as hf
from engines import Workload
from harness import Harness, Row, at_least

# The member of `en-fast` that reads the text, which is distilroberta-base with adapters.
EN_FAST = Path(__file__).resolve().parent.parent / "checkpoints/en-fast/speech"
PROCESS_WORDS = 20_000
JOB_WORDS = 5000

# XLM-R large has the base model's tokenizer, and differs from its config in these sizes.
XLM_R = "FacebookAI/xlm-roberta-base"
LARGE = {
    "hidden_size": 1024,
    "intermediate_size": 4096,
    "num_attention_heads": 16,
    "num_hidden_layers": 24,
}
# deepmultilingualpunctuation's chunks, in words.
CHUNK, CHUNK_OVERLAP = 230, 5


def process(harness: Harness, work: Path) -> Iterator[tuple[str, Row]]:
    """`predict` in f32 with adapters, against PyTorch's forward passes without any."""
    words = harness.sized(PROCESS_WORDS)
    text, windows = harness.text("process.tsv", words), harness.scratch / "windows.json"
    spec = harness.ensemble(EN_FAST, 128)
    harness.bench(spec, text, "--precision", "int8", "--repeats", 1, "--windows", windows)
    engine = engines.pytorch(engines.classifier("distilbert/distilroberta-base", work))
    batched = Workload.read(windows).best_for(engine, harness.clock)

    def speed() -> float:
        command = ["predict", spec, text, "--out", harness.scratch / "process"]
        return words / harness.seconds_and_bytes(*command, "--precision", "f32")[0]

    peer = partial(batched.words_per_second, engine, harness.clock)
    ours, theirs = harness.medians({"ours": speed, "theirs": peer}).values()
    others = f"PyTorch's forward passes (batch {len(batched.batches[0])}) {theirs:,.0f}"
    row = at_least(f"f32 `predict` of {words:,} words", ours, others, ours / theirs, 1.15)
    yield "distilroberta-base with adapters", row


def xlm_roberta_large() -> Callable[[str], object]:
    """transformers' pipeline on random weights, which take as long as trained ones."""
    config = hf.AutoConfig.from_pretrained(XLM_R, num_labels=len(engines.LABELS), **LARGE)
    torch.manual_seed(0)
    model = hf.AutoModelForTokenClassification.from_config(config, dtype=torch.float32).eval()
    tokenizer = hf.AutoTokenizer.from_pretrained(XLM_R)
    pipeline: Callable[[str], object] = hf.pipeline(
        "token-classification", model=model, tokenizer=tokenizer, device="cpu"
    )
    return pipeline


def whole_job(harness: Harness) -> Iterator[tuple[str, Row]]:
    words, pipeline = harness.words(harness.sized(JOB_WORDS)), xlm_roberta_large()
    text = harness.write("job.txt", " ".join(words))
    starts = range(0, max(1, len(words) - CHUNK_OVERLAP), CHUNK - CHUNK_OVERLAP)

    def peer() -> float:
        start = harness.clock()
        for at in starts:
            pipeline(" ".join(words[at : at + CHUNK]))
        return len(words) / (harness.clock() - start)

    def speed(name: str) -> float:
        return len(words) / harness.seconds_and_bytes("punctuate", "--ensemble", name, text)[0]

    names = ["en", "en-fast"]
    pipeline(words[0])
    for name in names:
        harness.run("punctuate", "--ensemble", name, harness.write("word.txt", words[0]))
    medians = harness.medians({"peer": peer} | {name: partial(speed, name) for name in names})
    others = f"XLM-R large (random weights) in transformers' pipeline {medians['peer']:,.0f}"
    for name in names:
        cells = f"{medians[name]:,.0f}", others, f"{medians[name] / medians['peer']:.2f}"
        yield name, Row(f"the whole job, {len(words):,} words", *cells, "", None)
