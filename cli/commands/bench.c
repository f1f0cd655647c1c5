/* `mullion bench`: builds a layout's kernel in a temporary folder and runs its benchmark. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/spec/gen_keys.h"
#include "cli/commands/commands.h"
#include "cli/commands/generation.h"
#include "cli/system/writer.h"

extern char **environ;

static const char *from_environment(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value && value[strspn(value, " \t")] ? value : fallback;
}

/* The child gets the signals that this process puts off or ignores. Gives 0 or an errno value. */
static int spawn(pid_t *child, char **words) {
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int fault = posix_spawnp(child, words[0], NULL, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    return fault;
}

/* Runs the words without a shell. Gives the exit status, or -1 after reporting a failure. */
static int run_program(Run *run, Arena *arena, Strings words) {
    VEC_PUSH(arena, words, NULL);
    console_flush(&run->console);
    pid_t child = 0;
    int status = 0;
    int fault = spawn(&child, (char **)words.items);
    if (fault || waitpid(child, &status, 0) < 0) {
        run_fail(run, "cannot run `%s`: %s", words.items[0], strerror(fault ? fault : errno));
        return -1;
    }
    if (WIFSIGNALED(status)) {
        run_fail(run, "`%s` was stopped: %s", words.items[0], strsignal(WTERMSIG(status)));
        return -1;
    }
    return WEXITSTATUS(status);
}

/* `stem` is absolute, so that no compiler can take it for an option. */
static bool compile(Run *run, Arena *arena, const char *stem, const char *program) {
    const char *compiler = option_value(&run->arguments, OPTION_CC);
    const char *flags = option_value(&run->arguments, OPTION_CFLAGS);
    const char *language = "c";
    if (option_given(&run->arguments, OPTION_CUDA)) {
        compiler = compiler ? compiler : from_environment("NVCC", "nvcc");
        flags = option_given(&run->arguments, OPTION_CFLAGS) ? flags : "-O2 -arch=native";
        language = "cu";
    }
    const char *command =
        str_format(arena, "%s %s", compiler ? compiler : from_environment("CC", "cc"), flags);
    Strings words = split_words(arena, command, " \t");
    VEC_PUSH(arena, words, str_format(arena, "%s_bench.%s", stem, language));
    VEC_PUSH(arena, words, str_format(arena, "%s.%s", stem, language));
    VEC_PUSH(arena, words, "-lm");
    VEC_PUSH(arena, words, "-o");
    VEC_PUSH(arena, words, program);
    int status = run_program(run, arena, words);
    return status == 0 ||
           (status > 0 && run_fail(run, "`%s` could not compile the kernel", command));
}

static void measure(Run *run, Arena *arena, const char *program) {
    Strings words = {0};
    VEC_PUSH(arena, words, program);
    if (option_given(&run->arguments, OPTION_PLAIN)) {
        VEC_PUSH(arena, words, "--plain");
    }
    int status = run_program(run, arena, words);
    if (status > 0) {
        run_raise_status(run, status == 1 ? STATUS_FINDINGS : STATUS_UNUSABLE);
    }
}

static void bench_in(Run *run, const Layout *layout, const Generated *generated,
                     const char *folder) {
    Arena *arena = layout->arena;
    const char *stem = path_join(arena, folder, layout->spec->name.text);
    const char *program = str_format(arena, "%s_bench", stem);
    FileWrites writes = {0};
    for (size_t i = 0; i < generated->files.count; i++) {
        const GeneratedFile *file = &generated->files.items[i];
        VEC_PUSH(arena, writes,
                 (FileWrite){.path = path_join(arena, folder, file->name),
                             .content = {file->text, file->length}});
    }
    Error error = {0};
    if (!files_replace(arena, writes.items, writes.count, &error)) {
        run_error(run, &error);
    } else if (compile(run, arena, stem, program)) {
        measure(run, arena, program);
    }
    for (size_t i = 0; i < writes.count; i++) {
        unlink(writes.items[i].path);
    }
    unlink(program);
}

static void visit(void *context, const Layout *layout) {
    Run *run = context;
    GenerateOptions options = {.benchmark = true,
                               .small = option_given(&run->arguments, OPTION_SMALL),
                               .cuda = option_given(&run->arguments, OPTION_CUDA)};
    /* What is generated is timed. */
    if (!option_given(&run->arguments, OPTION_SCATTER)) {
        options.without = gen_function_bit("scatter_add");
    }
    const Generated *generated = generate_or_refuse(run, layout, options);
    if (!generated) {
        return;
    }
    const char *parent = from_environment("TMPDIR", "/tmp");
    const char *resolved = path_resolve(layout->arena, parent);
    const char *pattern = path_join(layout->arena, resolved ? resolved : parent, "mullion-XXXXXX");
    char *folder = arena_copy(layout->arena, pattern, strlen(pattern) + 1);
    if (!mkdtemp(folder)) {
        run_fail(run, "cannot make a folder in `%s`: %s", parent, strerror(errno));
        return;
    }
    /* The compiler and the benchmark write to the terminal themselves. */
    progress_stop(&run->console.progress);
    /* Ctrl-C stops the child at once, and this process once the folder is gone. */
    sigset_t interrupt;
    sigset_t before;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(SIG_BLOCK, &interrupt, &before);
    bench_in(run, layout, generated, folder);
    rmdir(folder);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void command_bench(Run *run) {
    Selection selection;
    const Arguments *arguments = &run->arguments;
    if (option_given(arguments, OPTION_CUDA) && option_given(arguments, OPTION_SCATTER)) {
        run_fail(run, "--cuda times the gather alone, so it takes no --scatter");
    } else if (selection_read(run, &selection)) {
        layouts_visit(run, &selection, (Visitor){visit, run}, NULL);
    }
}
