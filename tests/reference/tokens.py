"""Make 1,000 varied prompts, and record the ids that transformers' CLIPTokenizer gives them.

usage: tokens.py TOKENIZER_DIR OUT_JSONL    (each line: [prompt, ids])
"""

import json
import random
import sys
import unicodedata
from pathlib import Path

from transformers import CLIPTokenizer

COUNT = 1000
FIXED = ["", " ", "a fox", "CAFÉ 狐 🦊 it's 2024!!", "A red apple, café 🍎", "a" * 101, "ab" * 40, "!" * 33, "a\0b"]
POOLS = [
    "a the of fox castle masterpiece photorealistic bokeh 8k 1girl HDR Rembrandt cyberpunk octane_render",
    "it's DON'T we're I'VE i'm she'll he'd o'clock rock'n'roll it’s ''s 'S 'tis '' ' l'été it'ſ",
    "2024 3.14 16:9 1,000 f/1.8 35mm ½ ² Ⅷ ٣٤ ४२ ① ４Ｋ -0 1e9 90s",
    ", . ,, ... !!! ?! (red:1.2) [a|b] <lora:ink:0.5> \\(x\\) &amp; #tag @me — « » “q” $5 € ™ ° </w> <| |> _",
    "café CAFÉ naïve Ångström Straße STRAẞE İstanbul ıI Œuvre São Łódź Việt ǅ ﬁn \u212b \u212a \u2126 Z̷̢͈a̐l̈́",
    "лиса ЛИСА Ёж ΟΔΟΣ αλεπού 狐 赤い狐 キツネ ｷﾂﾈ 여우 ثَعْلَب שׁוּעָל लोमड़ी \u0958 จิ้งจอก მელა ᲛᲔᲚᲐ Աղվես ቀበሮ ᏣᎳᎩ",
    "🦊 🍎🍎 ❤️ ❤ 👍🏽 👨‍👩‍👧 🇯🇵 1️⃣ ✨ ☕ 🏳️‍🌈 𝐁𝐨𝐥𝐝 𐐀 :-) ¯\\_(ツ)_/¯ \ufffd \ue000",
    "<|endoftext|> <|startoftext|> <|ENDOFTEXT|> <|StartOfText|> <|endoftext| endoftext|> <|pad|>",
]
GAPS = (
    [" "] * 12
    + [", "] * 4
    + [""] * 5
    + ["  ", "\r\n", *"\t\n\v\f\x1c\x7f\x85\xa0\xad\u1680\u180e\u2003\u200b\u2028\u3000\ufeff"]
)
RANGES = [
    (0x21, 0x7F),
    (0xA1, 0x250),
    (0x300, 0x530),
    (0x900, 0xE60),
    (0x1E00, 0x2200),
    (0x3041, 0x9FA0),
    (0xAC00, 0xD7A4),
]


def piece(rng: random.Random, words: list[str]) -> str:
    chance = rng.random()
    if chance < 0.2:
        return rng.choice([str.lower, str.lower, str.upper, str.title])(rng.choice(words))
    if chance < 0.3:
        first, last = rng.choice(RANGES)
        drawn = (chr(rng.randrange(first, last)) for _ in range(rng.randint(1, 4)))
        # Libraries differ in their version of Unicode, so keep to characters that all of them know.
        return "".join(c for c in drawn if unicodedata.ucd_3_2_0.category(c) != "Cn")
    text = rng.choice(rng.choice(POOLS).split())
    return unicodedata.normalize("NFD", text) if rng.random() < 0.15 else text


def main(folder: Path, out: Path) -> None:
    tokenizer, rng = CLIPTokenizer.from_pretrained(folder), random.Random(0)
    words = sorted(t.removesuffix("</w>") for t in tokenizer.get_vocab() if t.isascii() and t.endswith("</w>"))
    prompts = dict.fromkeys(FIXED)
    while len(prompts) < COUNT:
        prompts["".join(piece(rng, words) + rng.choice(GAPS) for _ in range(rng.randint(1, 7)))] = None
    rows = ([prompt, tokenizer(prompt, add_special_tokens=False).input_ids] for prompt in prompts)
    out.write_text("".join(json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
