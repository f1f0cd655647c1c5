/* A plan in words, for `gen --explain`. */
#include "analyzer/base/text.h"
#include "analyzer/sym/print.h"
#include "codegen/plan/plan.h"

static const char *const MICROKERNEL_NAMES[MICROKERNEL_KIND_COUNT] = {
    [MICROKERNEL_EXACT] = "exact loops",     [MICROKERNEL_RUNS] = "short runs",
    [MICROKERNEL_TRANSPOSE] = "transpose",   [MICROKERNEL_DEINTERLEAVE] = "de-interleave",
    [MICROKERNEL_INTERLEAVE] = "interleave", [MICROKERNEL_PERMUTE] = "permutation",
};

static const char *const REMAP_NAMES[] = {
    [REMAP_FILL] = "constant padding", [REMAP_REFLECT] = "reflection",
    [REMAP_SYMMETRIC] = "mirroring",   [REMAP_CLAMP] = "clamping",
    [REMAP_WRAP] = "wrap-around",      [REMAP_QUOTIENT] = "a quotient",
    [REMAP_REMAINDER] = "a remainder", [REMAP_PICK] = "a lookup",
};

static void explain_loops(const Plan *plan, const char *const *names, Text *text) {
    text_add(text, "loops, after merging:\n");
    for (int k = 0; k < plan->nest->loop_count; k++) {
        const NestLoop *loop = &plan->nest->loops[k];
        const LoopPlan *planned = &plan->loops[k];
        text_add_format(text, "  %s: %s steps, source stride %s", names[k], sym_text(loop->extent),
                        loop->hard ? "uneven" : sym_text(plan->strides[k]));
        if (planned->tile && !sym_is_constant(planned->tile)) {
            text_add(text, ", as many in a block as fit");
        } else if (planned->in_block) {
            text_add_format(text, ", %s in a block",
                            planned->tile ? sym_text(planned->tile) : "all");
        }
        text_add(text, k == plan->row_loop ? ", as separate rows\n" : "\n");
    }
    text_add(text, plan->order.count ? "order of the blocks:" : "there is one block");
    for (size_t i = 0; i < plan->order.count; i++) {
        text_add_format(text, "%s %s", i ? "," : "", names[plan->order.items[i]]);
    }
    text_add(text, "\n");
    if (plan->overlap.windows != NO_LOOP) {
        text_add_format(text, "overlap: %s goes through the source once, for all steps of %s\n",
                        names[plan->overlap.inner], names[plan->overlap.windows]);
    }
}

const char *plan_explain_microkernel(const Plan *plan, const char *const *loop_names) {
    const Microkernel *microkernel = &plan->microkernel;
    const Network *network = &microkernel->network;
    const Permutation *tile = microkernel->permutation;
    int last = plan->nest->loop_count - 1;
    Text text = {.arena = plan->nest->arena};
    text_add(&text, MICROKERNEL_NAMES[microkernel->kind]);
    if (microkernel->kind == MICROKERNEL_EXACT && sym_is_int(plan->strides[last], 1)) {
        text_add_format(&text, ", with vector copies along %s", loop_names[last]);
    } else if (microkernel->move_bytes) {
        text_add_format(&text, ", each in one move of %d bytes", microkernel->move_bytes);
    } else if (tile) {
        int steps = permutation_steps(tile);
        text_add_format(&text, " of %d step%s of %s: %d vector%s in, %d out", steps,
                        str_plural(steps), loop_names[microkernel->first_column_loop],
                        tile->load_count, str_plural(tile->load_count), tile->store_count);
    } else if (microkernel_has_network(microkernel)) {
        text_add_format(&text, " of %d-byte units: %d vector%s in, %zu shuffle%s, %d out",
                        microkernel->unit * plan_source_bytes(plan), network->inputs,
                        str_plural(network->inputs), network->shuffles.count,
                        str_plural((Wide)network->shuffles.count), network->output_count);
    }
    if (microkernel->rows_apart > 1) {
        text_add_format(&text, ", rows %d apart", microkernel->rows_apart);
    }
    if (microkernel->paired) {
        text_add_format(&text, ", a step of %s in each lane", loop_names[plan_vector_loop(plan)]);
    }
    if (microkernel->unrolled_steps) {
        text_add(&text, ", unrolled");
    }
    if (microkernel->vector_bytes) {
        text_add_format(&text, "; %d bytes wide", microkernel->vector_bytes);
    }
    return text_string(&text);
}

static void explain_costs(const Plan *plan, Text *text) {
    text_add(text, "why: estimated cycles per element are");
    const char *separator = "";
    for (int kind = 0; kind < MICROKERNEL_KIND_COUNT; kind++) {
        if (plan->costs[kind] > 0) {
            text_add_format(text, "%s %.2f for %s", separator, plan->costs[kind],
                            MICROKERNEL_NAMES[kind]);
            separator = ",";
        }
    }
    text_add(text, "\n");
}

static void explain_remaps(const Plan *plan, Text *text) {
    const LoopNest *nest = plan->nest;
    const bool *block = plan_block_loops(plan);
    for (int b = 0; b < nest->remap_count; b++) {
        const Remap *remap = &nest->remaps[b];
        const char *when = "worked out once a run";
        if (!remap_depends_on(nest, remap, block)) {
            when = "worked out once a block";
        } else if (microkernel_has_border(&plan->microkernel, b)) {
            when = "part of the permutation";
        } else if (plan->microkernel.kind != MICROKERNEL_EXACT) {
            when = "fixed after the kernel, in the blocks that meet it";
        }
        text_add_format(text, "border: %s, %s\n", REMAP_NAMES[remap->source->kind], when);
    }
}

static void explain_memory(const Plan *plan, const char *const *names, Text *text) {
    Arena *arena = text->arena;
    const Prefetch *prefetch = &plan->prefetch;
    if (plan->may_stream) {
        text_add_format(text, "stores: streamed past the cache from %s of output\n",
                        str_from_bytes(arena, plan->limits.streaming_bytes));
    } else {
        text_add(text, "stores: plain, as the output fits in the cache\n");
    }
    if (prefetch->loop != NO_LOOP) {
        double elements = nest_typical(
            plan->nest,
            sym_mul(prefetch->span, sym_mul(prefetch->rows.count, prefetch->planes.count)));
        Wide bytes = (Wide)elements * prefetch->streams * plan_source_bytes(plan);
        text_add_format(text, "prefetch: about %s of the source ahead, along %s, in %d stream%s\n",
                        str_from_bytes(arena, bytes), names[prefetch->loop], prefetch->streams,
                        str_plural(prefetch->streams));
    }
    if (plan->may_thread) {
        text_add_format(text, "threads: with OpenMP, from %s of output\n",
                        str_from_bytes(arena, plan->limits.threading_bytes));
    } else {
        text_add(text, "threads: none, as the output is small\n");
    }
}

const char *plan_explain(const Plan *plan, const char *const *loop_names) {
    Text text = {.arena = plan->nest->arena};
    explain_loops(plan, loop_names, &text);
    text_add_format(&text, "kernel: %s\n", plan_explain_microkernel(plan, loop_names));
    explain_costs(plan, &text);
    explain_remaps(plan, &text);
    explain_memory(plan, loop_names, &text);
    return text_string(&text);
}
