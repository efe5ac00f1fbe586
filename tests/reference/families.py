"""Draw each of family_cases.py with diffusers in float32: the pictures that Tintype must match.

usage: families.py TOKENIZER_DIR OUT_DIR    (writes NAME.png, and models.json from which the models are made again)
"""

import json
import sys
from pathlib import Path

import diffusers
import original_names
import seeded
import torch
from diffusers.loaders import single_file_utils as converters
from family_cases import CASES, CLIP_H, Case
from PIL import Image
from transformers import CLIPTextConfig, CLIPTextModel, CLIPTextModelWithProjection, CLIPTokenizer

SETTINGS = {
    "prompt": "a red fox in the snow, at dusk", "negative": "blurry", "seed": 7, "steps": 3, "cfg": 3,
    "sampler": "euler", "schedule": "normal", "size": "64x48",
}  # fmt: skip
SAMPLERS = {
    "euler": diffusers.EulerDiscreteScheduler,
    "euler_ancestral": diffusers.EulerAncestralDiscreteScheduler,
    "heun": diffusers.HeunDiscreteScheduler,
    "lcm": diffusers.LCMScheduler,
}
BETAS = {"beta_start": 0.00085, "beta_end": 0.012, "beta_schedule": "scaled_linear", "steps_offset": 1}
Weights = dict[str, torch.Tensor]


def shapes_of(network: torch.nn.Module) -> seeded.Shapes:
    """Only some versions of transformers wrap CLIP in a text_model, as published files do."""
    prefix = "text_model." if isinstance(network, CLIPTextModel) else ""
    return {prefix + name.removeprefix(prefix): list(tensor.shape) for name, tensor in network.state_dict().items()}


def bare(name: str) -> str:
    return name.removeprefix("text_model.")


def load(network: torch.nn.Module, weights: Weights) -> None:
    weights = {bare(name): tensor for name, tensor in weights.items()}
    network.load_state_dict({name: weights[bare(name)] for name in network.state_dict()})


