"""Translate source.txt into systems/ with three public models. Needs torch, transformers, sentencepiece."""

from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

FOLDER = Path(__file__).parent
MODELS = ["google-t5/t5-small", "google/flan-t5-small", "google/flan-t5-base"]
PROMPT = "translate English to German: "
BATCH_SIZE = 32
MAX_TOKENS = 80


def translate(model_name: str, segments: list[str]) -> list[str]:
    tokenizer = AutoTokenizer.from_pretrained(model_name)
    model = AutoModelForSeq2SeqLM.from_pretrained(model_name)
    outputs = []
    for start in range(0, len(segments), BATCH_SIZE):
        prompts = [PROMPT + segment for segment in segments[start : start + BATCH_SIZE]]
        batch = tokenizer(prompts, padding=True, return_tensors="pt")
        tokens = model.generate(**batch, do_sample=False, num_beams=1, max_new_tokens=MAX_TOKENS)
        outputs += tokenizer.batch_decode(tokens, skip_special_tokens=True)
    return outputs


if __name__ == "__main__":
    torch.set_num_threads(1)
    source = (FOLDER / "source.txt").read_text(encoding="utf-8").splitlines()
    for name in MODELS:
        path = FOLDER / "systems" / f"{name.split('/')[1]}.txt"
        path.write_text("\n".join(translate(name, source)) + "\n", encoding="utf-8")
