"""Record torch's noise, diffusers' noise levels, and its schedulers' steps on a network that is only a formula.

usage: sampling.py OUT_JSON
"""

import itertools
import json
import sys
from pathlib import Path

import diffusers
import torch

SD1 = {"beta_start": 0.00085, "beta_end": 0.012, "beta_schedule": "scaled_linear"}
SAMPLERS = {
    "euler": diffusers.EulerDiscreteScheduler,
    "euler_ancestral": diffusers.EulerAncestralDiscreteScheduler,
    "heun": diffusers.HeunDiscreteScheduler,
    "dpmpp_2m": diffusers.DPMSolverMultistepScheduler,
}
SCHEDULES = {"normal": {}, "karras": {"use_karras_sigmas": True}, "exponential": {"use_exponential_sigmas": True}}
CONFIGS = [
    SD1,
    SD1 | {"rescale_betas_zero_snr": True},
    {"beta_start": 0.0001, "beta_end": 0.02, "beta_schedule": "linear", "num_train_timesteps": 501},
    {"trained_betas": [0.01, 0.05, 0.1, 0.3, 0.6], "num_train_timesteps": 5},
]
# Counts under, at and over torch's block of 16. An odd small count leaves a spare value for the next one.
DRAWS = [(0, [4, 4]), (42, [3, 15, 16, 1, 17, 2]), (2**32 + 42, [40, 12]), (2**64 - 1, [32])]
SEED, SIZE, STEPS = 7, 16, 6


def rounded(tensor: torch.Tensor) -> list[float]:
    return [float(f"{value:.7g}") for value in tensor.flatten().tolist()]


def network(x: torch.Tensor, timestep: torch.Tensor) -> torch.Tensor:
    return 0.8 * x + 0.3 * torch.sin(2 * x + timestep / 100)


def trajectory(sampler: str, schedule: str, prediction: str) -> dict:
    euler = SAMPLERS["euler"](**SD1, **SCHEDULES[schedule])
    euler.set_timesteps(STEPS)
    scheduler = SAMPLERS[sampler](
        **SD1, **(SCHEDULES[schedule] if sampler == "heun" else {}), prediction_type=prediction
    )
    scheduler.set_timesteps(STEPS)
    # Tintype's schedules do not depend on the sampler. In diffusers, Euler ancestral lacks two of them and the
    # multistep solver has a spacing of its own, so those take Euler's.
    if sampler != "heun":
        scheduler.sigmas, scheduler.timesteps = euler.sigmas, euler.timesteps
    # The multistep solver keeps its latent at unit variance.
    scales = (euler.sigmas**2 + 1).sqrt() if sampler == "dpmpp_2m" else torch.ones(STEPS + 1)

    generator = torch.Generator().manual_seed(SEED)
    x = torch.randn(1, SIZE, generator=generator) * euler.init_noise_sigma / scales[0]
    extra = {"generator": generator} if sampler == "euler_ancestral" else {}
    latents: list[list[float]] = []
    for call, timestep in enumerate(scheduler.timesteps):
        output = network(scheduler.scale_model_input(x, timestep), timestep)
        x = scheduler.step(output, timestep, x, **extra).prev_sample
        if (call + 1) % scheduler.order == 0 or call + 1 == len(scheduler.timesteps):
            latents.append(rounded(x * scales[len(latents) + 1]))
    return {"sampler": sampler, "schedule": schedule, "prediction": prediction, "seed": SEED, "latents": latents}


def noise(seed: int, counts: list[int]) -> dict:
    generator = torch.Generator().manual_seed(seed)
    return {"seed": seed, "draws": [rounded(torch.randn(count, generator=generator)) for count in counts]}


def levels(config: dict, schedule: str) -> dict:
    scheduler = SAMPLERS["euler"](**config, **SCHEDULES[schedule])
    scheduler.set_timesteps(5)
    found = {"sigmas": rounded(scheduler.sigmas), "timesteps": rounded(scheduler.timesteps)}
    return {"config": config, "schedule": schedule} | found


def main(out: Path) -> None:
    tables = {
        "noise": [noise(*draw) for draw in DRAWS],
        "levels": [levels(*case) for case in itertools.product(CONFIGS, SCHEDULES)],
        "trajectories": [trajectory(*c) for c in itertools.product(SAMPLERS, SCHEDULES, ["epsilon", "v_prediction"])],
    }
    parts = (f'"{name}": [\n' + ",\n".join(map(json.dumps, rows)) + "\n]" for name, rows in tables.items())
    out.write_text("{\n" + ",\n".join(parts) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