class Model:
    """A case's networks, filled with the values of the files that describe them."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.unet = diffusers.UNet2DConditionModel(**case.unet)
        self.tiny = "block_out_channels" not in case.vae
        self.vae = (diffusers.AutoencoderTiny if self.tiny else diffusers.AutoencoderKL)(**case.vae)
        kinds = [CLIPTextModel, CLIPTextModelWithProjection]
        self.encoders = [kinds[i](CLIPTextConfig(**config)).eval() for i, config in enumerate(case.text_encoders)]
        self.files: dict[str, dict] = {}
        self.options: dict[str, object] = {}
        getattr(self, f"store_{case.form}")()

    def store(self, file: str, shapes: seeded.Shapes, prefix: str = "") -> Weights:
        shapes = {prefix + name: shape for name, shape in shapes.items()}
        self.files.setdefault(file, {}).update(shapes)
        return {name: torch.tensor(seeded.values(name, shape, self.case.changes)) for name, shape in shapes.items()}

    def store_folder(self) -> None:
        self.options["model"] = "model"
        case = self.case
        networks = [("unet", self.unet, case.unet), ("vae", self.vae, case.vae)]
        networks += zip(["text_encoder", "text_encoder_2"], self.encoders, case.text_encoders, strict=False)
        for name, network, config in networks:
            file = "model" if name.startswith("text") else "diffusion_pytorch_model"
            load(network, self.store(f"model/{name}/{file}.safetensors", shapes_of(network)))
            self.files[f"model/{name}/config.json"] = config
        self.files["model/scheduler/scheduler_config.json"] = case.scheduler

    def store_single(self) -> None:
        file = self.options["model"] = "checkpoint.safetensors"
        self.store(file, {marker: [0] for marker in self.case.markers})
        self.store_unet(file)
        self.store_vae(file, "first_stage_model.")
        prefixes = ["cond_stage_model."] if len(self.encoders) == 1 else [f"conditioner.embedders.{i}." for i in (0, 1)]
        for encoder, prefix in zip(self.encoders, prefixes, strict=True):
            if encoder.config.hidden_act == "gelu":
                self.store_open_clip(file, encoder, prefix + "model.")
            else:
                prefix += "transformer."
                weights = self.store(file, shapes_of(encoder), prefix)
                load(encoder, {name.removeprefix(prefix): tensor for name, tensor in weights.items()})

    def store_parts(self) -> None:
        files = ["clip_l.safetensors", "clip_g.safetensors"]
        self.options |= {"model": "unet.safetensors", "vae": "vae.safetensors", "text-encoder": files[::-1]}
        self.store_unet("unet.safetensors")
        for encoder, file in zip(self.encoders, files, strict=True):
            load(encoder, self.store(file, shapes_of(encoder)))
        if not self.tiny:
            return self.store_vae("vae.safetensors", "")
        decoder = {name: shape for name, shape in shapes_of(self.vae).items() if name.startswith("decoder.")}
        weights = self.store("vae.safetensors", {original_names.tiny_decoder_name(n): s for n, s in decoder.items()})
        self.vae.load_state_dict(dict(zip(decoder, weights.values(), strict=True)), strict=False)

    def store_unet(self, file: str) -> None:
        shapes = shapes_of(self.unet)
        weights = self.store(file, original_names.unet(shapes), "model.diffusion_model.")
        if "mid_block_type" in self.case.unet:  # diffusers cannot convert these.
            load(self.unet, dict(zip(shapes, weights.values(), strict=True)))
        else:
            load(self.unet, converters.convert_ldm_unet_checkpoint(weights, self.unet.config))

    def store_vae(self, file: str, prefix: str) -> None:
        shapes = shapes_of(self.vae)
        if self.tiny:
            return load(self.vae, dict(zip(shapes, self.store(file, shapes, prefix).values(), strict=True)))
        weights = self.store(file, original_names.vae(shapes), prefix)
        load(self.vae, converters.convert_ldm_vae_checkpoint(weights, self.vae.config))

    def store_open_clip(self, file: str, encoder: torch.nn.Module, prefix: str) -> None:
        stored = encoder
        if self.case.text_encoders == [CLIP_H]:  # SD2's files have a 24th layer and a projection, which go unused.
            stored = CLIPTextModelWithProjection(CLIPTextConfig(**CLIP_H | {"num_hidden_layers": 24}))
        weights = self.store(file, original_names.open_clip(shapes_of(stored)), prefix)
        load(encoder, converters.convert_open_clip_checkpoint(encoder, weights, prefix))

    def pipeline(self, sampler: str, vocabulary: str) -> diffusers.DiffusionPipeline:
        def tokenizer(encoder: torch.nn.Module) -> CLIPTokenizer:
            padding = {"pad_token": "!"} if encoder.config.hidden_act == "gelu" else {}
            return CLIPTokenizer.from_pretrained(vocabulary, **padding)

        scheduler = SAMPLERS[sampler](**BETAS, **self.case.scheduler)
        parts = {"unet": self.unet, "vae": self.vae, "scheduler": scheduler}
        for suffix, encoder in zip(["", "_2"], self.encoders, strict=False):
            parts |= {f"text_encoder{suffix}": encoder, f"tokenizer{suffix}": tokenizer(encoder)}
        if len(self.encoders) == 2:
            return diffusers.StableDiffusionXLPipeline(**parts, add_watermarker=False)
        unchecked = {"safety_checker": None, "feature_extractor": None, "requires_safety_checker": False}
        return diffusers.StableDiffusionPipeline(**parts, **unchecked)

    def draw(self, settings: dict, vocabulary: str) -> Image.Image:
        width, height = map(int, settings["size"].split("x"))
        return self.pipeline(settings["sampler"], vocabulary)(
            settings["prompt"], height=height, width=width, num_inference_steps=settings["steps"],
            guidance_scale=settings["cfg"], negative_prompt=settings["negative"] or None,
            generator=torch.Generator().manual_seed(settings["seed"]),
            # For SDXL, diffusers counts the layers skipped before the last but one.
            clip_skip=max(settings.get("clip-skip", 1) - 2, 0) or None,
        ).images[0]  # fmt: skip


def described(files: dict, modules: list) -> dict:
    """Files of tensors give way to their places among the modules."""
    return {
        name: content if name.endswith(".json") else seeded.add_layout(modules, content)
        for name, content in files.items()
    }


def write_list(path: Path, cases: list, modules: list) -> None:
    def lines(rows: list) -> str:
        return "[\n" + ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows) + "\n]"

    path.write_text(f'{{"cases": {lines(cases)}, "modules": {lines(modules)}}}\n')


def main(vocabulary: str, out: Path) -> None:
    modules: list = []
    cases = []
    for case in CASES:
        model = Model(case)
        settings = model.options | SETTINGS | case.settings
        model.draw(settings, vocabulary).save(out / f"{case.name}.png")
        files = described(model.files, modules)
        cases.append({"name": case.name, "settings": settings, "files": files, "changes": case.changes})
    write_list(out / "models.json", cases, modules)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
