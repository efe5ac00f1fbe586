"""Fit the affine map from latents to colours by least squares, on the probe that previews are measured with.

usage: preview.py MODEL_DIR OUT.f32    (writes the colours of each channel alone at 0.5, as three planes of four)
"""

import sys

import torch
from diffusers import AutoencoderKL
from torch.nn.functional import interpolate

torch.set_grad_enabled(False)
vae = AutoencoderKL.from_pretrained(sys.argv[1], subfolder="vae").float()
signs = torch.tensor([[(-1.0) ** (patch & mask).bit_count() for patch in range(16)] for mask in range(1, 5)])
probe = interpolate(signs.reshape(1, 4, 4, 4), scale_factor=3)
colours = vae.decode(probe / vae.config.scaling_factor).sample.reshape(3, -1).T
latents = interpolate(probe, scale_factor=8).reshape(4, -1).T
fit = torch.linalg.lstsq(torch.cat([latents, torch.ones(len(latents), 1)], 1).double(), colours.double()).solution
(0.5 * fit[:4] + fit[4]).T.contiguous().numpy().astype("<f4").tofile(sys.argv[2])
