"""Record what diffusers makes of one picture with Stability AI's two trained VAEs, in f32.

For SDXL's, also the latents that it gives when each layer's result keeps only the digits of f16, or of bf16.

usage: published_vaes.py OUT_DIR
"""

import sys
from pathlib import Path

import numpy as np
import torch
from diffusers import AutoencoderKL
from diffusers.models.resnet import ResnetBlock2D
from PIL import Image
from safetensors.torch import save_file

F16_MAX = 65504


def encode(vae: AutoencoderKL, picture: Image.Image) -> torch.Tensor:
    return vae.encode(torch.from_numpy(np.array(picture)).permute(2, 0, 1)[None] / 127.5 - 1).latent_dist.mode()


def rounded_latent(picture: Image.Image, bits: int) -> torch.Tensor:
    def rounded(_layer: torch.nn.Module, _inputs: tuple, output: torch.Tensor) -> torch.Tensor:
        fraction, exponent = torch.frexp(output)
        return torch.ldexp((fraction * 2**bits).round(), exponent - bits)

    vae = AutoencoderKL.from_pretrained("stabilityai/sdxl-vae")
    for layer in vae.encoder.modules():
        if isinstance(layer, torch.nn.Conv2d | torch.nn.SiLU | ResnetBlock2D):
            layer.register_forward_hook(rounded)
    return (encode(vae, picture) * vae.config.scaling_factor).contiguous()


def round_trip(name: str, picture: Image.Image) -> tuple[torch.Tensor, Image.Image]:
    vae = AutoencoderKL.from_pretrained(f"stabilityai/{name}")
    peaks = []
    for block in vae.encoder.mid_block, vae.decoder.up_blocks[-1]:
        block.register_forward_hook(lambda _block, _inputs, output: peaks.append(output.abs().max().item()))
    latent = encode(vae, picture)
    levels = ((vae.decode(latent).sample[0].clamp(-1, 1) + 1) * 127.5).round().byte()
    assert [peak > F16_MAX for peak in peaks] == 2 * [name == "sdxl-vae"], peaks
    return (latent * vae.config.scaling_factor).contiguous(), Image.fromarray(levels.permute(1, 2, 0).numpy())


def main(out: Path) -> None:
    picture = Image.open(Path(__file__).parent / "starter/fox.png").convert("RGB").resize((64, 64), Image.LANCZOS)
    picture.save(out / "picture.png")
    latents = {"rounded to F16": rounded_latent(picture, 11), "rounded to BF16": rounded_latent(picture, 8)}
    for name in "sd-vae-ft-mse", "sdxl-vae":
        latents[name], decoded = round_trip(name, picture)
        decoded.save(out / f"{name}.png")
    save_file(latents, out / "latents.safetensors")


if __name__ == "__main__":
    with torch.no_grad():
        main(Path(sys.argv[1]))
