"""FLUX.2 klein in diffusers."""

import diffusers
import torch
from diffusers.loaders.single_file_utils import convert_flux2_transformer_checkpoint_to_diffusers
from family import FULL_VAE, QWEN3_4B, SMALL_VAE, Case, QwenTokenizer, qwen, small_qwen
from torch.nn.functional import pixel_shuffle, pixel_unshuffle

NETWORKS = {
    "transformer": lambda config: diffusers.Flux2Transformer2DModel(**config),
    "text_encoder": qwen,
    "vae": lambda config: diffusers.AutoencoderKLFlux2(**config),
}
ORIGINAL_NAMES = [
    (r"^x_embedder", "img_in"),
    (r"^context_embedder", "txt_in"),
    (r"^time_guidance_embed\.timestep_embedder\.linear_1", "time_in.in_layer"),
    (r"^time_guidance_embed\.timestep_embedder\.linear_2", "time_in.out_layer"),
    (r"(modulation\w*)\.linear", r"\1.lin"),
    (r"^norm_out\.linear", "final_layer.adaLN_modulation.1"),
    (r"^proj_out", "final_layer.linear"),
    (r"^single_transformer_blocks(\.\d+)\.attn", r"single_blocks\1"),
    (r"^transformer_blocks", "double_blocks"),
    (r"attn\.add_[qkv]_proj", "txt_attn.qkv"),
    (r"attn\.to_add_out", "txt_attn.proj"),
    (r"attn\.norm_added_", "txt_attn.norm_"),
    (r"\.attn\.to_[qkv]\.", ".img_attn.qkv."),
    (r"\.attn\.to_out\.0", ".img_attn.proj"),
    (r"\.attn\.", ".img_attn."),
    (r"norm_q\.weight", "norm.query_norm.scale"),
    (r"norm_k\.weight", "norm.key_norm.scale"),
    (r"\.ff\.", ".img_mlp."),
    (r"\.ff_context\.", ".txt_mlp."),
    (r"linear_in", "0"),
    (r"linear_out", "2"),
    (r"to_qkv_mlp_proj", "linear1"),
    (r"to_out", "linear2"),
]
convert = convert_flux2_transformer_checkpoint_to_diffusers


def small(**transformer: object) -> dict:
    blocks = {"num_layers": 2, "num_single_layers": 2, "joint_attention_dim": 48, "guidance_embeds": False}
    return {"transformer": blocks | transformer, "text_encoder": small_qwen(28), "vae": SMALL_VAE}


BY_SIZE = {"use_dynamic_shifting": True}
VARIANCE = {"running_var": [2, 1.5], "running_mean": [3, 0]}
CASES = [
    Case("klein-base", small(attention_head_dim=32, num_attention_heads=2, axes_dims_rope=[8] * 4), BY_SIZE,
         {"cfg": 3, "negative": "", "steps": 2}, changes=VARIANCE),
    # Its text's stream reaches beyond f16.
    Case("klein", small(num_attention_heads=1, num_layers=1), BY_SIZE, {"size": "48x64"}, in_parts=True,
         changes=VARIANCE | {"txt_mlp.2": [300, 0], "txt_mlp.0": [12, 0]}),
]  # fmt: skip
KLEIN_4B = {
    "num_layers": 5, "num_single_layers": 20, "num_attention_heads": 24, "joint_attention_dim": 7680,
    "guidance_embeds": False,
}  # fmt: skip
FULL = Case("klein4b", {"transformer": KLEIN_4B, "text_encoder": QWEN3_4B, "vae": FULL_VAE}, BY_SIZE, changes=VARIANCE)


def pipeline(networks: dict, _t5_folder: str) -> diffusers.DiffusionPipeline:
    return diffusers.Flux2KleinPipeline(**networks, tokenizer=QwenTokenizer())


def guidance(_pipeline: diffusers.DiffusionPipeline, settings: dict) -> dict:
    return {"guidance_scale": settings["cfg"]}


def read(pipe: diffusers.DiffusionPipeline, prompt: str) -> dict[str, torch.Tensor]:
    return {"context": pipe.encode_prompt(prompt, pipe.text_encoder.device)[0][0]}


def flow(pipe: diffusers.DiffusionPipeline, x: torch.Tensor, sigma: float, context: torch.Tensor) -> torch.Tensor:
    patches = pixel_unshuffle(x[None], 2)
    ids = {"img_ids": pipe._prepare_latent_ids(patches), "txt_ids": pipe._prepare_text_ids(context[None])}
    ids = {name: each.to(x.device) for name, each in ids.items()}
    out = pipe.transformer(pipe._pack_latents(patches), context[None], x.new_tensor([sigma]), **ids).sample
    return pixel_shuffle(out.mT.reshape(patches.shape), 2)


def decode(pipe: diffusers.DiffusionPipeline, x: torch.Tensor) -> torch.Tensor:
    norm = pipe.vae.bn
    deviation = (norm.running_var + pipe.vae.config.batch_norm_eps).sqrt()
    patches = pixel_unshuffle(x[None], 2) * deviation[:, None, None] + norm.running_mean[:, None, None]
    return pipe.vae.decode(pixel_shuffle(patches, 2).to(x.dtype)).sample
