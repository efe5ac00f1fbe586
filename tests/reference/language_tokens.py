"""Make varied prompts, and record the ids that tiktoken gives them for Qwen3, and transformers for T5.

usage: language_tokens.py QWEN_TIKTOKEN T5_DIR OUT_JSONL [COUNT]    (each line: [prompt, Qwen's ids, T5's ids])
"""

import json
import random
import sys
import unicodedata
from pathlib import Path

import tiktoken
from tiktoken.load import load_tiktoken_bpe
from tokens import FIXED, GAPS, piece
from transformers import T5TokenizerFast
from transformers.models.qwen2.tokenization_qwen2 import PRETOKENIZE_REGEX

# From Qwen3's added_tokens.json.
QWEN_ADDED = {
    "<|endoftext|>": 151643,
    "<|im_start|>": 151644,
    "<|im_end|>": 151645,
    "<|vision_start|>": 151652,
    "<tool_call>": 151657,
    "<|file_sep|>": 151664,
    "<think>": 151667,
    "</think>": 151668,
}
TAGS = [
    *QWEN_ADDED,
    *"<pad> </s> <unk> <extra_id_0> <extra_id_99> <extra_id_100> <THINK> <<think>> <div> ＜/s＞".split(),
]
MORE_GAPS = ["\n\n", " \n ", "   ", "\t\t", ".\n", "\r", "\0", "\u2581", "\u0301", "\ufe0f", "\u200d", "\uff9e"]


def main(ranks: str, t5_folder: str, out: Path, count: int) -> None:
    qwen = tiktoken.Encoding(
        "qwen", pat_str=PRETOKENIZE_REGEX, mergeable_ranks=load_tiktoken_bpe(ranks), special_tokens=QWEN_ADDED
    )
    t5, rng = T5TokenizerFast.from_pretrained(t5_folder), random.Random(0)
    words = [qwen.decode([token]).strip() for token in range(QWEN_ADDED["<|endoftext|>"])]
    words = [word for word in words if all(unicodedata.ucd_3_2_0.category(c) != "Cn" for c in word)]

    def part() -> str:
        text = rng.choice(TAGS) if rng.random() < 0.05 else piece(rng, words) + rng.choice(["", rng.choice(words)])
        return text + rng.choice(GAPS + MORE_GAPS)

    prompts = dict.fromkeys(FIXED)
    while len(prompts) < count:
        prompts["".join(part() for _ in range(rng.randint(1, 4)))] = None
    with out.open("w", encoding="utf-8") as file:
        for prompt in prompts:
            # transformers composes the text for Qwen, which tiktoken leaves to its caller.
            ids = qwen.encode(unicodedata.normalize("NFC", prompt), allowed_special="all")
            print(json.dumps([prompt, ids, t5(prompt).input_ids], ensure_ascii=False, separators=(",", ":")), file=file)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), int(sys.argv[4]) if len(sys.argv) > 4 else 1000)
