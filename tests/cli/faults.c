/*
 * Linked into a copy of the program with `ld --wrap`, to make one call of the C library go wrong.
 * FAULT=write:3 fails the third write, and FAULT=write:3:9 raises signal 9 before it instead.
 * A line on standard error tells the test that the call was reached.
 */
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);
ssize_t __real_write(int descriptor, const void *data, size_t length);
ssize_t __wrap_write(int descriptor, const void *data, size_t length);
int __real_fsync(int descriptor);
int __wrap_fsync(int descriptor);
int __real_rename(const char *from, const char *to);
int __wrap_rename(const char *from, const char *to);

static bool goes_wrong(const char *call, int fault) {
    static long calls;
    const char *plan = getenv("FAULT");
    char *rest = NULL;
    if (!plan || strncmp(plan, call, strlen(call)) != 0 ||
        ++calls != strtol(plan + strlen(call) + 1, &rest, 10)) {
        return false;
    }
    fputs("[fault]\n", stderr);
    if (*rest) {
        kill(getpid(), (int)strtol(rest + 1, NULL, 10));
        return false;
    }
    errno = fault;
    return true;
}

/* What runs at exit, such as the writer of coverage counts, is spared. */
int __wrap_main(int argc, char **argv) {
    int status = __real_main(argc, argv);
    unsetenv("FAULT");
    return status;
}

void *__wrap_malloc(size_t size) {
    return goes_wrong("malloc", ENOMEM) ? NULL : __real_malloc(size);
}

/* Every write is a short one, so that a fault can come halfway through a file. */
ssize_t __wrap_write(int descriptor, const void *data, size_t length) {
    size_t part = length > 64 ? length / 4 * 3 : length;
    return goes_wrong("write", ENOSPC) ? -1 : __real_write(descriptor, data, part);
}

int __wrap_fsync(int descriptor) {
    return goes_wrong("fsync", EIO) ? -1 : __real_fsync(descriptor);
}

int __wrap_rename(const char *from, const char *to) {
    return goes_wrong("rename", EIO) ? -1 : __real_rename(from, to);
}
