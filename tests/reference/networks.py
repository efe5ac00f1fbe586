"""Run a model's text encoder, UNet and VAE decoder in diffusers, in float32, on seeded inputs.

usage: networks.py MODEL_DIR OUT_DIR    (writes the tensors that tests/render/models compares with, and index.json)
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from diffusers import AutoencoderKL, UNet2DConditionModel
from diffusers.loaders import single_file_utils
from safetensors.torch import load_file
from transformers import CLIPTextConfig, CLIPTextModel

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
START, END = 49406, 49407
TIMESTEP = 631.25
CONVERTERS = {
    "unet": (UNet2DConditionModel, single_file_utils.convert_ldm_unet_checkpoint),
    "vae": (AutoencoderKL, single_file_utils.convert_ldm_vae_checkpoint),
}


@dataclass
class Case:
    """One run of `tintype-worker network`; each input is a file given to the option of its name."""

    network: str
    options: list[str]
    inputs: dict[str, torch.Tensor]
    output: torch.Tensor
    variant: str = ""


def load_text_encoder(model: Path, configs: Path | None) -> torch.nn.Module:
    if configs is None:
        return CLIPTextModel.from_pretrained(model / "text_encoder").float().to(DEVICE)
    network = CLIPTextModel(CLIPTextConfig.from_pretrained(configs / "text_encoder"))
    converted = single_file_utils.convert_ldm_clip_checkpoint(load_file(model))
    # Only some versions of transformers wrap the network in a text_model.
    weights = {name.removeprefix("text_model."): tensor for name, tensor in converted.items()}
    weights.pop("embeddings.position_ids", None)
    getattr(network, "text_model", network).load_state_dict(weights)
    return network.float().eval().to(DEVICE)


def load(part: str, model: Path, configs: Path | None) -> torch.nn.Module:
    kind, convert = CONVERTERS[part]
    if configs is None:
        return kind.from_pretrained(model / part).float().to(DEVICE)
    with torch.device("meta"):
        network = kind.from_config(kind.load_config(configs / part))
    network.load_state_dict(convert(load_file(model), network.config), assign=True)
    return network.float().eval().to(DEVICE)


@torch.no_grad()
def cases(model: Path, configs: Path | None, width: int, height: int) -> Iterator[Case]:
    """A single file takes its configs from a diffusers folder."""
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    configs = None if model.is_dir() else configs
    generator = torch.Generator().manual_seed(0)
    size = ["--size", f"{width}x{height}"]

    ids = torch.randint(START, (2, 77), generator=generator)
    ids[:, 0], ids[0, 9:], ids[1, -1] = START, END, END  # A short prompt and a full one.
    encoder = load_text_encoder(model, configs)
    encoded = encoder(ids.to(DEVICE), output_hidden_states=True)
    context = encoded.last_hidden_state
    yield Case("text-encoder", [], {"input": ids.float()}, context.cpu())

    skipped = getattr(encoder, "text_model", encoder).final_layer_norm(encoded.hidden_states[-2])
    yield Case("text-encoder", ["--clip-skip", "2"], {"input": ids.float()}, skipped.cpu(), "-skip")

    latents = torch.randn(2, 4, height // 8, width // 8, generator=generator)
    predicted = load("unet", model, configs)(latents.to(DEVICE), torch.tensor(TIMESTEP, device=DEVICE), context).sample
    inputs = {"input": latents, "context": context.cpu()}
    yield Case("denoiser", [*size, "--timestep", str(TIMESTEP)], inputs, predicted.cpu())

    picture = load("vae", model, configs).decode(latents[:1].to(DEVICE)).sample
    yield Case("decoder", size, {"input": latents[:1]}, picture.cpu())


def main(model: Path, out: Path) -> None:
    def write(name: str, tensor: torch.Tensor) -> str:
        tensor.numpy().astype("<f4").tofile(out / name)
        return name

    out.mkdir(exist_ok=True)
    index = [
        {
            "network": case.network,
            "options": case.options,
            "inputs": {name: write(f"{case.network}-{name}.f32", tensor) for name, tensor in case.inputs.items()},
            "output": write(f"{case.network}{case.variant}-output.f32", case.output),
            "shape": case.output.shape,
        }
        # 19x15 latents: odd both ways, so the UNet has to upsample to the size of its skip tensors.
        for case in cases(model, None, 152, 120)
    ]
    (out / "index.json").write_text("[\n" + ",\n".join(map(json.dumps, index)) + "\n]\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
