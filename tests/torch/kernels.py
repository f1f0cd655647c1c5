"""Generates and compiles a chain's gather, and holds its output against the library's bytes."""

import ctypes
import os
import pathlib
import re
import shlex
import subprocess
import tempfile

import numpy as np
import oracle
import torch
from cases import spec_text

COMPILER = shlex.split(os.environ.get("KERNEL_CC", "cc -O1 -march=native"))
REDUCES = re.compile(r"\.(sum|mean)\(")
ROUGH = re.compile(r"_window\(|np\.(hanning|hamming|blackman|bartlett)|linear'|x\.(sum|mean|sqrt)")
NO_GATHER = re.compile(r"(zero|fill)_\(|\.(amax|max|reduce|fold)\(")
COMPUTES = re.compile(
    r"x [-+*/<>&]|[-+*/] ?x$|_\(|\.(div|abs|sqrt|round|rint|floor|ceil|trunc|relu|cl[ai]|m..imum)"
)
# What `gen` rightly refuses, mostly since the library's own result is not the same everywhere.
UNDEFINED = re.compile("share an element|written in place|depend on the processor|it combines")


def is_comparable(chain, record):
    """Complex products, and casts of numbers that are out of range, are not the same everywhere."""
    if record["raises"] or 0 in record["steps"][-1][0] or record.get("differs"):
        return False
    if any(map(REDUCES.search, chain["steps"][-1:])):
        return False
    dtypes = [step[3] for step in record["steps"]]
    is_rough = False
    for step, before, after in zip(chain["steps"], dtypes, dtypes[1:]):
        computes = COMPUTES.search(step)
        if is_rough and (computes or before != after):
            return False
        is_rough = is_rough or ROUGH.search(step)
        if NO_GATHER.search(step) or (computes and "complex" in before + after):
            return False
        if re.match("b?float|complex", before) and "int" in after:
            return False
    return True


def bytes_of(x):
    tensor = torch.from_numpy(np.array(x)) if isinstance(x, np.ndarray) else x
    if tensor.is_floating_point():
        tensor = torch.where(tensor.isnan(), torch.nan, tensor)  # NaNs differ in their signs
    flat = torch.empty(tensor.numel(), dtype=tensor.dtype).copy_(tensor.reshape(-1))
    return flat.view(torch.uint8).numpy().tobytes()


def are_close(output, result):
    """Tapers, sums, roots and linear resizing are rounded otherwise than in the library."""
    wanted = torch.as_tensor(np.array(result) if isinstance(result, np.ndarray) else result)
    if not (output.is_floating_point() or output.is_complex()):
        return bool((output.double() - wanted.reshape(-1).double()).abs().max() <= 1)
    rtol = max(1e-5, 2 * torch.finfo(output.dtype).eps)
    return torch.allclose(output, wanted.reshape(-1), rtol=rtol, atol=1e-3, equal_nan=True)


def source_and_result(chain, dtype):
    sizes = oracle.default_sizes(chain)
    storage = oracle.make_input(chain, sizes)[0]
    result = oracle.run(chain, chain["steps"], sizes)[0][-1]
    if chain.get("typed"):
        return storage, result
    source = oracle.random_values(len(storage), dtype)
    table = torch.zeros(oracle.FIRST_SERIAL + len(source), dtype=dtype)
    table[1:2], table[oracle.FIRST_SERIAL :] = torch.ones(1).to(dtype), source
    rows = table.view(torch.uint8).reshape(len(table), -1)
    return source, rows[torch.from_numpy(oracle.serials(result).ravel())].reshape(-1).view(dtype)


def build(mullion, chain, folder):
    """The compiled library, or the message of what failed."""
    (folder / "chain.yaml").write_text(spec_text(chain, "chain"))
    for command in (
        [mullion, "gen", folder / "chain.yaml", "-o", folder],
        [*COMPILER, "-shared", "-fPIC", folder / "chain.c", "-o", folder / "chain.so", "-lm"],
    ):
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            return f"{command[0]} ends with {done.returncode}: {(done.stderr or done.stdout)[:300]}"
    return ctypes.CDLL(str(folder / "chain.so"))


def mismatch(mullion, chain, record):
    dtypes = [getattr(torch, record["steps"][i][3]) for i in (0, -1)]
    source, result = source_and_result(chain, dtypes[0])
    output = torch.empty(int(np.prod(result.shape)), dtype=dtypes[1])
    with tempfile.TemporaryDirectory() as folder:
        library = build(mullion, chain, pathlib.Path(folder))
        if isinstance(library, str):
            return None if UNDEFINED.search(library) else library
    sizes = list(oracle.default_sizes(chain).values())
    arguments = [(ctypes.c_int64 * len(sizes))(*sizes)] if sizes else []
    for buffer in (source, output):
        arguments += [ctypes.c_void_p(buffer.data_ptr() or 1), ctypes.c_size_t(len(buffer))]
    status = library.chain_gather(*arguments)
    if status:
        return f"the kernel returns {status}"
    if any(map(ROUGH.search, chain["steps"])):
        return None if are_close(output, result) else "the kernel's values differ"
    return None if bytes_of(output) == bytes_of(result) else "the kernel's bytes differ"
