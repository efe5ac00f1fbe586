"""FLUX.1 in diffusers."""

import diffusers
import torch
import transformers
from diffusers.loaders.single_file_utils import convert_flux_transformer_checkpoint_to_diffusers
from family import ASSETS, FULL_VAE, SIXTEEN_CHANNELS, SMALL_VAE, Case

NETWORKS = {
    "transformer": lambda config: diffusers.FluxTransformer2DModel(**config),
    "text_encoder": lambda config: transformers.CLIPTextModel(transformers.CLIPTextConfig(**config)),
    "text_encoder_2": lambda config: transformers.T5EncoderModel(transformers.T5Config(**config)),
    "vae": lambda config: diffusers.AutoencoderKL(**config),
}
ORIGINAL_NAMES = [
    (r"^x_embedder", "img_in"),
    (r"^context_embedder", "txt_in"),
    (r"^time_text_embed\.timestep_embedder", "time_in"),
    (r"^time_text_embed\.guidance_embedder", "guidance_in"),
    (r"^time_text_embed\.text_embedder", "vector_in"),
    (r"linear_1", "in_layer"),
    (r"linear_2", "out_layer"),
    (r"^norm_out\.linear", "final_layer.adaLN_modulation.1"),
    (r"^proj_out", "final_layer.linear"),
    (r"^single_transformer_blocks(\.\d+)\.(attn\.to_[qkv]|proj_mlp)", r"single_blocks\1.linear1"),
    (r"^single_transformer_blocks(\.\d+)(\.attn)?", r"single_blocks\1"),
    (r"\.proj_out", ".linear2"),
    (r"\.norm\.linear", ".modulation.lin"),
    (r"^transformer_blocks", "double_blocks"),
    (r"norm1\.linear", "img_mod.lin"),
    (r"norm1_context\.linear", "txt_mod.lin"),
    (r"attn\.add_[qkv]_proj", "txt_attn.qkv"),
    (r"attn\.to_add_out", "txt_attn.proj"),
    (r"attn\.norm_added_", "txt_attn.norm_"),
    (r"\.attn\.to_[qkv]\.", ".img_attn.qkv."),
    (r"\.attn\.to_out\.0", ".img_attn.proj"),
    (r"\.attn\.", ".img_attn."),
    (r"norm_q\.weight", "norm.query_norm.scale"),
    (r"norm_k\.weight", "norm.key_norm.scale"),
    (r"\.ff\.net", ".img_mlp"),
    (r"\.ff_context\.net", ".txt_mlp"),
    (r"mlp\.0\.proj", "mlp.0"),
]
convert = convert_flux_transformer_checkpoint_to_diffusers  # It knows only the published width.


def clip(width: int, hidden: int, layers: int) -> dict:
    sizes = {"hidden_size": width, "intermediate_size": hidden, "num_hidden_layers": layers}
    return sizes | {"num_attention_heads": width // 64, "hidden_act": "quick_gelu"}


def t5(width: int, hidden: int, layers: int, heads: int, head_size: int) -> dict:
    sizes = {"d_model": width, "d_ff": hidden, "num_layers": layers, "num_heads": heads, "d_kv": head_size}
    return sizes | {"feed_forward_proj": "gated-gelu"}


def small(**transformer: object) -> dict:
    blocks = {"num_layers": 2, "num_single_layers": 2, "joint_attention_dim": 32, "pooled_projection_dim": 64}
    heads = {"attention_head_dim": 32, "num_attention_heads": 2, "axes_dims_rope": [8, 12, 12]}
    return {
        "transformer": blocks | heads | transformer, "text_encoder": clip(64, 64, 2),
        "text_encoder_2": t5(32, 48, 2, 2, 16), "vae": SMALL_VAE | SIXTEEN_CHANNELS,
    }  # fmt: skip


BY_SIZE = {"use_dynamic_shifting": True}
# T5 leaves the scale of its scores to its queries, and has tables with values near 1.
SMALL_T5 = {"SelfAttention.q": [0.25, 0], "shared": [6, 0], "relative_attention_bias": [2, 0]}
CASES = [
    # The prompt is more than CLIP takes.
    Case("flux1-dev", small(guidance_embeds=True), BY_SIZE,
         {"prompt": "a red fox in the snow, at dusk, " * 9, "cfg": 3.5}, changes=SMALL_T5),
    Case("flux1-schnell", small(), {"shift": 1.0}, {"cfg": 2, "steps": 2, "size": "48x64"}, changes=SMALL_T5),
]  # fmt: skip
FULL = Case(
    "flux1",
    {"transformer": {"guidance_embeds": True}, "text_encoder": clip(768, 3072, 12),
     "text_encoder_2": t5(4096, 10240, 24, 64, 64), "vae": FULL_VAE | SIXTEEN_CHANNELS},
    BY_SIZE, changes={"SelfAttention.q": [0.125, 0], "shared": [64, 0], "relative_attention_bias": [8, 0]},
)  # fmt: skip


def pipeline(networks: dict, t5_folder: str) -> diffusers.DiffusionPipeline:
    clip_tokenizer = transformers.CLIPTokenizer.from_pretrained(ASSETS / "starter/model/tokenizer")
    t5_tokenizer = transformers.T5TokenizerFast.from_pretrained(t5_folder)
    return diffusers.FluxPipeline(**networks, tokenizer=clip_tokenizer, tokenizer_2=t5_tokenizer)


def guidance(pipe: diffusers.DiffusionPipeline, settings: dict) -> dict:
    if pipe.transformer.config.guidance_embeds:
        return {"guidance_scale": settings["cfg"]}
    return {"true_cfg_scale": settings["cfg"], "negative_prompt": settings["negative"], "max_sequence_length": 256}


def read(pipe: diffusers.DiffusionPipeline, prompt: str) -> dict[str, torch.Tensor]:
    context, pooled, _ = pipe.encode_prompt(prompt, device=pipe.text_encoder.device)
    return {"context": context[0], "pooled": pooled[0]}


def flow(
    pipe: diffusers.DiffusionPipeline, x: torch.Tensor, sigma: float, context: torch.Tensor, pooled: torch.Tensor
) -> torch.Tensor:
    """With a guidance of 4."""
    channels, height, width = x.shape
    out = pipe.transformer(
        pipe._pack_latents(x[None], 1, channels, height, width), context[None], pooled[None], x.new_tensor([sigma]),
        pipe._prepare_latent_image_ids(1, height // 2, width // 2, x.device, x.dtype), x.new_zeros(len(context), 3),
        x.new_tensor([4]),
    ).sample  # fmt: skip
    return pipe._unpack_latents(out, 8 * height, 8 * width, 8)


def decode(pipe: diffusers.DiffusionPipeline, x: torch.Tensor) -> torch.Tensor:
    return pipe.vae.decode(x[None] / pipe.vae.config.scaling_factor + pipe.vae.config.shift_factor).sample
