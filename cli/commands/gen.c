/* `mullion gen`. It generates every layout before it writes, so a refusal changes nothing. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "analyzer/spec/gen_keys.h"
#include "cli/commands/commands.h"
#include "cli/commands/generation.h"
#include "cli/system/writer.h"
#include "cli/text/snippet.h"
#include "cli/text/table.h"

typedef struct {
    Run *run;
    const char *folder; /* NULL if only the plan is asked for */
    bool only_check;
    Table owners; /* for each file name, the layout that has it */
    FileWrites writes;
    size_t current, stale, stale_modules;
} Gen;

typedef enum {
    TARGET_MISSING,
    TARGET_STALE,
    TARGET_CURRENT,
    TARGET_REFUSED
} TargetState;

/* Names that differ only in case are one file on some systems, and give the same macros. */
static bool claim_name(Gen *gen, const Layout *layout, const char *name) {
    Arena *arena = layout->arena;
    const Spec *spec = layout->spec;
    Span span = spec->name.span.source ? spec->name.span : layout_span(layout);
    TableEntry *entry = table_use(&gen->owners, lower_case(arena, name));
    if (entry->uses == 1) {
        entry->note =
            str_format(gen->run->arena, "`%s` at %s", spec->name.text, place_text(arena, span));
        return true;
    }
    Error error = {0};
    error_set(&error, arena, span, "`%s` would write %s, as would the layout %s", spec->name.text,
              name, entry->note);
    error.help = "give one of them another `name`";
    return run_error(gen->run, &error);
}

static bool has_generated_mark(Bytes bytes) {
    const char *mark = strstr(bytes.data, GENERATED_MARK);
    return mark && (size_t)(mark - bytes.data) < strcspn(bytes.data, "\r\n");
}

static TargetState refuse_target(Gen *gen, const char *path, const char *reason) {
    run_fail(gen->run, "will not replace `%s`: %s", path, reason);
    return TARGET_REFUSED;
}

static TargetState examine_target(Gen *gen, Arena *arena, const char *path, Bytes content) {
    struct stat status;
    if (lstat(path, &status) != 0) {
        if (errno == ENOENT) {
            return TARGET_MISSING;
        }
        run_fail(gen->run, "cannot write `%s`: %s", path, strerror(errno));
        return TARGET_REFUSED;
    }
    if (!S_ISREG(status.st_mode)) {
        return refuse_target(gen, path, "it is a link, a folder or a device");
    }
    Bytes old = {0};
    Error error = {0};
    if (!file_read(arena, path, &old, &error)) {
        return refuse_target(gen, path, error.message);
    }
    if (old.length == content.length && memcmp(old.data, content.data, old.length) == 0) {
        return TARGET_CURRENT;
    }
    return has_generated_mark(old) ? TARGET_STALE
                                   : refuse_target(gen, path, "Mullion did not generate it");
}

static void plan_file(Gen *gen, Arena *layout_arena, const GeneratedFile *file) {
    Arena *arena = gen->run->arena;
    const char *path = path_join(arena, gen->folder, file->name);
    Bytes content = {file->text, file->length};
    TargetState state = examine_target(gen, layout_arena, path, content);
    gen->current += state == TARGET_CURRENT;
    if (state == TARGET_CURRENT || state == TARGET_REFUSED) {
        return;
    }
    gen->stale++;
    if (gen->only_check) {
        run_say(gen->run, "%s is %s", path, state == TARGET_MISSING ? "missing" : "out of date");
    } else {
        content.data = arena_copy(arena, content.data, content.length);
        VEC_PUSH(arena, gen->writes, (FileWrite){.path = path, .content = content});
    }
}

/* A module that an earlier run left would refuse the new C, or if it is old enough, misuse it. */
static void examine_module(Gen *gen, const Layout *layout, const Generated *generated) {
    Arena *arena = layout->arena;
    const char *path =
        path_join(arena, gen->folder, str_format(arena, "%s.py", layout->spec->name.text));
    struct stat status;
    Bytes module = {0};
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !file_read(arena, path, &module, &(Error){0}) || !has_generated_mark(module) ||
        strstr(module.data, generated->stamp)) {
        return;
    }
    if (gen->only_check) {
        run_say(gen->run, "%s is from another run", path);
        gen->stale_modules++;
    } else {
        run_remark(gen->run, "%s does not fit the new C; renew it with --python, or delete it.",
                   path);
    }
}

static void visit(void *context, const Layout *layout) {
    Gen *gen = context;
    const Arguments *arguments = &gen->run->arguments;
    GenerateOptions options = {.python = option_given(arguments, OPTION_PYTHON),
                               .small = option_given(arguments, OPTION_SMALL),
                               .cuda = option_given(arguments, OPTION_CUDA)};
    for (size_t i = 0; i < arguments->values[OPTION_ONLY].count; i++) {
        options.only |= gen_function_bit(arguments->values[OPTION_ONLY].items[i]);
    }
    const Generated *generated = generate_or_refuse(gen->run, layout, options);
    for (size_t i = 0; generated && gen->folder && i < generated->files.count; i++) {
        if (!claim_name(gen, layout, generated->files.items[i].name)) {
            return;
        }
        plan_file(gen, layout->arena, &generated->files.items[i]);
    }
    if (generated && gen->folder && !options.python) {
        examine_module(gen, layout, generated);
    }
}

static void write_files(Gen *gen) {
    Run *run = gen->run;
    Error error = {0};
    if (!folder_make(run->arena, gen->folder, &error) ||
        !files_replace(run->arena, gen->writes.items, gen->writes.count, &error)) {
        run_error(run, &error);
        return;
    }
    for (size_t i = 0; i < gen->writes.count; i++) {
        run_say(run, "wrote %s", gen->writes.items[i].path);
    }
}

static void finish(Gen *gen) {
    Run *run = gen->run;
    if (gen->only_check && gen->stale + gen->stale_modules > 0) {
        run_say(run, "To bring %s up to date, run the same command without --check%s.",
                gen->stale + gen->stale_modules == 1 ? "it" : "them",
                gen->stale_modules ? " and with --python" : "");
        run_raise_status(run, STATUS_FINDINGS);
    } else if (run->status != STATUS_CLEAN || !console_flush(&run->console)) {
        if (gen->writes.count > 0) {
            run_remark(run, "Nothing was written.");
        }
    } else if (gen->stale > 0) {
        write_files(gen);
    } else if (gen->folder) {
        run_say(run, "%zu files in %s are up to date", gen->current, gen->folder);
    }
}

void command_gen(Run *run) {
    Selection selection;
    Gen gen = {.run = run,
               .folder = option_value(&run->arguments, OPTION_OUTPUT_FOLDER),
               .only_check = option_given(&run->arguments, OPTION_CHECK),
               .owners = {.arena = run->arena}};
    if (!gen.folder && (gen.only_check || !option_given(&run->arguments, OPTION_EXPLAIN))) {
        run_fail(run, "`gen` needs a folder for its files: -o DIR");
    } else if (selection_read(run, &selection)) {
        layouts_visit(run, &selection, (Visitor){visit, &gen}, NULL);
        finish(&gen);
    }
}
