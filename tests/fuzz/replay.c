/* Runs a fuzz target on files, and on each of their first halves, without libFuzzer. */
#include <stdio.h>

#include "tests/fuzz/harness.h"

int main(int argc, char **argv) {
    static uint8_t bytes[1 << 20];
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        if (!file) {
            perror(argv[i]);
            return 1;
        }
        size_t length = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        LLVMFuzzerTestOneInput(bytes, length);
        LLVMFuzzerTestOneInput(bytes, length / 2);
    }
    printf("%s: %d inputs replayed\n", argv[0], argc - 1);
    return argc > 1 ? 0 : 1;
}
