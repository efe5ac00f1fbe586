"""Small ControlNets and upscalers in diffusers and spandrel, filled from the files that Tintype reads."""

import re
from collections.abc import Callable

import diffusers
import original_names
import spandrel
import torch
from diffusers.loaders.single_file_utils import convert_controlnet_checkpoint
from seeded import Shapes

Store = Callable[[str, Shapes], dict[str, torch.Tensor]]
CONTROL_NAMES = [
    (r"controlnet_cond_embedding\.conv_in", "input_hint_block.0"),
    (r"controlnet_cond_embedding\.blocks\.(\d)", lambda m: f"input_hint_block.{2 * int(m[1]) + 2}"),
    (r"controlnet_cond_embedding\.conv_out", "input_hint_block.14"),
    (r"controlnet_down_blocks\.(\d+)", r"zero_convs.\1.0"),
    (r"controlnet_mid_block", "middle_block_out.0"),
]
# Seven layers with SiLU would all but lose the control picture.
CONTROL_CHANGES = {"controlnet_cond_embedding": [1.7, 0], "input_hint_block": [1.7, 0]}


def shapes_of(network: torch.nn.Module) -> Shapes:
    return {name: list(tensor.shape) for name, tensor in network.state_dict().items()}


def controlnet(store: Store, file: str, unet: dict, form: str = "diffusers", **changed: object) -> torch.nn.Module:
    """`form` is "original" for the names of single files, or "union"."""
    config = {key: value for key, value in unet.items() if key not in ("up_block_types", "in_channels")} | changed
    config["conditioning_embedding_out_channels"] = [8, 16, 16, 32]
    if form == "union":
        width = config["block_out_channels"][0]
        network = diffusers.ControlNetUnionModel(
            **config, num_control_type=8, num_trans_channel=width, num_proj_channel=width
        )
    else:
        network = diffusers.ControlNetModel(**config)
    shapes = shapes_of(network)
    if form == "original":
        shapes = {original_names.renamed(name, CONTROL_NAMES): shape for name, shape in shapes.items()}
        shapes = {"control_model." + name: shape for name, shape in original_names.unet(shapes).items()}
        network.load_state_dict(convert_controlnet_checkpoint(store(file, shapes), network.config))
    else:
        network.load_state_dict(store(file, shapes))
    return network.eval()


def conv(name: str, inputs: int, outputs: int) -> Shapes:
    return {f"{name}.weight": [outputs, inputs, 3, 3], f"{name}.bias": [outputs]}


def rrdb(naming: str, doublings: int = 2, inputs: int = 3) -> Shapes:
    """Two blocks, under the "real", "new" or "old" names."""
    blocks, shapes = 2, conv("conv_first", inputs, 64)
    for dense in (f"body.{block}.rdb{third}" for block in range(blocks) for third in (1, 2, 3)):
        for i in range(5):
            shapes |= conv(f"{dense}.conv{i + 1}", 64 + 32 * i, 32 if i < 4 else 64)
    for name in ["conv_body", *(f"conv_up{i + 1}" for i in range(doublings)), "conv_hr"]:
        shapes |= conv(name, 64, 64)
    shapes |= conv("conv_last", 64, 3)
    rules = {
        "real": [],
        "new": [
            ("rdb", "RDB"),
            ("^body", "RRDB_trunk"),
            ("conv_body", "trunk_conv"),
            ("conv_up", "upconv"),
            ("conv_hr", "HRconv"),
        ],
        "old": [
            (r"^body(\.\d+)\.rdb(\d\.conv\d)", r"model.1.sub\1.RDB\2.0"),
            ("conv_first", "model.0"),
            ("conv_body", f"model.1.sub.{blocks}"),
            (r"conv_up(\d)", lambda m: f"model.{3 * int(m[1])}"),
            ("conv_hr", f"model.{3 * doublings + 2}"),
            ("conv_last", f"model.{3 * doublings + 4}"),
        ],
    }[naming]
    return {original_names.renamed(name, rules): shape for name, shape in shapes.items()}


def compact(scale: int) -> Shapes:
    shapes = conv("body.0", 3, 24)
    for layer in range(1, 7, 2):
        shapes |= {f"body.{layer}.weight": [24]} | conv(f"body.{layer + 1}", 24, 24 if layer < 5 else 3 * scale**2)
    return shapes


def upscaler_changes(shapes: Shapes) -> dict:
    """They keep the result between black and white, and give PReLU slopes near a quarter."""
    last = list(shapes)[-1].removesuffix(".bias")
    if "body.1.weight" in shapes:
        return {name: [1, -0.75] for name in shapes if re.fullmatch(r"body\.[135]\.weight", name)} | {last: [0.3, 0]}
    return {f"{last}.weight": [0.6, 0], f"{last}.bias": [1, 0.5]}


def upscaler(store: Store, shapes: Shapes) -> spandrel.ImageModelDescriptor:
    return spandrel.ModelLoader().load_from_state_dict(store("upscaler.safetensors", shapes)).eval()
