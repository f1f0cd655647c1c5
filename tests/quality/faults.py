"""The faults that mutants.py plants, in groups.

A group has the make targets that should notice, the cheapest first, and then for each fault its
file, the right text and the wrong one.
"""


def unit(*names: str) -> list[str]:
    return [f"build/tests/{name}_test.ran" for name in names]


GROUPS: dict[str, tuple[list[str], list[tuple[str, str, str]]]] = {
    "prover": (
        [*unit("sym/sym", "sym/algebra", "verdicts/verdict", "sym/prover")],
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
        [*unit("ops/ops"), "recorded-chains"],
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
            ("kernel/frame.c", "$floor_div(%s - %s, %s) + 1);", "$floor_div(%s - %s, %s) + 2);"),
            ("kernel/tile_loops.c", "at / microkernel->network.unit_bytes", "at"),
            (
                "kernel/stage.c",
                "condition = both_text(printer, condition, borderless_condition(printer));",
                "",
            ),
            ("kernel/block.c", "print_border_repairs(printer, true);", ""),
            ("kernel/borders.c", "position, loop + 1);", "position, loop + 2);"),
            ("kernel/tile_loops.c", "= backwards ? sum", "= false && backwards ? sum"),
            ("kernel/helpers/loops.c.in", "skip >= blocks ||", "skip + 1 >= blocks ||"),
            ("kernel/helpers/streaming.c.in", "$release(*held, from);", ""),
        ],
    ),
    "graph": (
        [
            *unit("graph/graph", "graph/turns", "elements/pieces", "interpreter/trace"),
            *unit("interpreter/loops/property"),
            "test-cli ONLY=test_tiler_idioms",
            "test-cli ONLY=test_report",
            "test-claims",
            "recorded-joins",
        ],
        [
            ("graph/graph.c", "(step->written && step->written->has_data)", "false"),
            ("graph/graph.c", "if (source && !step->written) {", "if (false) {"),
            ("graph/graph.c", "(int)numbering.chain.count + skipped", "(int)numbering.chain.count"),
            ("graph/instance.c", "copy->shift = substituted(move->shift, substitution);", ""),
            ("graph/instance.c", "&copy->pad.after}, 2);", "&copy->pad.after}, 1);"),
            (
                "graph/turns.c",
                "sym_mul(number, turns->counts[i])",
                "sym_mul(number, turns->counts[i - 1])",
            ),
        ],
    ),
    "joins": (
        [
            *unit(
                "elements/pieces",
                "interpreter/trace",
                "interpreter/language",
                "ops/ops",
                "interpreter/loops/property",
            ),
            "test-claims",
            "recorded-joins",
        ],
        [
            ("ops/layouts/joins.c", "!call->numpy && shape->rank == 1", "shape->rank == 1"),
            (
                "ops/layouts/joins.c",
                "joining->stacks || axis != joining->axis",
                "axis != joining->axis",
            ),
            (
                "ops/layouts/joins.c",
                "sym_add_int(turns->counts[i], -1)",
                "sym_add_int(turns->counts[i], -2)",
            ),
            (
                "ops/values/writes.c",
                "other->rank <= own->rank || call->op->variant == WRITE_ITEM",
                "true",
            ),
            (
                "ops/values/writes.c",
                "sym_gt_int(call_size(call, axis), 1)));",
                "sym_gt_int(call_size(call, axis), 0)));",
            ),
        ],
    ),
    "elements": (
        [
            *unit("elements/storage", "elements/signs", "elements/pieces"),
            *unit("interpreter/loops/property"),
            "test-cli ONLY=test_tiler_idioms",
            "recorded-joins",
            "recorded-blends",
            "recorded-loops",
        ],
        [
            (
                "graph/move.c",
                "reversed.order[move->order[axis]] = axis;",
                "reversed.order[axis] = move->order[axis];",
            ),
            (
                "elements/storage.c",
                "builder_within(builder, parts.remainder, sym_int(nest->pool, 1), guard);",
                "",
            ),
            ("elements/storage.c", "a->tensor.offset == b->tensor.offset &&", ""),
            ("elements/storage.c", "|| carrying.is_read_elsewhere ||", "||"),
            (
                "elements/signs.c",
                "taper->making->periodic ? zero :",
                "!taper->making->periodic ? zero :",
            ),
            ("elements/signs.c", "sym_and(a.zero, b.zero)", "sym_or(a.zero, b.zero)"),
        ],
    ),
    "loops": (
        [
            *unit("elements/pieces", "interpreter/symbolic", "interpreter/loops/property"),
            "test-cli ONLY=test_tiler_idioms",
            "test-claims",
            "recorded-loops",
        ],
        [
            (
                "interpreter/loops/course.c",
                "sym_sub(sym_add_int(length, -1), turns->indices[0])",
                "sym_sub(length, turns->indices[0])",
            ),
            (
                "interpreter/loops/course.c",
                "sym_add(iterator->start, turns_number(turns))",
                "turns_number(turns)",
            ),
            ("interpreter/loops/course.c", "shortest ? path_min(", "shortest ? path_max("),
            (
                "interpreter/loops/course.c",
                "iterator->taken > 0 || iterator->finished",
                "iterator->finished",
            ),
            ("interpreter/loops/turn_sums.c", "profile->head - i - 1", "profile->head - i"),
        ],
    ),
    "memory": (
        [
            *unit("elements/pieces"),
            "test-cli ONLY=test_peaks",
            "test-cli ONLY=test_models",
            "test-cli ONLY=test_report",
            "recorded-joins",
        ],
        [
            ("interpreter/lifetimes/reach.c", "meet(eval, value.method->receiver, next.name);", ""),
            ("interpreter/lifetimes/reach.c", "visit_env(eval, visitor, closure->env);", ""),
            ("interpreter/lifetimes/reach.c", "meet(eval, eval->held.items[i].value, NULL);", ""),
            ("memory/peak.c", "->live) - program->spec->overhead", "->live)"),
        ],
    ),
    "layers": (
        [*unit("ops/layers/sliding"), "recorded-layers", "test-cli ONLY=test_models"],
        [
            (
                "ops/layers/sliding.c",
                "sym_ge(sym_mul(starts, window.step)",
                "sym_gt(sym_mul(starts, window.step)",
            ),
            ("ops/layers/sliding.c", "sym_sub(total, sliding->before[i])", "sliding->before[i]"),
            (
                "ops/layers/sliding.c",
                "is_transposed ? sym_mul(sizes[1], groups) : sizes[0];",
                "is_transposed ? sizes[1] : sizes[0];",
            ),
            (
                "ops/layers/sliding.c",
                "sym_gt(sym_mul_int(sliding->before[i], 2)",
                "sym_ge(sym_mul_int(sliding->before[i], 2)",
            ),
            ("ops/layers/sliding.c", "sym_add_int(padding, MODES[mode] == PAD_REFLECT)", "padding"),
            (
                "ops/layers/products.c",
                "sym_ge(rows.stride, columns.size)",
                "sym_gt(rows.stride, columns.size)",
            ),
        ],
    ),
    "scan": (
        ["test-cli ONLY=test_scan", "test-cli ONLY=test_scan_idioms"],
        [
            (
                "discover/certainty.c",
                "guessed == 0 || numbers == 1",
                "guessed == 0 || numbers >= 1",
            ),
            (
                "discover/certainty.c",
                "guesses_tile_places(sketch) || cuts_causal_frames(sketch, analysis)",
                "guesses_tile_places(sketch)",
            ),
            (
                "discover/certainty.c",
                "finding->when == WHEN_SOMETIMES && review->has_free_sizes",
                "review->has_free_sizes",
            ),
            (
                "discover/certainty.c",
                "finding->rule == RULE_GAP && !sketch_guesses(sketch, 0)",
                "finding->rule == RULE_GAP",
            ),
            (
                "discover/certainty.c",
                " && raises_everywhere(prober, &review->inference, ROLE_BATCH)",
                "",
            ),
        ],
    ),
    "stitching": (
        [*unit("stitch/canvas"), "test-cli ONLY=test_stitching", "generated-test_stitch"],
        [
            (
                "stitch/canvas.c",
                "path_mod(path, sym_neg(first), cell)",
                "path_mod(path, first, cell)",
            ),
            ("stitch/canvas.c", "axis->high = sym_ceil_div(", "axis->high = sym_floor_div("),
            (
                "stitch/canvas.c",
                "sym_gt_int(axis->size, (Wide)2 * spec->margin)",
                "sym_ge_int(axis->size, (Wide)2 * spec->margin)",
            ),
            ("stitch/canvas.c", "*doubtful = long_axes > 1", "*doubtful = long_axes > 2"),
        ],
    ),
    "plain": (
        [
            "test-cuda-host CASE=only_where_they_fit",
            "test-cuda-host CASE=take_every_way",
            "test-cuda-host CASE=match_the_reference",
        ],
        [
            (
                "plain/formulas.c",
                "sym_le_int(formulas->reaches.items[i], INT32_MAX)",
                "sym_le_int(formulas->reaches.items[i], UINT32_MAX)",
            ),
            ("plain/inverse.c", "gap - 2)", "-2)"),
            (
                "plain/inverse.c",
                "sym_mul(step, sym_add_int(variable->extent, -1))",
                "sym_mul(step, sym_add_int(variable->extent, -2))",
            ),
        ],
    ),
    "sampler": (
        ["generated-test_values", "generated-test_own_tests CASE=sampled"],
        [
            ("resizing.c", "(place < 0 ? 0 : place)", "(place)"),
            (
                "sampler/plan.c",
                "range.high - range.low < plan->fields",
                "range.high - range.low <= plan->fields",
            ),
            ("sampler/plan.c", "loop.axis < window_axes", "loop.axis <= window_axes"),
        ],
    ),
    "cuda": (
        [
            "test-cuda-host CASE=only_where_they_fit",
            "test-cuda-host CASE=take_every_way",
            "test-cuda-host CASE=match_the_reference",
        ],
        [
            ("cuda/kernels.cu.in", "        reciprocal++;\n", ""),
            ("cuda/kernels.cu.in", "length - at >= N + 4", "length - at >= N"),
            ("cuda/schedule.c", "return sym_value(extent) % columns == 0;", "return true;"),
            ("cuda/map.c", "sym_is_true(fit) ? 32 : 64", "sym_is_false(fit) ? 64 : 32"),
        ],
    ),
}
