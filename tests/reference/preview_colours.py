"""Fit the previews' colours for Stability AI's two VAEs, on scikit-image's photographs, and try them on others.

It prints the rows of render/models/sd/layout.cpp.
"""

import numpy as np
import torch
from diffusers import AutoencoderKL
from PIL import Image, ImageOps
from skimage import data
from torch.nn.functional import avg_pool2d, conv2d, pad

FITTED = [data.astronaut, data.coffee, data.rocket, data.immunohistochemistry]
HELD_OUT = [data.chelsea, lambda: data.stereo_motorcycle()[0]]
# So few photographs lack many hues, so each also comes with its colours exchanged.
ORDERS = [[0, 1, 2], [1, 0, 2], [2, 1, 0], [1, 2, 0]]


def planes(photo: np.ndarray, side: int) -> torch.Tensor:
    return torch.from_numpy(np.array(ImageOps.fit(Image.fromarray(photo), (side, side)))).permute(2, 0, 1) / 127.5 - 1


def samples(vae: AutoencoderKL, pictures: list[torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
    """For each pixel of the latents: 1, its channels and their blur; and its colour."""
    latents = torch.cat([vae.encode(each[None]).latent_dist.mode() for each in pictures]) * vae.config.scaling_factor
    line = torch.tensor([0.25, 0.5, 0.25])
    blurred = conv2d(pad(latents, [1] * 4, mode="replicate"), torch.outer(line, line).expand(4, 1, 3, 3), groups=4)
    terms = torch.cat([torch.ones_like(latents[:, :1]), latents, blurred], 1)
    colours = avg_pool2d(torch.stack(pictures), 8)
    return terms.movedim(1, -1).flatten(0, 2).double(), colours.movedim(1, -1).flatten(0, 2).double()


def main() -> None:
    for name in "sd-vae-ft-mse", "sdxl-vae":
        vae = AutoencoderKL.from_pretrained(f"stabilityai/{name}")
        rows = torch.linalg.lstsq(
            *samples(vae, [planes(photo(), 320)[order] for photo in FITTED for order in ORDERS])
        ).solution
        terms, colours = samples(vae, [planes(photo(), 512) for photo in HELD_OUT])
        decibels = -10 * ((terms @ rows - colours) / 2).square().mean().log10()
        print(f"{name}, {decibels:.1f} dB on the others:")
        print(", ".join("{" + ", ".join(f"{value:.3f}F" for value in row) + "}" for row in rows))


if __name__ == "__main__":
    with torch.no_grad():
        main()
