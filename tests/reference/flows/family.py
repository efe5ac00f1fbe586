"""What draw.py and full_size.py need to know of a family of flow transformers, and what those families share."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import tiktoken
import torch
from transformers import BatchEncoding, Qwen3Config, Qwen3Model
from transformers.models.qwen2.tokenization_qwen2 import PRETOKENIZE_REGEX

ASSETS = Path(__file__).resolve().parents[3] / "assets"
Shapes = dict[str, list[int]]

SMALL_VAE = {
    "block_out_channels": [32, 32, 32, 64],
    "down_block_types": ["DownEncoderBlock2D"] * 4,
    "up_block_types": ["UpDecoderBlock2D"] * 4,
    "layers_per_block": 1,
}
FULL_VAE = SMALL_VAE | {"block_out_channels": [128, 256, 512, 512], "layers_per_block": 2}
SIXTEEN_CHANNELS = {
    "latent_channels": 16, "scaling_factor": 0.3611, "shift_factor": 0.1159, "use_quant_conv": False,
    "use_post_quant_conv": False,
}  # fmt: skip
QWEN3_4B = {
    "hidden_size": 2560, "intermediate_size": 9728, "num_hidden_layers": 36, "num_attention_heads": 32,
    "num_key_value_heads": 8, "head_dim": 128, "vocab_size": 151936, "rope_theta": 1e6,
}  # fmt: skip


def small_qwen(layers: int) -> dict:
    heads = {"num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 16}
    return QWEN3_4B | heads | {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": layers}


def qwen(config: dict) -> torch.nn.Module:
    return Qwen3Model(Qwen3Config(**config))


@dataclass
class Case:
    name: str
    configs: dict[str, dict]  # By the subfolder of each network.
    scheduler: dict
    settings: dict = field(default_factory=dict)  # The worker's options.
    in_parts: bool = False  # Single files without configs, the transformer's under its makers' names.
    changes: dict = field(default_factory=dict)


def renamed(shapes: Shapes, rules: list[tuple[str, str]]) -> Shapes:
    """Each rule is applied in turn. Tensors that come to share a name are stacked."""
    result: Shapes = {}
    for name, (rows, *rest) in shapes.items():
        for pattern, replacement in rules:
            name = re.sub(pattern, replacement, name)
        result[name] = [result.get(name, [0])[0] + rows, *rest]
    return result


class QwenTokenizer:
    """tiktoken, with as much of transformers' interface and of Qwen3's chat template as the pipelines use."""

    def __init__(self) -> None:
        packed, pieces = (ASSETS / "vocabularies/qwen-pieces.bin").read_bytes(), []
        at = packed.index(b"\n") + 1
        while at < len(packed):
            pieces.append(packed[at + 1 : at + 1 + packed[at]])
            at += 1 + packed[at]
        self.padding = pieces.index(b"<|endoftext|>")
        ranks = {piece: rank for rank, piece in enumerate(pieces[: self.padding])}
        added = {piece.decode(): rank for rank, piece in enumerate(pieces) if rank >= self.padding}
        self.encoding = tiktoken.Encoding("", pat_str=PRETOKENIZE_REGEX, mergeable_ranks=ranks, special_tokens=added)

    def apply_chat_template(self, messages: list[dict], enable_thinking: bool, **_: object) -> str:
        thought = "" if enable_thinking else "<think>\n\n</think>\n\n"
        return f"<|im_start|>user\n{messages[0]['content']}<|im_end|>\n<|im_start|>assistant\n{thought}"

    def __call__(self, texts: str | list[str], max_length: int, **_: object) -> BatchEncoding:
        texts = [texts] if isinstance(texts, str) else texts
        rows = [self.encoding.encode(text, allowed_special="all")[:max_length] for text in texts]
        ids = [row + [self.padding] * (max_length - len(row)) for row in rows]
        mask = [[int(i < len(row)) for i in range(max_length)] for row in rows]
        return BatchEncoding({"input_ids": torch.tensor(ids), "attention_mask": torch.tensor(mask)})
