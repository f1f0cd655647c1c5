/* Copies what a row reads from the source to the stack. */
#include "codegen/kernel/lanes.h"
#include "codegen/kernel/printer.h"
#include "codegen/sampler/printer.h"
#include "codegen/sampler/records.c.inc"

static const char *with_types(const SamplerPrinter *printer, const char *code, DType offset) {
    code = code_replace(printer->arena, code, "ELEMENT", c_type(printer->plan->map->source_dtype));
    return code_replace(printer->arena, code, "OFFSET", c_type(offset));
}

static const char *offsets_of(SamplerPrinter *printer, const Record *record) {
    return sampler_offsets(printer, "offsets", printer->plan->columns.items[record->table]);
}

static void print_copies(SamplerPrinter *printer, const char *first, Sym source_length,
                         Writer *out) {
    const SamplerPlan *plan = printer->plan;
    bool has_fields = plan->fields > 1;
    for (size_t r = 0; r < plan->records.count; r++) {
        const Record *record = &plan->records.items[r];
        const char *code = with_types(printer, has_fields ? COPY_FIELDS : COPY_ELEMENTS,
                                      sampler_offset_dtype(plan->columns.items[record->table]));
        writer_line(out, "%s(%s, src, %s, %s, %s, last%s);",
                    definitions_add_numbered(printer->definitions, "copy_records", code),
                    printer->records[r], sampler_text(printer, record->row),
                    offsets_of(printer, record), first,
                    has_fields
                        ? FORMAT(printer, ", reach,\n    %s", sampler_text(printer, source_length))
                        : "");
    }
}

static void print_even_copies(SamplerPrinter *printer, Sym source_length, Writer *out) {
    const SamplerPlan *plan = printer->plan;
    const char *step = FORMAT(printer, "%d", plan->even_step);
    const char *length = sampler_text(printer, source_length);
    const char *copy =
        code_replace(printer->arena, with_types(printer, COPY_EVENLY, DTYPE_INT32), "STEP", step);
    const char *spread = NULL;
    if (printer->set->unit.vector_bytes > LANE_BYTES) {
        spread = vectors_define(
            vectors_of_width(printer->kernels->vectors, COLLECTED_LANES * RECORD_BYTES),
            FORMAT(printer, "spread_%s_by_%s", dtype_name(plan->map->source_dtype), step),
            code_replace(printer->arena, with_types(printer, SPREAD, DTYPE_INT32), "STEP", step));
    }
    for (size_t r = 0; r < plan->records.count; r++) {
        const char *start = FORMAT(printer, "%s, src, %s + %s * tile", printer->records[r],
                                   sampler_text(printer, plan->records.items[r].row), step);
        writer_line(out, "%s(%s,\n    %s, last, %s);",
                    definitions_add_numbered(printer->definitions, "copy_records", copy), start,
                    spread ? FORMAT(printer, "%s(%s, first, last, %s)", spread, start, length)
                           : "first",
                    length);
    }
}

static bool can_collect(const SamplerPrinter *printer) {
    const SamplerPlan *plan = printer->plan;
    bool can = printer->set->unit.vector_bytes > LANE_BYTES &&
               plan->fields * dtype_size(plan->map->source_dtype) == RECORD_BYTES;
    for (size_t i = 0; i < plan->columns.count; i++) {
        can = can && sampler_offset_dtype(plan->columns.items[i]) == DTYPE_INT32;
    }
    return can;
}

static void print_pair(SamplerPrinter *printer, const Record *record, Writer *out) {
    const SamplerPlan *plan = printer->plan;
    Vectors *vectors = vectors_of_width(printer->kernels->vectors, COLLECTED_LANES * RECORD_BYTES);
    const char *step = FORMAT(printer, "%d", plan->neighbour_step);
    vectors_define(vectors, "repeat_pair", REPEAT_PAIR);
    const char *collect = vectors_define(
        vectors,
        FORMAT(printer, "collect_%s_pairs_by_%s", dtype_name(plan->map->source_dtype), step),
        code_replace(printer->arena, with_types(printer, COLLECT_PAIRS, DTYPE_INT32), "STEP",
                     step));
    writer_line(out, "%s(&%s[%d * i], &%s[%d * i],\n    &src[%s], &%s[i]);", collect,
                printer->records[record - plan->records.items], plan->fields,
                printer->records[sampler_neighbour_of(plan, record) - plan->records.items],
                plan->fields, sampler_text(printer, record->row), offsets_of(printer, record));
}

/* All records in one loop, which loads each offset once. */
static void print_collecting(SamplerPrinter *printer, const char *end, Writer *out) {
    const SamplerPlan *plan = printer->plan;
    const char *collect = lanes_collect(printer->kernels, plan->map->source_dtype, DTYPE_INT32);
    writer_open(out, "for (int64_t $next = first; $next < %s; $next += %d)", end, COLLECTED_LANES);
    writer_line(out, "const int64_t i = $min($next, %s - %d);", end, COLLECTED_LANES);
    for (size_t r = 0; r < plan->records.count; r++) {
        const Record *record = &plan->records.items[r];
        if (!plan->neighbour_step) {
            writer_line(out,
                        "_mm256_storeu_si256((void *)&%s[%d * i],\n    %s(&src[%s], &%s[i], 1));",
                        printer->records[r], plan->fields, collect,
                        sampler_text(printer, record->row), offsets_of(printer, record));
        } else if (record->table == 0) {
            print_pair(printer, record, out);
        }
    }
    writer_close(out);
}

void sampler_print_records(SamplerPrinter *printer, Sym source_length, Writer *out) {
    const SamplerPlan *plan = printer->plan;
    if (plan->even_step) {
        print_even_copies(printer, source_length, out);
        return;
    }
    if (!can_collect(printer)) {
        print_copies(printer, "first", source_length, out);
        return;
    }
    /* The rows' starts, and every record whole, must be in the source. */
    Sym nearest = plan->records.items[0].row;
    Sym furthest = nearest;
    for (size_t r = 1; r < plan->records.count; r++) {
        nearest = sym_min(nearest, plan->records.items[r].row);
        furthest = sym_max(furthest, plan->records.items[r].row);
    }
    const char *end =
        plan->neighbour_step ? FORMAT(printer, "%smin(last, paired)", out->prefix) : "last";
    int reads = plan->neighbour_step && plan->fields > 1 ? 2 * plan->fields : plan->fields;
    writer_add(out, "int64_t copied = first;");
    writer_open(out, "if (first + %d <= %s && %s >= 0 &&\n    %s%s <= %s)", COLLECTED_LANES, end,
                scope_operand(printer->scope, nearest), plan->fields > 1 ? "reach + " : "",
                scope_operand(printer->scope, sym_add_int(furthest, reads)),
                sampler_text(printer, source_length));
    writer_line(out, "copied = %s;", end);
    print_collecting(printer, "copied", out);
    writer_close(out);
    print_copies(printer, "copied", source_length, out);
}
