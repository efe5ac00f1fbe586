"""Work on small pictures with diffusers, spandrel, Pillow and OpenCV: the results that Tintype must match.

usage: draw.py [T5_TOKENIZER_DIR]    (writes the pictures, and cases.json from which the models are made again)
Each case also has a `contrast`: settings with which Tintype must fall short of the picture.
"""

# ruff: noqa: E402 (its neighbours must be found first)
import dataclasses
import inspect
import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent), str(HERE.parent / "flows")]

import cv2
import diffusers
import families
import flux1
import flux2
import numpy as np
import parts
import seeded
import torch
import zimage
from assembly import assemble
from diffusers.models.autoencoders.vae import DiagonalGaussianDistribution
from family import ASSETS
from family_cases import CLIP_L, DOWN, GREY, SD1, SDXL, TAESD, VAE, XL, XL_VAE, Case
from PIL import Image
from torchvision.transforms.functional import to_pil_image, to_tensor

# Tintype takes the likeliest latent, and draws no noise for it.
DiagonalGaussianDistribution.sample = lambda self, generator=None: self.mode()
torch.set_grad_enabled(False)

Results = Iterator[tuple[str, "Work", Image.Image, dict]]  # Name, case, picture and contrast.
FROM_PHOTO = {"image": "photo.png", "strength": 0.6}
GENTLY = FROM_PHOTO | {"strength": 0.25}  # For models that would leave too little of the photo to tell.
MASKED = FROM_PHOTO | {"mask": "mask.png", "feather": 0}
ANOTHER_IMAGE = {"image": "other.png"}


