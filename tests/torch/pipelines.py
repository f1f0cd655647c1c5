#!/usr/bin/env python3
"""Generates seeded random preprocessing pipelines, and holds their kernels against PyTorch.

Unlike the chains of differential.py, these have rows long enough for vectors and inputs that fill
their dtype, and each is run at several sizes. Bytes must be equal unless it resizes linearly.
"""

import argparse
import ctypes
import json
import pathlib
import subprocess
import sys
import tempfile
from random import Random

import torch
import torch.nn.functional as F
from kernels import COMPILER, bytes_of

BATCH = 8
RANGES = {"H": (9, 70), "W": (9, 150)}


def by_channel(random, channels, low, high):
    numbers = [round(random.uniform(low, high), 3) for _ in range(channels)]
    return f"torch.tensor({numbers}).view(-1, 1, 1)"


def pad(random):
    amounts = tuple(random.choice([0, 1, 3, 20]) for _ in range(4))
    return f"F.pad(x, {amounts}, value={random.choice([0, 114, 7])})"


def resize(random, mode):
    size = (random.randint(9, 90), random.randint(9, 170))
    how = random.choice([f"{size}"] * 3 + [f"scale_factor={random.choice([1.5, 2, 3, 1.1, 2.05])}"])
    corners = random.choice(["", ", align_corners=True"]) if mode == "bilinear" else ""
    return f"F.interpolate(x[None], {how}, mode='{mode}'{corners})[0]"


def float_steps(random, channels):
    mean, spread = by_channel(random, channels, 0.3, 0.6), by_channel(random, channels, 0.2, 0.3)
    narrow = random.choice(["half", "bfloat16"])
    steps = [random.choice(["x / 255", "x.clone().div_(255)", f"x.{narrow}() / 255", "x / 256"])]
    steps += random.choice(
        [[], [f"(x - {mean}) / {spread}"], ["(x - 0.45) / 0.22"], ["x.abs().sqrt()"], ["1 - x"]]
        + [["3 / (x.abs() + 1)"], ["F.relu(x - 0.2).mul_(7).ceil_()"], ["x.double() / 0.3"]]
    )
    scale = random.choice([0.0078125, 0.0187, 0.003921569])
    return steps + random.choice(
        [[], [f"x.{narrow}()"], [f"((x / {scale}).round() - 3).clamp(-128, 127).to(torch.int8)"]]
        + [
            ["(x * 255 + 0.5).clamp_(0, 255).floor_().byte()"],
            ["(x * 99).clamp(-9e3, 9e3).short()"],
        ]
    )


def integer_steps(random):
    step = random.choice(
        ["(x * 77 + 32) // 64", "(x * 2049) >> 12", "x.clamp_min(16) - 16", "(x << 5) & 0x7F0"]
        + ["(x - 90).abs() * 3", "(x - 100) // 7", "200 - x"]
    )
    casts = ["x", "x.int()", "x.short()", "x.long()"]
    return [random.choice(casts), step, random.choice([*casts, "x.char()", "x.float()"])]


def random_pipeline(seed):
    """Its steps start from [H, W, C], in rows with a gap between them."""
    random = Random(seed)
    channels = random.choice([1, 2, 3, 3, 3, 4, 5])
    dtype = random.choice(["uint8"] * 5 + ["int8", "int16", "float32", "float16"])
    shape = [name if random.random() < 0.4 else random.randint(*RANGES[name]) for name in RANGES]
    pipeline = {"shape": [*shape, channels], "dtype": dtype, "gap": random.choice([0, 5])}
    steps = ["x.permute(2, 0, 1)"]
    if random.random() < 0.4:
        listed = [random.randrange(channels) for _ in range(random.randint(1, 4))]
        listed = random.choice([listed, list(range(channels))[::-1]])
        steps, channels = [*steps, f"x[{listed}]"], len(listed)
    mode = random.choice([None, "nearest", "nearest-exact", "bilinear", "bilinear"])
    in_floats = dtype != "uint8" and mode or "float" in dtype or random.random() < 0.8
    steps += ["x.float()"] * bool(in_floats) + [pad(random)] * (random.random() < 0.2)
    if in_floats and channels <= 4 and random.random() < 0.2:
        grey = f"(x * {by_channel(random, channels, 0.1, 0.6)}).sum(0, keepdim=True)"
        steps, channels = [*steps, random.choice([grey, "x.mean(0, keepdim=True)"])], 1
    steps += [resize(random, mode)] if mode else []
    steps += [pad(random)] * (random.random() < 0.4)
    if mode == "bilinear":
        endings = [[], ["x / 255", "x.half()"], ["(x - 128).round().clamp(-128, 127).char()"]]
        steps += random.choice(endings) if in_floats else []
    else:
        steps += float_steps(random, channels) if in_floats else integer_steps(random)
    windows = "x.unfold(1, 8, 5).unfold(2, 9, 4).permute(1, 2, 0, 3, 4)"
    steps.append(random.choice(["x.clone()", "x.clone()", "x.permute(1, 2, 0)", windows]))
    return pipeline | {"name": f"p{seed}", "steps": steps, "is_rough": mode == "bilinear"}


