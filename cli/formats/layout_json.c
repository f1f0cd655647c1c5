/* `--format json`, which `check` and `report` share. */
#include "analyzer/figures/accepted.h"
#include "analyzer/memory/batches.h"
#include "analyzer/memory/peak.h"
#include "cli/formats/finding.h"

static void add_sizes(Json *json, const char *key, const Layout *layout, const int64_t *sizes) {
    const Program *program = layout->full->program;
    if (!sizes && program->sizes.count > 0) {
        json_null(json, key);
        return;
    }
    json_open_object(json, key);
    for (size_t i = 0; i < program->sizes.count; i++) {
        json_integer(json, program->sizes.items[i].name, sizes[i]);
    }
    json_close_object(json);
}

static void add_constants(Json *json, const char *key, const Sym *values, int count) {
    json_open_array(json, key);
    for (int i = 0; i < count; i++) {
        json_integer(json, NULL, sym_value(values[i]));
    }
    json_close_array(json);
}

static void add_place(Json *json, Span span) {
    if (!span.source) {
        return;
    }
    Location place = place_of(span);
    json_string(json, "file", place.file);
    json_integer(json, "line", place.start.line);
    json_integer(json, "column", place.start.column);
    json_integer(json, "end_line", place.end.line);
    json_integer(json, "end_column", place.end.column);
}

static void add_formulas(Json *json, const StepFormulas *formulas, size_t rank) {
    json_open_object(json, "formulas");
    json_string(json, "where", formulas->where);
    json_strings(json, "shape", formulas->shape, rank);
    json_strings(json, "strides", formulas->strides, rank);
    json_string(json, "bytes", formulas->bytes);
    json_close_object(json);
}

static void add_step(Json *json, const StepOverview *overview, bool is_other) {
    const Step *step = overview->step;
    const Tensor *tensor = &step->tensor;
    int rank = tensor->shape.rank;
    json_open_object(json, NULL);
    json_string(json, "op", step->op);
    json_string(json, "effect", effect_text(step->effect));
    json_string(json, "dtype", dtype_name(tensor->dtype));
    add_constants(json, "shape", tensor->shape.sizes, rank);
    add_constants(json, "strides", tensor->strides, rank);
    json_integer(json, "offset", sym_value(tensor->offset));
    json_bool(json, "contiguous", overview->contiguous);
    json_integer(json, "bytes", sym_value(step->bytes));
    json_integer(json, "live_bytes", overview->live_bytes);
    if (overview->axes) {
        json_strings(json, "axes", overview->axes, (size_t)rank);
    }
    if (overview->formulas) {
        add_formulas(json, overview->formulas, (size_t)rank);
    }
    if (is_other) {
        json_integer(json, "step", step->number);
    }
    add_place(json, step->site.span);
    json_close_object(json);
}

static void add_result(Json *json, const Step *result) {
    if (!result) {
        json_null(json, "result");
        return;
    }
    const Tensor *tensor = &result->tensor;
    json_open_object(json, "result");
    add_constants(json, "shape", tensor->shape.sizes, tensor->shape.rank);
    add_constants(json, "strides", tensor->strides, tensor->shape.rank);
    json_string(json, "dtype", dtype_name(tensor->dtype));
    json_close_object(json);
}

static void add_batches(Json *json, Batches batches) {
    if (!batches.is_gather) {
        json_null(json, "generated");
        return;
    }
    json_open_object(json, "generated");
    json_integer(json, "gather_peak_bytes", batches.gather_peak_bytes);
    json_integer(json, "windows", batches.window_count);
    json_integer(json, "window_bytes", batches.window_bytes);
    json_integer(json, "largest_batch", batches.largest_batch);
    json_integer(json, "batch_peak_bytes", batches.batch_peak_bytes);
    if (batches.is_stitched) {
        json_open_object(json, "stitch");
        json_integer(json, "output_bytes", batches.output_bytes);
        json_integer(json, "whole_bytes", batches.whole_bytes);
        json_integer(json, "whole_peak_bytes", batches.whole_peak_bytes);
        json_integer(json, "banded_bytes", batches.banded_bytes);
        json_integer(json, "banded_peak_bytes", batches.banded_peak_bytes);
        json_close_object(json);
    }
    json_close_object(json);
}

static void add_peak_tensor(Json *json, const PeakTensor *tensor) {
    json_open_object(json, NULL);
    json_string(json, "variable", tensor->variable);
    json_string(json, "function", tensor->function);
    json_integer(json, "bytes", tensor->bytes);
    add_place(json, tensor->made->is_stand_in ? (Span){0} : tensor->made->site.span);
    if (tensor->unused_after) {
        json_open_object(json, "unused_after");
        add_place(json, tensor->unused_after->site.span);
        json_close_object(json);
    }
    json_close_object(json);
}

