"""Holds generated CUDA, run through the shim under ASan, against bytes recorded from PyTorch.

recorded.py FOLDER GROUP... [--every N]

FOLDER has `kernels.py`, which makes the calls, and the groups' cases somewhere under it.
"""

import argparse
import json
import pathlib
import shutil
import sys
import tempfile

from batch import CXX, NVCC, SANITIZE, SHIM, STRICT_NVCC, generate, run

BATCH = 40

CALLER = """
import json, sys
sys.path.insert(0, sys.argv[1])
import kernels
for case in json.load(open("cases.json")):
    print(case["id"], flush=True)
    kernels.call_all(case, "./all.so")
"""


def adapter(case):
    """The C function, as a call of its twin on the default stream."""
    name, scatters = case["id"], case["kind"] == "scatter"
    function = f"{name}_scatter_add" if scatters else f"{name}_gather"
    sized = bool(case["calls"][0]["sizes"])
    return (
        f"{name}_status {function}({f'const {name}_sizes *sizes, ' * sized}const {name}_src_t *a, "
        f"size_t m, {name}_{'src' if scatters else 'dst'}_t *b, size_t n) {{\n"
        f"    return {function}_cuda({'sizes, ' * sized}a, m, b, n, NULL);\n}}\n"
    )


def check(cases, suite, folder):
    for case in cases:
        place = folder / "specs" / case["id"]
        place.mkdir(parents=True)
        for name, text in {**case.get("files", {}), "spec.yaml": case["spec"]}.items():
            (place / name).write_text(text)
    generate(
        folder, "specs", "--only", "scatter_add" if cases[0]["kind"] == "scatter" else "gather"
    )
    (folder / "all.cpp").write_text('#include "kernels.cu"\n' + "".join(map(adapter, cases)))
    (folder / "cases.json").write_text(json.dumps(cases))
    run(folder, *SHIM, *SANITIZE, "-shared", "-fPIC", "all.cpp", "-o", "all.so")
    asan = run(folder, *CXX, "-print-file-name=libasan.so").strip()
    environment = {"LD_PRELOAD": asan, "ASAN_OPTIONS": "detect_leaks=0"}
    run(folder, sys.executable, "-B", "-c", CALLER, suite, **environment)
    if shutil.which(NVCC[0]):
        run(folder, *STRICT_NVCC, "-c", "kernels.cu")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("groups", nargs="+")
    parser.add_argument("--every", type=int, default=1)
    options = parser.parse_args()
    for group in options.groups:
        lines = next(options.folder.rglob(f"{group}.jsonl")).read_text().splitlines()
        cases = [json.loads(line) for line in lines[:: options.every]]
        for first in range(0, len(cases), BATCH):
            with tempfile.TemporaryDirectory() as name:
                check(cases[first : first + BATCH], options.folder.resolve(), pathlib.Path(name))
        print(f"{group}: {len(cases)} of {len(lines)} cases tried, all right", flush=True)


if __name__ == "__main__":
    main()
