"""The rows in which Virgule's whole process, with its start, runs against a loaded pipeline."""

from collections.abc import Callable, Iterator
from functools import partial

import engines
import torch
import transformers as hf
from harness import Harness, Row, compared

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


def xlm_roberta_large() -> Callable[[str], object]:
    """transformers' pipeline on random weights, which take as long as trained ones."""
    config = hf.AutoConfig.from_pretrained(XLM_R, num_labels=engines.LABELS, **LARGE)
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
    theirs = {"XLM-R large (random weights) in transformers' pipeline": medians["peer"]}
    for name in names:
        yield name, compared(f"the whole job, {len(words):,} words", medians[name], theirs)
