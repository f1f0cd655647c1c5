#include "cli/system/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_NAME ".mullion-XXXXXX"

static bool write_all(int descriptor, Bytes content) {
    for (size_t done = 0; done < content.length;) {
        ssize_t count = write(descriptor, content.data + done, content.length - done);
        if (count < 0) {
            return false;
        }
        done += (size_t)count;
    }
    return true;
}

static bool write_content(int descriptor, const FileWrite *write) {
    if (!write->draft) {
        return write_all(descriptor, write->content);
    }
    char piece[1 << 16];
    ssize_t count = 0;
    for (off_t at = 0; (count = pread(fileno(write->draft), piece, sizeof piece, at)) > 0;
         at += count) {
        if (!write_all(descriptor, (Bytes){piece, (size_t)count})) {
            return false;
        }
    }
    return count == 0;
}

static bool take_over_mode(int descriptor, const char *path) {
    struct stat old;
    if (stat(path, &old) != 0) {
        mode_t mask = umask(0);
        umask(mask);
        return fchmod(descriptor, 0666 & ~mask) == 0;
    }
    /* Only the superuser may give a file away; anyone else keeps the new file for themselves. */
    bool same_owner = fchown(descriptor, old.st_uid, old.st_gid) == 0;
    return fchmod(descriptor, old.st_mode & (same_owner ? 07777 : 0777)) == 0;
}

/* Gives 0, or an errno value after taking the temporary file away. */
static int stage(const FileWrite *write, char *temporary) {
    int descriptor = mkstemp(temporary);
    if (descriptor < 0) {
        return errno;
    }
    bool written = write_content(descriptor, write) && take_over_mode(descriptor, write->path) &&
                   fsync(descriptor) == 0;
    int fault = written ? 0 : errno;
    if (close(descriptor) != 0 && !fault) {
        fault = errno;
    }
    if (fault) {
        unlink(temporary);
    }
    return fault;
}

/* A file that is mounted on its own, as into a container, can only be written in place. */
static int put_in_place(const FileWrite *write, const char *temporary) {
    if (rename(temporary, write->path) == 0) {
        return 0;
    }
    int descriptor =
        errno == EBUSY && write->draft ? open(write->path, O_WRONLY | O_TRUNC | O_CLOEXEC) : -1;
    if (descriptor < 0) {
        return errno;
    }
    int fault = write_content(descriptor, write) ? 0 : errno;
    fault = close(descriptor) == 0 || fault ? fault : errno;
    unlink(temporary);
    return fault;
}

/* Allocates nothing, so that it cannot be left halfway. `failed` gets the file at fault. */
static int stage_and_rename(const FileWrite *writes, char **temporaries, size_t count,
                            size_t *failed) {
    size_t staged = 0;
    size_t renamed = 0;
    int fault = 0;
    while (staged < count && !fault) {
        *failed = staged;
        fault = stage(&writes[staged], temporaries[staged]);
        staged += !fault;
    }
    while (renamed < count && !fault) {
        *failed = renamed;
        fault = put_in_place(&writes[renamed], temporaries[renamed]);
        renamed += !fault;
    }
    for (size_t i = renamed; i < staged; i++) {
        unlink(temporaries[i]);
    }
    return fault;
}

static char *temporary_beside(Arena *arena, const char *path) {
    const char *pattern = path_beside(arena, path, TEMPORARY_NAME);
    return arena_copy(arena, pattern, strlen(pattern) + 1);
}

bool files_replace(Arena *arena, const FileWrite *writes, size_t count, Error *error) {
    char **temporaries = ARENA_ARRAY(arena, char *, count);
    for (size_t i = 0; i < count; i++) {
        temporaries[i] = temporary_beside(arena, writes[i].path);
    }
    /* An interrupt waits until the files are in place, so that no temporary file stays behind. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    size_t failed = 0;
    int fault = stage_and_rename(writes, temporaries, count, &failed);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !fault || error_set(error, arena, (Span){0}, "cannot write `%s`: %s",
                               writes[failed].path, strerror(fault));
}

static bool is_replaceable(const char *path) {
    struct stat old;
    if (lstat(path, &old) != 0) {
        return errno == ENOENT && *path;
    }
    return S_ISREG(old.st_mode) && old.st_nlink == 1 && old.st_uid == geteuid() &&
           access(path, W_OK) == 0;
}

FILE *draft_open(Arena *arena, const char *path) {
    char *temporary = temporary_beside(arena, path);
    int descriptor = is_replaceable(path) ? mkstemp(temporary) : -1;
    if (descriptor < 0) {
        return NULL;
    }
    unlink(temporary);
    FILE *draft = fdopen(descriptor, "w");
    if (!draft) {
        close(descriptor);
    }
    return draft;
}

bool folder_make(Arena *arena, const char *path, Error *error) {
    for (size_t length = 1; length <= strlen(path); length++) {
        if (path[length] && path[length] != '/') {
            continue;
        }
        const char *folder = str_copy(arena, path, length);
        if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
            return error_set(error, arena, (Span){0}, "cannot make the folder `%s`: %s", folder,
                             strerror(errno));
        }
    }
    return true;
}
