#include "cli/commands/generation.h"

#include <string.h>

#include "cli/formats/format.h"
#include "cli/layouts/inline_layout.h"
#include "cli/text/escape.h"
#include "codegen/entry/stitch_plan.h"
#include "codegen/variants.h"

static void refuse_blocker(Run *run, const Layout *layout, const Finding *blocker) {
    console_print_error(&run->console, finding_text(run->console.error_colour, layout, blocker));
    run_remark(run, "No code for `%s`: %s at %s.", layout->spec->name.text,
               rule_raises(blocker->rule) ? "PyTorch could raise" : "`expect` could fail",
               analysis_is_symbolic(layout->full) ? "an allowed size" : "these sizes");
    const char *assume = analysis_suggest_assume(layout->full);
    if (assume && is_inline(layout->spec->source)) {
        run_remark(run, "To rule those sizes out, add --assume %s",
                   escape_shell(layout->arena, assume));
    } else if (assume) {
        bool plain = !strpbrk(assume, ",[]");
        run_remark(run, "To rule those sizes out, add this %s:",
                   layout->spec->assume.count ? "to the spec's `assume`" : "line to the spec");
        run_remark(run, "    assume: [%s%s%s]", plain ? "" : "\"", assume, plain ? "" : "\"");
    }
    run_raise_status(run, STATUS_FINDINGS);
}

const Generated *generate_or_refuse(Run *run, const Layout *layout, GenerateOptions options) {
    const Finding *blocker = analysis_blocker(layout->full);
    if (blocker) {
        refuse_blocker(run, layout, blocker);
        return NULL;
    }
    Error error = {0};
    const Generated *generated = generate(layout->arena, layout->full, options, &error);
    if (!generated) {
        error.span = error.span.source ? error.span : layout->spec->steps.span;
        run_error(run, &error);
        return NULL;
    }
    if (generated->remark) {
        run_remark(run, "`%s`: %s", layout->spec->name.text, generated->remark);
    }
    if (option_given(&run->arguments, OPTION_EXPLAIN)) {
        run_say(run, "%s (%s)", layout->spec->name.text, layout->spec->source->path);
        run_say_lines(run, "  ", generated->explanation);
    }
    return generated;
}

/* The chain itself is sound, and its findings stand, so this is neither a finding nor an error. */
void advise_on_stitching(Run *run, const Layout *layout) {
    const StitchSpec *stitch = &layout->spec->stitch;
    if (!stitch->present || analysis_blocker(layout->full)) {
        return;
    }
    Error error = {0};
    const Target *target = target_of(layout->arena, layout->full, &error);
    if (!target || !stitch_plan(target, &error)) {
        error.span = stitch->span;
        error.message = str_format(layout->arena, "`gen` will refuse this: %s", error.message);
        run_advise(run, &error);
    }
}
