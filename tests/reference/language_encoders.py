"""Record what transformers' Qwen3 and T5 encoders give in f32: small seeded ones, and the trained flan-t5-small.

usage: language_encoders.py FLAN_T5_SMALL_DIR OUT_DIR
"""

import json
import random
import sys
from pathlib import Path

import seeded
import torch
from safetensors.torch import save_file
from transformers import Qwen3Config, Qwen3Model, T5Config, T5EncoderModel, T5TokenizerFast

F16_MAX = 65504
VOCABULARY, QWEN_PADDING = 96, 95
QWEN = {
    "vocab_size": VOCABULARY,
    "hidden_size": 24,
    "intermediate_size": 56,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "rms_norm_eps": 0.01,  # Large enough to matter.
    "rope_parameters": {"rope_type": "default", "rope_theta": 500.0},
}
T5 = {
    "vocab_size": VOCABULARY,
    "d_model": 24,
    "d_ff": 56,
    "num_layers": 2,
    "num_heads": 3,
    "d_kv": 16,
    "feed_forward_proj": "gated-gelu",
    "layer_norm_epsilon": 0.01,
}
# T5 leaves the scale of its scores to its queries.
T5_CHANGES = {"SelfAttention.q": [0.25, 0], "relative_attention_bias": [2, 0]}
LOUD_QWEN = {"layers.1.mlp.up_proj": [2**14, 0], "layers.1.mlp.down_proj": [4, 0]}
LOUD_T5 = T5_CHANGES | {"block.0.layer.1.DenseReluDense.wi_1": [2**15, 0], "block.0.layer.1.DenseReluDense.wo": [8, 0]}
CASES: list[dict] = [
    {"name": "qwen", "config": QWEN, "changes": {}, "taps": [3], "lengths": [1, 19, 70], "padded": 0},
    {"name": "qwen-padded", "config": QWEN, "changes": {}, "taps": [1, 2, 3], "lengths": [5, 30], "padded": 20},
    {"name": "qwen-loud", "config": QWEN, "changes": LOUD_QWEN, "taps": [3], "lengths": [40], "padded": 0},
    {"name": "t5", "config": T5, "changes": T5_CHANGES, "lengths": [9, 160], "padded": 140},
    {"name": "t5-loud", "config": T5, "changes": LOUD_T5, "lengths": [1, 40], "padded": 0},
]
PROMPT = "A red fox sleeps under a “café” sign, 35mm 狐"
PROMPT_ROWS = 24


def seeded_model(case: dict) -> torch.nn.Module:
    qwen = "taps" in case
    model = Qwen3Model(Qwen3Config(**QWEN)) if qwen else T5EncoderModel(T5Config(**T5))
    case["tensors"] = {name: list(tensor.shape) for name, tensor in model.named_parameters()}
    for name, tensor in model.named_parameters():
        tensor.copy_(torch.from_numpy(seeded.values(name, list(tensor.shape), case["changes"])))
    return model.eval()


def encode(model: torch.nn.Module, case: dict, text: list[int]) -> torch.Tensor:
    """As Flux2KleinPipeline and FluxPipeline call them."""
    length = case["padded"] or len(text)
    missing = max(0, length - len(text))
    if "taps" in case:
        ids = torch.tensor([text[:length] + [QWEN_PADDING] * missing])
        states = model(ids, attention_mask=ids != QWEN_PADDING, output_hidden_states=True).hidden_states
        result = torch.cat([states[tap] for tap in case["taps"]], dim=-1)
    else:
        output = model(torch.tensor([text[:-1][: length - 1] + text[-1:] + [0] * missing]), output_hidden_states=True)
        states, result = output.hidden_states, output.last_hidden_state
    case["peak"] = max(case.get("peak", 0), *(round(state.abs().max().item()) for state in states))
    return result[0]


def main(flan: Path, out: Path) -> None:
    rng, expected = random.Random(0), {}
    for case in CASES:
        model = seeded_model(case)
        case["texts"] = [[rng.randrange(QWEN_PADDING) for _ in range(length)] for length in case.pop("lengths")]
        expected[case["name"]] = torch.cat([encode(model, case, text) for text in case["texts"]])
        assert (case["peak"] > F16_MAX) == case["name"].endswith("loud"), case["peak"]

    ids = T5TokenizerFast.from_pretrained(flan)(PROMPT, padding="max_length", max_length=PROMPT_ROWS).input_ids
    expected["flan-t5-small"] = T5EncoderModel.from_pretrained(flan)(torch.tensor([ids]))[0][0]
    save_file(expected, out / "expected.safetensors")
    cases = ",\n".join(json.dumps(case, separators=(",", ":")) for case in CASES)
    (out / "cases.json").write_text(f'{{"prompt":{json.dumps(PROMPT)},"cases":[\n{cases}]}}\n')


if __name__ == "__main__":
    with torch.no_grad():
        main(Path(sys.argv[1]), Path(sys.argv[2]))