def spec_text(pipeline):
    shape = pipeline["shape"]
    given = {"shape": shape, "dtype": pipeline["dtype"]}
    given["strides"] = [f"{shape[1]} * {shape[2]} + {pipeline['gap']}", shape[2], 1]
    params = {name: dict(zip(["min", "max"], RANGES[name])) for name in RANGES if name in shape}
    spec = {"name": pipeline["name"], "params": params, "input": given, "steps": pipeline["steps"]}
    return json.dumps(spec)


def complaint(library, pipeline, random):
    sizes = {name: random.randint(*RANGES[name]) for name in RANGES if name in pipeline["shape"]}
    height, width, channels = (sizes.get(size, size) for size in pipeline["shape"])
    pitch, dtype = width * channels + pipeline["gap"], getattr(torch, pipeline["dtype"])
    source = torch.randint(-300, 300, [height * pitch - pipeline["gap"]]).to(dtype)
    x = source.as_strided([height, width, channels], [pitch, channels, 1])
    for step in pipeline["steps"]:
        x = eval(
            step.replace(".sqrt()", ".double().sqrt().to(x.dtype)"),
            {"torch": torch, "F": F, "x": x},
        )
    output = torch.empty(x.shape, dtype=x.dtype)
    arguments = [(ctypes.c_int64 * len(sizes))(*sizes.values())] if sizes else []
    for buffer in source, output:
        arguments += [ctypes.c_void_p(buffer.data_ptr()), ctypes.c_size_t(buffer.numel())]
    status = getattr(library, f"{pipeline['name']}_gather")(*arguments)
    if pipeline["is_rough"]:
        slack = 1e-3 if x.is_floating_point() else 1
        agrees = torch.allclose(output.double(), x.double(), rtol=1e-3, atol=slack)
    else:
        agrees = bytes_of(output) == bytes_of(x)
    return None if agrees and status == 0 else f"status {status}, at {sizes}"


def run_batch(mullion, seeds, folder, options):
    pipelines = [random_pipeline(seed) for seed in seeds]
    (folder / "all.yaml").write_text("\n---\n".join(map(spec_text, pipelines)))
    (folder / "all.c").write_text("".join(f'#include "{p["name"]}.c"\n' for p in pipelines))
    command = [mullion, "gen", folder / "all.yaml", "-o", folder, *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    built = folder / f"from{seeds[0]}.so"
    subprocess.run(
        [*COMPILER, "-shared", "-fPIC", folder / "all.c", "-o", built, "-lm"], check=True
    )
    library, mismatches = ctypes.CDLL(str(built)), 0
    for seed, pipeline in zip(seeds, pipelines):
        random = Random(seed)
        torch.manual_seed(seed)
        found = next(filter(None, (complaint(library, pipeline, random) for _ in range(8))), None)
        if found:
            print(f"# seed {seed} differs: {found}\n{spec_text(pipeline)}", flush=True)
            mismatches += 1
    return mismatches


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mullion")
    parser.add_argument("--pipelines", type=int, default=48)
    parser.add_argument("--seed", type=int, default=0, help="that of the first")
    parser.add_argument("--small", action="store_true", help="as `gen --small` writes them")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.pipelines)
    flags = ["--only", "gather"] + ["--small"] * options.small
    with tempfile.TemporaryDirectory() as folder:
        mismatches = sum(
            run_batch(options.mullion, seeds[at : at + BATCH], pathlib.Path(folder), flags)
            for at in range(0, len(seeds), BATCH)
        )
    print(f"{len(seeds)} pipelines, {mismatches} mismatches")
    return int(mismatches > 0)


if __name__ == "__main__":
    sys.exit(main())