def make_pictures() -> None:
    random = np.random.default_rng(1)

    def blotches(width: int, height: int, blotch: int) -> Image.Image:
        coarse = Image.fromarray(random.integers(0, 256, (height // blotch + 1, width // blotch + 1, 3), np.uint8))
        return coarse.resize((width, height), Image.BICUBIC)

    for name, *size in [
        ("photo", 64, 48, 8),
        ("other", 64, 48, 5),
        ("tall", 32, 48, 6),
        ("odd", 13, 9, 3),
        ("strip", 430, 5, 4),
    ]:
        blotches(*size).save(HERE / f"{name}.png")
    mask = Image.new("L", (64, 48))
    mask.paste(255, (16, 8, 56, 40))
    mask.save(HERE / "mask.png")
    Image.fromarray(cv2.Canny(np.asarray(picture("other.png")), 150, 400)).save(HERE / "other-edges.png")
    picture("other.png").resize((23, 101), Image.LANCZOS).save(HERE / "other-23x101.png")


def picture(name: str) -> Image.Image:
    return Image.open(HERE / name).convert("RGB")


def sibling(kind: str, pipeline: diffusers.DiffusionPipeline, **more: object) -> diffusers.DiffusionPipeline:
    made = getattr(diffusers, kind)
    taken = inspect.signature(made).parameters
    quiet = {"requires_safety_checker": False, "add_watermarker": False}
    return made(**{name: part for name, part in (pipeline.components | quiet | more).items() if name in taken})


def by_model(upscaler: object, image: Image.Image) -> Image.Image:
    return to_pil_image((upscaler(to_tensor(image)[None])[0] * 255).round().byte())


class Work:
    """One case: its files, its settings in the worker's words, and the pipeline for text to picture."""

    def __init__(self, changes: dict) -> None:
        self.changes, self.files, self.settings, self.guidance = changes, {}, {}, {}

    def store(self, file: str, shapes: seeded.Shapes) -> dict[str, torch.Tensor]:
        self.files[file] = shapes
        return {name: torch.tensor(seeded.values(name, shape, self.changes)).float() for name, shape in shapes.items()}

    @classmethod
    def with_unet(cls, case: Case, **settings: object) -> "Work":
        work, model = cls(case.changes), families.Model(case)
        model.unet.register_to_config(sample_size=64)  # Pipelines for pictures ask for it.
        work.files, work.settings = model.files, model.options | families.SETTINGS | settings
        work.pipeline = model.pipeline("euler", str(ASSETS / "starter/model/tokenizer"))
        work.guidance = {"guidance_scale": work.settings["cfg"], "negative_prompt": work.settings["negative"]}
        return work

    @classmethod
    def with_flow(cls, family: object, t5_folder: str, changes: dict | None = None, **settings: object) -> "Work":
        case = dataclasses.replace(family.CASES[0], settings={}, changes=family.CASES[0].changes | (changes or {}))
        work = cls(case.changes)
        work.pipeline, options, jsons = assemble(family, case, t5_folder, work.store)
        work.files |= jsons
        work.settings = options | families.SETTINGS | {"schedule": "simple"} | settings
        work.guidance = family.guidance(work.pipeline, work.settings)
        return work

    def draw(self, pipeline: diffusers.DiffusionPipeline, steps: int = 0, **more: object) -> object:
        """diffusers counts the steps of the whole schedule, and Tintype those that are taken."""
        width, height = map(int, self.settings["size"].split("x"))
        whole = round((steps or self.settings["steps"]) / more.get("strength", 1))
        common = {"width": width, "height": height, "num_inference_steps": whole}
        generator = torch.Generator().manual_seed(self.settings["seed"])
        return pipeline(prompt=self.settings["prompt"], generator=generator, **common | self.guidance | more).images[0]

    def redraw(self, kind: str, networks: dict | None = None, **more: object) -> Image.Image:
        """From the settings' picture, and within their mask."""
        image, mask = picture(self.settings["image"]), self.settings.get("mask")
        more |= {"mask_image": Image.open(HERE / mask)} if mask else {}
        drawn = self.draw(
            sibling(kind, self.pipeline, **networks or {}), image=image, strength=self.settings["strength"], **more
        )
        return Image.composite(drawn, image, more["mask_image"]) if mask else drawn


def sd1(**changed: object) -> Case:
    return dataclasses.replace(Case("", "single", SD1, [CLIP_L], VAE), **changed)


def sdxl(**changed: object) -> Case:
    return dataclasses.replace(Case("", "single", SDXL, XL, XL_VAE), **changed)


def from_pictures(t5_folder: str) -> Results:
    nine = {"in_channels": 9}
    for name, case, kind, settings in [
        ("sd1-image", sd1(), "StableDiffusionImg2ImgPipeline", FROM_PHOTO),
        # As in the stock VAE, its encoder's values pass f16.
        (
            "sdxl-image",
            sdxl(changes={"down.1.downsample.": [9000, 0], "down.2.block.0.conv2": [9, 0]}),
            "StableDiffusionXLImg2ImgPipeline",
            GENTLY,
        ),
        (
            "tiny-image",
            sd1(form="folder", vae=TAESD, changes=GREY | {"encoder.layers.14": [40, 0], "layers.18.weight": [0.6, 0]}),
            "StableDiffusionImg2ImgPipeline",
            GENTLY,
        ),
        ("sd1-mask", sd1(), "StableDiffusionInpaintPipeline", MASKED),
        ("sd1-nine", sd1(unet=SD1 | nine), "StableDiffusionInpaintPipeline", MASKED),
        ("sdxl-nine", sdxl(form="folder", unet=SDXL | nine), "StableDiffusionXLInpaintPipeline", MASKED),
    ]:
        work = Work.with_unet(case, **settings)
        yield name, work, work.redraw(kind), ANOTHER_IMAGE
    for name, family, kind, settings in [
        ("zimage-image", zimage, "ZImageImg2ImgPipeline", GENTLY),
        ("flux1-image", flux1, "FluxImg2ImgPipeline", FROM_PHOTO),
        ("flux1-mask", flux1, "FluxInpaintPipeline", MASKED),
    ]:
        work = Work.with_flow(family, t5_folder, **settings)
        yield name, work, work.redraw(kind), ANOTHER_IMAGE
    # Attention must be sharp and loud, or the prompt's 512 tokens drown those of the references.
    heeding = {"attn.norm_q": [4, 0], "attn.to_v": [6, 0], "attn.to_out.0": [3, 0]}
    work = Work.with_flow(flux2, t5_folder, heeding, reference=["photo.png", "tall.png"], cfg=1)
    work.pipeline.image_processor.check_image_input = lambda image: image  # It would refuse so small a one.
    drawn = work.draw(work.pipeline, image=[picture(name) for name in work.settings["reference"]])
    yield "klein-references", work, drawn, {"reference": ["other.png", "tall.png"]}


def hires_passes() -> Results:
    hires = {"size": "32x32", "hires": 1.5, "hires-strength": 0.5, "hires-steps": 2}
    shapes = parts.compact(2)
    for name, upscaler in [
        ("latent", {"upscaler": "latent"}),
        ("lanczos", {}),
        ("model", {"upscaler": "upscaler.safetensors"}),
    ]:
        work = Work.with_unet(sd1(changes=parts.upscaler_changes(shapes)), **hires | upscaler)
        if name == "latent":
            start = torch.nn.functional.interpolate(
                work.draw(work.pipeline, output_type="latent")[None], (6, 6), mode="bilinear"
            )
        else:
            start = work.draw(work.pipeline)
            start = by_model(parts.upscaler(work.store, shapes), start) if name == "model" else start
            start = start.resize((48, 48), Image.LANCZOS)
        drawn = work.draw(sibling("StableDiffusionImg2ImgPipeline", work.pipeline), 2, image=start, strength=0.5)
        yield f"hires-{name}", work, drawn, {"hires-strength": 0.9}


def control_cases() -> Results:
    def steered(case: Case, *controls: str, **settings: object) -> Work:
        return Work.with_unet(
            dataclasses.replace(case, changes=parts.CONTROL_CHANGES), control=list(controls), **settings
        )

    def contrast(work: Work) -> dict:
        return {"control": [control.replace("other.png", "photo.png") for control in work.settings["control"]]}

    other, photo = picture("other.png"), picture("photo.png")
    work = steered(sd1(), "a.safetensors,other.png,lines,0.8,0,1")
    pipeline = sibling(
        "StableDiffusionControlNetPipeline",
        work.pipeline,
        controlnet=parts.controlnet(work.store, "a.safetensors", SD1, "original"),
    )
    yield "sd1-control", work, work.draw(pipeline, image=other, controlnet_conditioning_scale=0.8), contrast(work)

    # Each has a step to itself, and they share one. The UNet reads a mask, which they do not.
    work = steered(
        sd1(unet=SD1 | {"in_channels": 9}),
        "a.safetensors,other.png,lines,1,0,0.7",
        "b.safetensors,photo.png,lines,0.5,0.3,1",
        **MASKED,
    )
    networks = {
        "controlnet": [
            parts.controlnet(work.store, "a.safetensors", SD1, "original"),
            parts.controlnet(work.store, "b.safetensors", SD1),
        ]
    }
    ranges = {
        "controlnet_conditioning_scale": [1.0, 0.5],
        "control_guidance_start": [0, 0.3],
        "control_guidance_end": [0.7, 1],
    }
    drawn = work.redraw("StableDiffusionControlNetInpaintPipeline", networks, control_image=[other, photo], **ranges)
    yield "sd1-two-controls", work, drawn, contrast(work)

    small = {"down_block_types": [DOWN] * 3, "mid_block_type": "UNetMidBlock2D"}
    for name, changed in [("sdxl-control", {}), ("sdxl-small-control", small)]:
        work = steered(sdxl(), "a.safetensors,other.png,lines,1,0,1")
        pipeline = sibling(
            "StableDiffusionXLControlNetPipeline",
            work.pipeline,
            controlnet=parts.controlnet(work.store, "a.safetensors", SDXL, **changed),
        )
        yield name, work, work.draw(pipeline, image=other), contrast(work)

    work = steered(sdxl(), "a.safetensors,other.png,depth,0.9,0,1")
    pipeline = sibling(
        "StableDiffusionXLControlNetUnionPipeline",
        work.pipeline,
        controlnet=parts.controlnet(work.store, "a.safetensors", SDXL, "union"),
    )
    drawn = work.draw(pipeline, control_image=[other], control_mode=[1], controlnet_conditioning_scale=0.9)
    yield "sdxl-union", work, drawn, {"control": ["a.safetensors,other.png,tile,0.9,0,1"]}


def upscalers() -> Results:
    for name, shapes, image in [
        ("rrdb-real", parts.rrdb("real"), "odd.png"),
        ("rrdb-real-2x", parts.rrdb("real", inputs=12), "tall.png"),
        ("rrdb-new", parts.rrdb("new"), "odd.png"),
        ("rrdb-old", parts.rrdb("old"), "odd.png"),
        ("rrdb-old-8x", parts.rrdb("old", doublings=3), "odd.png"),
        ("compact", parts.compact(4), "odd.png"),
        ("compact-in-tiles", parts.compact(2), "strip.png"),  # spandrel takes it whole.
    ]:
        work = Work(parts.upscaler_changes(shapes))
        drawn = by_model(parts.upscaler(work.store, shapes), picture(image))
        work.settings = {
            "image": image,
            "strength": 0,
            "upscaler": "upscaler.safetensors",
            "size": "{}x{}".format(*drawn.size),
        }
        yield name, work, drawn, {"upscaler": "latent"}


def main(t5_folder: str = "google/flan-t5-small") -> None:
    make_pictures()
    modules, cases = [], []
    for group in (from_pictures(t5_folder), hires_passes(), control_cases(), upscalers()):
        for name, work, drawn, contrast in group:
            drawn.save(HERE / f"{name}.png")
            files = families.described(work.files, modules)
            cases.append(
                {"name": name, "settings": work.settings, "contrast": contrast, "files": files, "changes": work.changes}
            )
    families.write_list(HERE / "cases.json", cases, modules)


if __name__ == "__main__":
    main(*sys.argv[1:])