static void add_peak(Json *json, const Peak *peak) {
    if (!peak) {
        return;
    }
    json_open_object(json, "at_peak");
    json_integer(json, "step", peak->step->number);
    json_string(json, "module", peak->module);
    json_integer(json, "weight_bytes", peak->weight_bytes);
    json_integer(json, "workspace_bytes", peak->workspace_bytes);
    json_open_array(json, "tensors");
    for (size_t i = 0; i < peak->tensors.count; i++) {
        add_peak_tensor(json, &peak->tensors.items[i]);
    }
    json_close_array(json);
    json_open_array(json, "modules");
    for (size_t i = 0; i < peak->modules.count; i++) {
        const PeakModule *module = &peak->modules.items[i];
        json_open_object(json, NULL);
        json_string(json, "module", module->path);
        json_integer(json, "weight_bytes", module->weights);
        json_integer(json, "tensor_bytes", module->activations);
        json_integer(json, "peak_bytes", module->highest);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void add_memory(Printer *printer, const Layout *layout, const Overview *overview) {
    Json *json = &printer->json;
    json_open_object(json, "memory");
    json_integer(json, "input_bytes", overview->input_bytes);
    json_integer(json, "result_bytes", overview->result_bytes);
    json_integer(json, "peak_bytes", overview->peak_bytes);
    json_integer(json, "budget_bytes", layout->spec->thresholds.budget);
    json_real(json, "expansion", (double)overview->result_bytes / (double)overview->input_bytes);
    json_open_object(json, "worst");
    json_integer(json, "peak_bytes", overview->worst.peak_bytes);
    add_sizes(json, "sizes", layout, overview->worst.sizes);
    json_bool(json, "exact", overview->worst.exact);
    json_close_object(json);
    add_peak(json, overview_peak(layout->analysis, overview));
    add_batches(json, analysis_batches(layout->full, overview->trace));
    if (printer->against) {
        PeakChange change = baseline_compare(printer->against, layout->analysis, overview);
        json_raw(json, "previous_peak_bytes",
                 change.is_new ? "null" : str_from_wide(layout->arena, change.before));
    }
    json_close_object(json);
}

static void add_coverage(Json *json, Coverage coverage) {
    if (!coverage.known) {
        json_null(json, "coverage");
        return;
    }
    json_open_object(json, "coverage");
    json_integer(json, "unread", coverage.unread);
    json_integer(json, "max_reads", coverage.max_reads);
    json_close_object(json);
}

static void add_fix(Json *json, const Fix *fix) {
    if (!fix) {
        return;
    }
    json_open_object(json, "fix");
    json_string(json, "summary", fix->summary);
    json_strings(json, "steps", fix->steps.items, fix->steps.count);
    json_bool(json, "unsafe", fix->unsafe);
    json_bool(json, "writable", fix->writable);
    json_open_array(json, "edits");
    for (size_t i = 0; i < fix->edits.count; i++) {
        json_open_object(json, NULL);
        add_place(json, fix->edits.items[i].span);
        json_string(json, "replacement", fix->edits.items[i].replacement);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void add_calls(Json *json, const Site *caller) {
    json_open_array(json, "calls");
    for (; caller; caller = caller->caller) {
        json_open_object(json, NULL);
        add_place(json, caller->span);
        json_close_object(json);
    }
    json_close_array(json);
}

void add_json_finding(Json *json, const Layout *layout, const Finding *finding, bool waived) {
    json_open_object(json, NULL);
    json_string(json, "rule", rule_get(finding->rule)->name);
    json_string(json, "severity", severity_name(finding->severity));
    json_integer(json, "step", finding->step);
    add_place(json, finding_span(layout, finding));
    if (layout->is_inferred) {
        json_string(json, "function", layout->spec->name.text);
    }
    json_string(json, "message", finding->remark.message);
    json_string(json, "label", finding->remark.label);
    json_string(json, "help", finding->remark.help);
    json_string(json, "when", when_name(finding->when));
    add_sizes(json, "witness", layout, finding->when == WHEN_UNKNOWN ? NULL : finding->witness);
    json_string(json, "condition", finding->condition);
    add_calls(json, finding->site.caller);
    add_fix(json, waived ? NULL : layout_fix(layout, finding));
    json_close_object(json);
}

static void add_findings(Json *json, const Layout *layout, bool waived) {
    Findings findings = waived ? layout->analysis->waived : layout->analysis->findings;
    json_open_array(json, waived ? "waived" : "findings");
    for (size_t i = 0; i < findings.count; i++) {
        add_json_finding(json, layout, &findings.items[i], waived);
    }
    json_close_array(json);
}

static void begin(Printer *printer) {
    printer->json.broken_levels = 4;
    json_open_object(&printer->json, NULL);
    json_integer(&printer->json, "version", 1);
    json_open_array(&printer->json, "layouts");
}

static void add_layout(Printer *printer, const Layout *layout) {
    Json *json = &printer->json;
    const Spec *spec = layout->spec;
    const Overview *overview = printer_overview(printer, layout);
    json_open_object(json, NULL);
    json_string(json, "file", spec->source->path);
    json_integer(json, "line", source_position(spec->source, spec->span.start).line);
    json_string(json, "name", spec->name.text);
    json_string(json, "description", spec->description);
    add_sizes(json, "sizes", layout, overview->sizes);
    json_open_array(json, "steps");
    for (size_t i = 0; i < overview->steps.count; i++) {
        add_step(json, &overview->steps.items[i], false);
    }
    json_close_array(json);
    json_open_array(json, "other_steps");
    for (size_t i = 0; i < overview->others.count; i++) {
        add_step(json, &overview->others.items[i], true);
    }
    json_close_array(json);
    if (analysis_is_symbolic(layout->analysis)) {
        json_string(json, "accepts",
                    accepted_sizes(layout->analysis, layout->analysis->options.work_limit));
    }
    add_result(json, trace_result(overview->trace));
    add_memory(printer, layout, overview);
    add_coverage(json, overview->coverage);
    add_findings(json, layout, false);
    add_findings(json, layout, true);
    json_close_object(json);
}

static void end(Printer *printer) {
    Json *json = &printer->json;
    json_close_array(json);
    add_json_problems(json, printer->run);
    json_close_object(json);
    text_add(printer->text, "\n");
}

const Format JSON_FORMAT = {"json", true, begin, add_layout, end};
