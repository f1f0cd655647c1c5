#include "codegen/kernel/instructions.h"

#include "codegen/definitions.h"
#include "codegen/kernel/instructions.c.inc"

const InstructionSet INSTRUCTION_SETS[SET_COUNT] = {
    [SET_AVX512_VBMI] = {"avx512vbmi",
                         "AVX512VBMI",
                         "AVX-512 VBMI",
                         {"avx512bw", "avx512vbmi"},
                         "defined(__AVX512BW__) && defined(__AVX512VBMI__)",
                         {.vector_bytes = 64, .picks_in_lanes = true, .least_picked_across = 1}},
    [SET_AVX512] = {"avx512",
                    "AVX512",
                    "AVX-512",
                    {"avx512bw"},
                    "defined(__AVX512BW__)",
                    {.vector_bytes = 64, .picks_in_lanes = true, .least_picked_across = 2}},
    [SET_AVX2] = {"avx2",
                  "AVX2",
                  "AVX2",
                  {"avx2"},
                  "defined(__AVX2__)",
                  {.vector_bytes = 32, .picks_in_lanes = true}},
    [SET_LOOKUPS] = {"lookups",
                     "LOOKUPS",
                     "SSSE3 or NEON",
                     {"ssse3"},
                     "(defined(__SSSE3__) || (defined(__ARM_NEON) && defined(__AARCH64EL__)))",
                     {.vector_bytes = 16, .picks_in_lanes = true}},
    [SET_BASE] = {"base", NULL, "other processors", {NULL}, NULL, {.vector_bytes = 16}},
};

static void write_chosen_at_run_time(const InstructionSet *set, bool f16c, Writer *writer) {
    Text tests = {.arena = writer->text.arena};
    Text targets = {.arena = writer->text.arena};
    for (const char *const *feature = set->features; *feature; feature++) {
        bool first = feature == set->features;
        text_add_format(&tests, "%s__builtin_cpu_supports(\"%s\")", first ? "" : " && ", *feature);
        text_add_format(&targets, "%s%s", first ? "" : ",", *feature);
    }
    if (f16c) {
        text_add_format(&tests, " && %sFINDS_F16C", writer->prefix);
        text_add(&targets, ",f16c");
    }
    writer_line(writer, "#define $RUNS_%s (%s)", set->macro, text_string(&tests));
    writer_line(writer, "#define $FOR_%s __attribute__((target(\"%s\")))", set->macro,
                text_string(&targets));
}

static void write_set(const InstructionSet *set, bool f16c, Writer *writer) {
    writer_line(writer, "#if defined(__GNUC__) && %s%s", set->flags,
                f16c ? " && defined(__F16C__)" : "");
    writer_line(writer, "#define $RUNS_%s 1\n#define $FOR_%s", set->macro, set->macro);
    writer_line(writer, "#elif defined($DISPATCHES)");
    write_chosen_at_run_time(set, f16c, writer);
    writer_line(writer, "#endif");
    writer_blank(writer);
}

void instructions_write_macros(const char *code, bool f16c, Writer *writer) {
    bool started = false;
    for (const InstructionSet *set = INSTRUCTION_SETS; set->macro; set++) {
        if (!code_mentions(
                code, str_format(writer->text.arena, "%sRUNS_%s", writer->prefix, set->macro))) {
            continue;
        }
        if (!started) {
            writer_template(writer, DISPATCH_COMMENT);
            writer_template(writer, f16c ? DISPATCH_WITH_F16C : DISPATCH);
            writer_blank(writer);
            started = true;
        }
        write_set(set, f16c && set->unit.vector_bytes > LANE_BYTES, writer);
    }
}
