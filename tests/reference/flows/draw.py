"""Draw a family's small cases with diffusers in float32: the pictures that Tintype must match.

usage: draw.py FAMILY [T5_TOKENIZER_DIR]    (writes NAME.png, and FAMILY.json from which the models are made again)
"""

import importlib
import json
import sys
from pathlib import Path
from types import ModuleType

import torch
from assembly import Weights, assemble
from family import Case, Shapes

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))
import seeded  # noqa: E402

SETTINGS = {
    "prompt": "a red fox in the snow, at dusk", "negative": "blurry", "seed": 7, "steps": 3, "cfg": 1,
    "sampler": "euler", "schedule": "simple", "size": "64x48",
}  # fmt: skip


def draw(family: ModuleType, case: Case, t5_folder: str, modules: list) -> dict:
    files = {}

    def store(file: str, shapes: Shapes) -> Weights:
        files[file] = seeded.add_layout(modules, shapes)
        return {name: torch.tensor(seeded.values(name, shape, case.changes)) for name, shape in shapes.items()}

    pipeline, options, jsons = assemble(family, case, t5_folder, store)
    settings = options | SETTINGS | case.settings
    width, height = map(int, settings["size"].split("x"))
    peaks = [0.0]
    for module in pipeline.transformer.modules():
        if isinstance(module, torch.nn.Linear):
            module.register_forward_hook(lambda _module, _inputs, out: peaks.append(out.abs().max().item()))
    pipeline(
        prompt=settings["prompt"], height=height, width=width, num_inference_steps=settings["steps"],
        generator=torch.Generator().manual_seed(settings["seed"]), **family.guidance(pipeline, settings),
    ).images[0].save(HERE / f"{case.name}.png")  # fmt: skip
    print(f"{case.name}: the transformer's products reach {max(peaks):.0f}")
    return {"name": case.name, "settings": settings, "files": files | jsons, "changes": case.changes}


def main(name: str, t5_folder: str = "google/flan-t5-small") -> None:
    family, modules = importlib.import_module(name), []
    cases = [draw(family, case, t5_folder, modules) for case in family.CASES]
    (HERE / f"{name}.json").write_text(json.dumps({"cases": cases, "modules": modules}, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
