"""Z-Image in diffusers."""

import diffusers
import torch
from diffusers.loaders.single_file_utils import convert_z_image_transformer_checkpoint_to_diffusers
from family import FULL_VAE, QWEN3_4B, SIXTEEN_CHANNELS, SMALL_VAE, Case, QwenTokenizer, qwen, small_qwen

NETWORKS = {
    "transformer": lambda config: diffusers.ZImageTransformer2DModel(**config),
    "text_encoder": qwen,
    "vae": lambda config: diffusers.AutoencoderKL(**config),
}
ORIGINAL_NAMES = [
    (r"^all_(\w+)\.2-1", r"\1"),
    (r"to_[qkv]\.", "qkv."),
    (r"to_out\.0", "out"),
    (r"norm_([qk])", r"\1_norm"),
]
convert = convert_z_image_transformer_checkpoint_to_diffusers


def small(**transformer: object) -> dict:
    blocks = {"n_layers": 2, "n_refiner_layers": 1, "cap_feat_dim": 16}
    return {"transformer": blocks | transformer, "text_encoder": small_qwen(3), "vae": SMALL_VAE | SIXTEEN_CHANNELS}


CASES = [
    # The prompt is padded to 64 tokens, and the negative to 32.
    Case("zimage", small(dim=96, n_heads=3, n_kv_heads=3, axes_dims=[8, 12, 12]), {"shift": 6.0},
         {"prompt": "a red fox in the snow, at dusk, " * 3 + "(sharp:1.2) #f80", "cfg": 3}),
    # As in the published model, its feed-forward layers reach far beyond f16: to half a million.
    Case("zimage-turbo", small(dim=384, n_heads=3, n_kv_heads=3, n_layers=1), {"shift": 3.0}, {"size": "128x64"},
         in_parts=True, changes={"layers.0.feed_forward.w3": [400, 0], "layers.0.feed_forward.w2": [400, 0]}),
]  # fmt: skip
FULL = Case("zimage", {"transformer": {}, "text_encoder": QWEN3_4B, "vae": FULL_VAE | SIXTEEN_CHANNELS}, {"shift": 3.0})


def pipeline(networks: dict, _t5_folder: str) -> diffusers.DiffusionPipeline:
    return diffusers.ZImagePipeline(**networks, tokenizer=QwenTokenizer())


def guidance(_pipeline: diffusers.DiffusionPipeline, settings: dict) -> dict:
    return {"guidance_scale": settings["cfg"] - 1, "negative_prompt": settings["negative"]}  # It counts from 0.


def read(pipe: diffusers.DiffusionPipeline, prompt: str) -> dict[str, torch.Tensor]:
    return {"context": pipe.encode_prompt(prompt, pipe.text_encoder.device, False)[0][0]}


def flow(pipe: diffusers.DiffusionPipeline, x: torch.Tensor, sigma: float, context: torch.Tensor) -> torch.Tensor:
    return -pipe.transformer([x[:, None]], torch.tensor([1 - sigma], device=x.device), [context]).sample[0]


def decode(pipe: diffusers.DiffusionPipeline, x: torch.Tensor) -> torch.Tensor:
    return pipe.vae.decode(x[None] / pipe.vae.config.scaling_factor + pipe.vae.config.shift_factor).sample
