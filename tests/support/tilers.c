#include "tests/support/tilers.h"

#include <string.h>

#include "analyzer/base/text.h"
#include "analyzer/base/vec.h"

/* Of `{right|wrong}`, a slip takes the second. `$...$` is repeated for each axis, with `@` as its
 * letter. `LOOP` is the loops, whose body is the line that follows. */
#define LAST "{max(size - tile, 0)|size - tile}"
#define CUT "$@:@ + tile$"
#define CANVAS                                                                                     \
    "    out = torch.zeros_like(x)\n"                                                              \
    "    count = torch.zeros(x.shape[1:])\n"

static const char *const STARTS[] = {
    "    return range({0|1}, {size|size - 1}, {stride|tile + 1})\n",
    "    return range(0, {max(size - overlap, 1)|size - tile + 1}, stride)\n",
    "    return range((size - 1) // stride * stride, {-1|0}, -stride)\n",
    "    return list(range(0, size - tile, stride)) + [" LAST "]\n",
    "    return sorted(set([*range(0, size - tile + 1, stride), " LAST "]))\n",
    "    return sorted(set(min(s, " LAST ") for s in range(0, size, stride)))\n",
    "    count = {math.ceil|math.floor}(max(size - tile, 0) / stride) + 1\n"
    "    return [min(i * stride, " LAST ") for i in range(count)]\n",
    "    found = list(range(0, max(size - tile, 0) + 1, stride))\n"
    "    if found[-1] + tile < size{| - 1}:\n"
    "        found.append(size - tile)\n"
    "    return found\n",
    "    found, at = [], 0\n"
    "    while at + tile < size:\n"
    "        found.append(at)\n"
    "        at += stride\n"
    "    return found + [" LAST "]\n",
    "    for at in range(0, size, stride):\n"
    "        yield at\n"
    "        if at + {tile|tile + 1} >= size:\n"
    "            break\n",
};

static const char *const WAYS_BACK[] = {
    "    out = torch.zeros_like(x)\n"
    "LOOP out[:, " CUT "] {=|+=} opaque(x[:, " CUT "])\n"
    "    return out\n",

    "    out = torch.zeros_like(x)\n"
    "LOOP out[:, " CUT "] = x[:, " CUT "] * {1|(h + 1)}\n"
    "    return out\n",

    CANVAS "LOOP out[:, " CUT "] += opaque(x[:, " CUT "]); count[" CUT "] {+=|=} 1\n"
           "    return out / {count|count.clamp(min=1)}\n",

    CANVAS "    taper = torch.arange(tile) + 1.0\n"
           "LOOP piece = opaque(x[:, " CUT "]); weight = {taper[:piece.shape[-1]]|taper}; "
           "out[:, " CUT "] += piece * weight; count[" CUT "] += {weight|1}\n"
           "    return out.div_(count)\n",

    "    out = torch.zeros_like(x)\n"
    "LOOP piece = opaque(x[:, $max(@ - 1, 0):@ + tile + 1$]); "
    "out[:, " CUT "] = piece[:, ${min(@, 1):min(@, 1) + tile|1:1 + tile}$]\n"
    "    return out\n",

    CANVAS "    tiles, n = [], 0\n"
           "LOOP tiles.append(opaque(x[:, " CUT "]))\n"
           "LOOP out[:, " CUT "] += tiles[{n|n // 2}]; count[" CUT "] += 1; n += 1\n"
           "    return out / count\n",

    CANVAS "    tiles, n = [], 0\n"
           "LOOP tiles.append(x[:, " CUT "])\n"
           "    done = opaque(torch.stack(tiles))\n"
           "LOOP out[:, " CUT "] += done[n]; count[" CUT "] += 1; n += {1|2}\n"
           "    return out / count\n",

    ("    rows = [opaque(x[:, h:h + tile])[:, :{stride|tile}] for h in starts(x.shape[1])]\n"
     "    return torch.cat(rows, 1)\n"),
};

static const char *const LOOPS[2][3] = {
    {"    for h in starts(x.shape[1]):", "    for turn, h in enumerate(starts(x.shape[1])):",
     "    for h in [start for start in starts(x.shape[1])]:"},
    {"    for h in starts(x.shape[1]):\n        for w in starts(x.shape[2]):",
     "    for h, w in itertools.product(starts(x.shape[1]), starts(x.shape[2])):",
     "    for h, w in [(a, b) for a in starts(x.shape[1]) for b in starts(x.shape[2])]:"},
};

static const char *one_of(uint64_t *seed, const char *const *choices, size_t count) {
    return choices[random_between(seed, 0, (int64_t)count - 1)];
}

static const char *with_slips(Arena *arena, uint64_t *seed, const char *code) {
    for (const char *open; (open = strchr(code, '{'));) {
        const char *bar = strchr(open, '|');
        const char *close = strchr(bar, '}');
        bool slips = random_between(seed, 0, 5) == 0;
        const char *from = (slips ? bar : open) + 1;
        code = str_format(arena, "%.*s%.*s%s", (int)(open - code), code,
                          (int)((slips ? close : bar) - from), from, close + 1);
    }
    return code;
}

static void add_for_each_axis(Text *text, const char *from, const char *to, int axes) {
    for (int axis = 0; axis < axes; axis++) {
        text_add(text, axis ? ", " : "");
        for (const char *at = from; at < to; at++) {
            text_add_format(text, "%c", *at == '@' ? "hw"[axis] : *at);
        }
    }
}

const char *random_tiler(Arena *arena, uint64_t *seed, int axes) {
    int tile = (int)random_between(seed, 2, 6 - axes);
    Text text = {.arena = arena};
    text_add_format(&text,
                    "import itertools\nimport math\nimport torch\n"
                    "tile, overlap = %d, %d\nstride = tile - overlap\n",
                    tile, (int)random_between(seed, 0, tile - 1));
    text_add(&text, "def starts(size):\n");
    text_add(&text, with_slips(arena, seed, one_of(seed, STARTS, COUNT_OF(STARTS))));
    text_add(&text, "def f(x, opaque):\n");
    const char *loop = one_of(seed, LOOPS[axes - 1], COUNT_OF(LOOPS[0]));
    const char *at = with_slips(arena, seed, one_of(seed, WAYS_BACK, COUNT_OF(WAYS_BACK)));
    while (*at) {
        if (*at == '$') {
            const char *end = strchr(at + 1, '$');
            add_for_each_axis(&text, at + 1, end, axes);
            at = end + 1;
        } else if (strncmp(at, "LOOP", 4) == 0) {
            text_add(&text, loop);
            at += 4;
        } else {
            text_add_format(&text, "%c", *at++);
        }
    }
    return text_string(&text);
}
