"""Writes this folder's vocabularies from their makers' files: pack.py qwen.tiktoken tokenizer.json"""

import base64
import json
import struct
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

HERE = Path(__file__).parent
HEADER = b"tintype strings 1\n"
# What Qwen3's tokenizer_config.json adds after the ranks, in order.
QWEN3_ADDED = """
    <|endoftext|> <|im_start|> <|im_end|> <|object_ref_start|> <|object_ref_end|> <|box_start|> <|box_end|>
    <|quad_start|> <|quad_end|> <|vision_start|> <|vision_end|> <|vision_pad|> <|image_pad|> <|video_pad|>
    <tool_call> </tool_call> <|fim_prefix|> <|fim_middle|> <|fim_suffix|> <|fim_pad|> <|repo_name|> <|file_sep|>
    <tool_response> </tool_response> <think> </think>
"""
LONGEST_REPLACED = 5  # Bytes. transformers never looks up more at once.


def write(name: str, strings: Iterable[bytes]) -> None:
    (HERE / name).write_bytes(HEADER + b"".join(bytes([len(string)]) + string for string in strings))


def replacements(charsmap: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Walks SentencePiece's double-array trie, whose leaves point into the texts that follow it."""
    (size,) = struct.unpack_from("<I", charsmap)
    units, texts = struct.unpack_from(f"<{size // 4}I", charsmap, 4), charsmap[4 + size :]

    def walk(node: int, key: bytes) -> Iterator[tuple[bytes, bytes]]:
        unit = units[node]
        base = node ^ (unit >> 10 << ((unit & 0x200) >> 6))
        if key and unit & 0x100:
            start = units[base] & 0x7FFFFFFF
            yield key, texts[start : texts.index(0, start)]
        for byte in range(1, 256) if len(key) < LONGEST_REPLACED else ():
            if units[base ^ byte] & 0x800000FF == byte:
                yield from walk(base ^ byte, key + bytes([byte]))

    return walk(0, b"")


def main() -> None:
    ranks = [base64.b64decode(line.split()[0]) for line in Path(sys.argv[1]).read_bytes().splitlines()]
    write("qwen-pieces.bin", ranks + QWEN3_ADDED.encode().split())

    t5 = json.loads(Path(sys.argv[2]).read_bytes())
    write("t5-pieces.bin", (piece.encode() for piece, _ in t5["model"]["vocab"]))
    write("t5-scores.bin", (struct.pack("<f", score) for _, score in t5["model"]["vocab"]))
    charsmap = base64.b64decode(t5["normalizer"]["normalizers"][0]["precompiled_charsmap"])
    write("t5-replacements.bin", (text for pair in replacements(charsmap) for text in pair))


if __name__ == "__main__":
    main()
