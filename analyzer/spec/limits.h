/* How large a spec may be. docs/limits.md lists these. */
#ifndef MULLION_SPEC_LIMITS_H
#define MULLION_SPEC_LIMITS_H

enum {
    MAX_SOURCE_BYTES = 32 << 20,
    MAX_SOURCE_LINES = 2000000,
    MAX_DOCUMENTS = 200000,
    MAX_FAULTY_DOCUMENTS = 1000,
    MAX_FAULTY_BYTES = 4 << 20,
    MAX_DOCUMENT_BYTES = 1 << 20, /* as written, and again with its aliases expanded */
    MAX_DOCUMENT_VALUES = 100000, /* with its aliases expanded */
    MAX_YAML_DEPTH = 64,
    MAX_YAML_ANCHORS = 1000,
    MAX_MAPPING_KEYS = 1000,
    MAX_WAIVERS = 10000,
    MAX_NAME_LENGTH = 100
};

#endif
