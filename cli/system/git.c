#include "cli/system/git.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/base/paths.h"

extern char **environ;

static bool start_git(const char *folder, int output, pid_t *child) {
    /* A repository's own settings must not start a program. */
    const char *const words[] = {
        "git",         "-C", folder,     "-c",        "core.fsmonitor=false",
        "ls-files",    "-z", "--others", "--ignored", "--exclude-standard",
        "--directory", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    int fault = posix_spawnp(child, "git", &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return fault == 0;
}

static void read_paths(Table *ignored, const char *folder, FILE *listing) {
    Arena *scratch = arena_child(ignored->arena);
    char *path = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getdelim(&path, &capacity, '\0', listing)) > 1;) {
        if (path[length - 2] == '/') {
            path[length - 2] = '\0';
        }
        table_use(ignored, path_join(scratch, folder, path));
    }
    free(path);
    arena_free(scratch);
}

void git_add_ignored(Table *ignored, const char *folder) {
    int ends[2];
    if (pipe(ends) != 0) {
        return;
    }
    pid_t child = 0;
    bool started = start_git(folder, ends[1], &child);
    close(ends[1]);
    FILE *listing = fdopen(ends[0], "r");
    if (listing) {
        read_paths(ignored, folder, listing);
        fclose(listing);
    } else {
        close(ends[0]);
    }
    if (started) {
        waitpid(child, NULL, 0);
    }
}
