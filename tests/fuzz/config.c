/* Fuzzes mullion.yaml and its patterns. */
#include "cli/layouts/config.h"

#include "tests/fuzz/harness.h"

void fuzz(Arena *arena, const Files *files) {
    static const char *const PATHS[] = {"specs/tiles.yaml", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!",
                                        "\xFF/b.yml"};
    Error error = {0};
    const Config *config = config_read(arena, files->first, &error);
    bool usable = config != NULL;
    for (size_t i = 0; usable && i < COUNT_OF(PATHS); i++) {
        FileConfig file;
        usable = config_for_path(config, ".", arena, PATHS[i], &file, &error);
        REQUIRE(!usable || file.thresholds.budget >= 0);
    }
    if (!usable) {
        require_placed(&error);
    }
}
