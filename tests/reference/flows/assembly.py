"""A case's networks in diffusers, and the files that Tintype reads them from, with the same values."""

from collections.abc import Callable
from types import ModuleType

import diffusers
import torch
from family import Case, Shapes, renamed

Weights = dict[str, torch.Tensor]
# What published files put before the names of transformers' bare networks.
PREFIXES = {"Qwen3Model": "model.", "CLIPTextModel": "text_model."}
UNSTORED = ("num_batches_tracked", "encoder.embed_tokens.weight")


def assemble(
    family: ModuleType, case: Case, t5_folder: str, store: Callable[[str, Shapes], Weights]
) -> tuple[diffusers.DiffusionPipeline, dict, dict]:
    """`store` makes up a file's values. Gives the pipeline, the worker's options, and the JSON files."""
    networks, jsons = {}, {}
    options: dict = {"model": "model"}
    for name, config in case.configs.items():
        network = networks[name] = family.NETWORKS[name](config).eval().requires_grad_(False)
        prefix = PREFIXES.get(type(network).__name__, "")
        own = {prefix + key.removeprefix(prefix): tensor for key, tensor in network.state_dict().items()}
        shapes = {key: list(tensor.shape) for key, tensor in own.items() if not key.endswith(UNSTORED)}
        file = f"{name}.safetensors"
        if not case.in_parts:
            stem = "model" if name.startswith("text") else "diffusion_pytorch_model"
            weights = store(f"model/{name}/{stem}.safetensors", shapes)
            jsons[f"model/{name}/config.json"] = config
            jsons["model/scheduler/scheduler_config.json"] = case.scheduler
        elif name == "transformer":
            weights = family.convert(store(file, renamed(shapes, family.ORIGINAL_NAMES)))
            options["model"] = file
        else:
            weights = store(file, shapes)
            options.setdefault("vae" if name == "vae" else "text-encoder", []).append(file)
        for key in shapes:
            own[key].copy_(weights.pop(key))
        assert not weights, weights.keys()
    options |= {"vae": options["vae"][0]} if case.in_parts else {}
    networks["scheduler"] = diffusers.FlowMatchEulerDiscreteScheduler(**case.scheduler)
    return family.pipeline(networks, t5_folder), options, jsons
