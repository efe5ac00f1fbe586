"""Decode a latent with a narrow TAEF2: diffusers' tiny decoder, and the pools that madebyollin/taesd adds for FLUX.2.

usage: tiny_decoder.py OUT.json    (writes the shapes of its seeded tensors, and the planes of the picture)
"""

import json
import sys

import seeded
import torch
from diffusers.models.autoencoders.vae import DecoderTiny
from torch import nn

WIDTH = 8

torch.set_grad_enabled(False)
decoder = DecoderTiny(32, 3, (2, 1, 1, 1), (WIDTH,) * 4, 2, "relu", "nearest")
for block in decoder.layers[2:4]:
    widen, narrow = nn.Conv2d(WIDTH, 4 * WIDTH, 1, bias=False), nn.Conv2d(4 * WIDTH, WIDTH, 1, bias=False)
    block.pool = nn.Sequential(widen, nn.GroupNorm(4, 4 * WIDTH), nn.ReLU(), narrow)
    block.register_forward_pre_hook(lambda block, inputs: inputs[0] + block.pool(inputs[0]))
shapes = {}
for name, tensor in decoder.state_dict(prefix="decoder.").items():
    shapes[name] = list(tensor.shape)
    tensor.copy_(torch.from_numpy(seeded.values(name, shapes[name])))
latent = torch.from_numpy(seeded.values("latent_embedding", [1, 32, 1, 3])).float()
picture = [round(value, 3) for value in decoder(latent).flatten().tolist()]
with open(sys.argv[1], "w") as file:
    json.dump({"shapes": shapes, "picture": picture}, file, separators=(",", ":"))
