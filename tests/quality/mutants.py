"""Plants one small fault at a time in a copy of the tree, and fails if the tests miss one."""

import argparse
import os
import pathlib
import shutil
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parents[2]


def unit(*names):
    return ["test-unit", "UNIT_TESTS=" + " ".join(f"build/tests/{name}_test" for name in names)]


# The tests that should notice, and then for each fault its file, the right text and the wrong one.
GROUPS = {
    "prover": (
        unit("sym/algebra", "sym/prover", "sym/sym", "verdicts/verdict"),
        [
            ("sym/solver/narrow.c", "bounds.high < 0 ? NEVER", "bounds.high <= 0 ? NEVER"),
            (
                "sym/solver/narrow.c",
                "wide_floor_div(rest, -slope)",
                "wide_floor_div(rest - 1, -slope)",
            ),
            ("sym/solver/lower.c", "{0, range.high - 1}", "{0, range.high - 2}"),
            (
                "sym/solver/eliminate.c",
                "a->poly.constant -= meets_at == 0",
                "a->poly.constant -= 0",
            ),
            ("sym/solver/search.c", "search->outcome.value + 1", "search->outcome.value + 2"),
            ("sym/division.c", "sym_int(pool, divisor - 1)", "sym_int(pool, divisor)"),
            ("sym/condition.c", "factor->bounds.low <= 0", "factor->bounds.low < 0"),
            ("sym/algebra/inequalities.c", "step.multiple, -1)", "step.multiple, -2)"),
            ("sym/algebra/inequalities.c", "(1, divisor, -1)", "(1, divisor, -2)"),
            ("sym/algebra/inequalities.c", "(!step.leading ||", "(true ||"),
            ("sym/algebra/cases.c", "SYM_MAX ? 1 : -1", "SYM_MAX ? -1 : 1"),
            ("sym/factor.c", "= -b->terms[i].coefficient", "= b->terms[i].coefficient"),
            ("verdicts/occurrence.c", "count >= (size_t)step", "count > (size_t)step"),
        ],
    ),
    "steps": (
        [*unit("ops/ops"), "test-recorded"],
        [
            ("ops/layouts/windows.c", "sym_le(extent, length)", "sym_lt(extent, length)"),
            (
                "ops/layouts/windows.c",
                "sym_add_int(window.size, -1)",
                "sym_add_int(window.size, 0)",
            ),
            ("ops/layouts/windows.c", "path_max(call->path, last, call_int(call, 0))", "last"),
            ("ops/layouts/regroup.c", "sym_gt_int(sizes[outer], 1)", "sym_gt_int(sizes[outer], 0)"),
            ("ops/layouts/regroup.c", "sym_lt_int(size, -1)", "sym_lt_int(size, -2)"),
            (
                "ops/layouts/regroup.c",
                "reach = old->strides[axis - 1]",
                "reach = old->strides[axis]",
            ),
        ],
    ),
    "planner": (
        [*unit("codegen/plan"), "test-kernels"],
        [
            ("plan/nest.c", "nest->loops[k + 1].extent);", "nest->loops[k].extent);"),
            ("plan/nest.c", "bool needed = remap->kind == REMAP_FILL ||", "bool needed ="),
            ("plan/nest.c", "sym_add(result.constant,", "sym_sub(result.constant,"),
            ("plan/microkernels.c", "((kept - 1) * apart + 1) * unit", "kept * apart * unit"),
            ("plan/microkernels.c", "overread = (fields - kept) * unit", "overread = 0"),
            ("plan/microkernels.c", "stride % unit != 0 ||", ""),
            (
                "plan/microkernels.c",
                "overread = tile->overread_bytes /",
                "overread = 0 * tile->overread_bytes /",
            ),
            ("plan/permutation.c", "at < tile->vector_bytes", "at <= tile->vector_bytes"),
            ("plan/permutation.c", "read.last - read.first);", "read.last);"),
            ("plan/permutation.c", "at : turn - at;", "at : turn - at - 1;"),
            ("kernel/block.c", "print_border_repairs(printer, true);", ""),
            ("kernel/borders.c", "position, loop + 1);", "position, loop + 2);"),
            ("kernel/tile_loops.c", "= backwards ?", "= false && backwards ?"),
            ("kernel/helpers/loops.c.in", "skip >= blocks ||", "skip + 1 >= blocks ||"),
            ("kernel/helpers/streaming.c.in", "$release(*held, from);", ""),
        ],
    ),
}


def passes(tree, arguments):
    command = ["make", f"-j{os.cpu_count()}", "CFLAGS=-O1 -g", *arguments]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("MAKE")}
    done = subprocess.run(command, cwd=tree, env=environment, capture_output=True, timeout=900)
    return done.returncode == 0


def place_of(tree, name, right):
    paths = [path for top in ("analyzer", "codegen") if (path := tree / top / name).exists()]
    count = sum(path.read_text().count(right) for path in paths)
    if count != 1:
        sys.exit(f"{name} has `{right}` {count} times: move this fault")
    return paths[0]


def is_caught(tree, tests, name, right, wrong):
    path = place_of(tree, name, right)
    original = path.read_text()
    path.write_text(original.replace(right, wrong))
    try:
        if not passes(tree, ["build/libmullion.a"]):
            sys.exit(f"{name} does not compile with `{wrong}`")
        return not passes(tree, tests)
    finally:
        path.write_text(original)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tree",
        type=pathlib.Path,
        nargs="?",
        help="where to put the copy; without it, only checks that each fault can still be planted",
    )
    parser.add_argument("groups", nargs="*", help=", ".join(GROUPS))
    options = parser.parse_args()
    for _, faults in GROUPS.values():
        for name, right, _ in faults:
            place_of(ROOT, name, right)
    if not options.tree:
        return
    shutil.rmtree(options.tree, ignore_errors=True)
    shutil.copytree(ROOT, options.tree, ignore=shutil.ignore_patterns("build", ".git"))
    results = []
    for group in options.groups or GROUPS:
        tests, faults = GROUPS[group]
        if not passes(options.tree, tests):
            sys.exit(f"the tests of the {group} fail with no fault planted")
        for name, right, wrong in faults:
            results.append(is_caught(options.tree, tests, name, right, wrong))
            print("caught" if results[-1] else "MISSED", f"{name}: {right} -> {wrong}", flush=True)
    print(f"{sum(results)} passed, {results.count(False)} failed")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
