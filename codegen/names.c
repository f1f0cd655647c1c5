#include "codegen/names.h"

#include <ctype.h>
#include <string.h>

#include "analyzer/base/text.h"
#include "analyzer/python/parse.h"

enum {
    LONGEST_LOCAL_NAME = 48
};

static const char C_KEYWORDS[] =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await "
    "co_return co_yield compl concept const const_cast consteval constexpr constinit continue "
    "decltype default delete do double dynamic_cast else enum explicit export extern false float "
    "for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator "
    "or or_eq private protected public register reinterpret_cast requires restrict return short "
    "signed sizeof static static_assert static_cast struct switch template this thread_local throw "
    "true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void "
    "volatile while xor xor_eq";

/* Object-like macros of the compiler and of common headers, and what generated code calls. */
static const char C_LIBRARY_NAMES[] =
    "BUFSIZ CMPLX EDOM EILSEQ EINVAL EOF ERANGE I INFINITY MAXFLOAT NAN NDEBUG NULL WCONTINUED "
    "WEXITED WNOHANG WNOWAIT WSTOPPED WUNTRACED assert complex errno i386 imaginary linux "
    "math_errhandling memcmp memcpy memmove memset mips noreturn sparc stderr stdin stdout sun "
    "unix";

/* How the C library's families of macros start. */
static const char C_MACRO_STARTS[] =
    "BIG_ BYTE_ CHAR_ CLOCK DBL_ EXIT_ FD_ FILENAME_ FLT_ FOPEN_ FP_ HUGE_ INT16_ INT32_ INT64_ "
    "INT8_ INTMAX_ INTPTR_ INT_ LDBL_ LITTLE_ LLONG_ LONG_ L_ MATH_ MB_ M_1_PI M_2_ M_LN M_LOG "
    "M_PI M_SQRT NFDBITS PDP_ PTRDIFF_ P_tmpdir RAND_ SCHAR_ SEEK_ SHRT_ SIG_ SIZE_MAX SIZE_WIDTH "
    "TIME_ TMP_ UCHAR_ UINT ULLONG_ ULONG_ USHRT_ WCHAR_ WINT_ omp_";

/* A generated header of the same name would hide one of these wherever its folder is searched. */
static const char C_HEADERS[] =
    "alloca arm_neon assert cmocka complex ctype endian errno features fenv float inttypes iso646 "
    "limits locale math mm_malloc omp setjmp signal stdalign stdarg stdatomic stdbool stddef "
    "stdint stdio stdlib stdnoreturn string strings tgmath threads time uchar unistd wchar wctype";

/* How the NAMEintrin.h start that immintrin.h includes. */
static const char INTRINSICS_STARTS[] =
    "adx amx avx bmi cet cldemote clflush clwb clzero emm enqcmd f16c fma fxsr gfni hreset ia32 "
    "imm keylocker lwp lzcnt mm movdir mwait nmm pconfig pku pmm popcnt prfchw rdseed rtm "
    "serialize sgx sha smm tbm tmm tsx uintr vaes vpclmul waitpkg wbnoinvd wmm x86 xmm xop xsave "
    "xtest";

/* A generated module of the same name would hide, or be hidden by, one that is built into Python or
 * that this module, NumPy, PyTorch or pytest imports. */
static const char PYTHON_MODULES[] =
    "abc annotationlib argparse array ast asyncio atexit base64 bdb binascii bisect builtins bz2 "
    "cProfile calendar cmath cmd code codecs codeop collections colorama colorsys compression "
    "concurrent configparser contextlib contextvars copy copyreg csv ctypes dataclasses datetime "
    "decimal difflib dis doctest email encodings enum errno faulthandler fcntl fnmatch fractions "
    "functools functorch gc genericpath getpass gettext glob gmpy2 grp gzip hashlib heapq hmac "
    "html http importlib iniconfig inspect io ipaddress itertools json keyword linecache locale "
    "logging lzma marshal math mmap mpmath msvcrt multiprocessing nt ntpath numbers numpy opcode "
    "operator optree os packaging pathlib pdb pickle pickletools pkgutil platform pluggy posix "
    "posixpath pprint profile pstats pwd py pyexpat pygments pytest queue quopri random re "
    "readline reprlib runpy secrets select selectors shlex shutil signal site sitecustomize socket "
    "spwd sre_compile sre_constants sre_parse ssl stat statistics string struct subprocess sympy "
    "sys sysconfig syslog tarfile tempfile termios textwrap threading time timeit token tokenize "
    "tomllib torch torchgen traceback types typing typing_extensions unicodedata unittest urllib "
    "usercustomize uuid warnings weakref xml zipfile zipimport zlib";

/* Most of those have a twin with an underscore in front, and so do these. */
static const char PRIVATE_PYTHON_MODULES[] =
    "blake2 collections_abc compat_pickle elementtree frozen_importlib imp lsprof md5 posixshmem "
    "posixsubprocess sha1 sha2 sha256 sha3 sha512 sitebuiltins sre symtable thread tracemalloc "
    "weakrefset";

static bool starts_with_any(const char *name, const char *words) {
    while (*words) {
        size_t length = strcspn(words, " ");
        if (strncmp(words, name, length) == 0) {
            return true;
        }
        words += length + (words[length] == ' ');
    }
    return false;
}

static bool belongs_to_compiler(const char *name) {
    return name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1]));
}

/* A keyword of C or C++, or what may be a macro, type or function that the code needs. */
static bool is_reserved_in_c(const char *name) {
    return str_lists(C_KEYWORDS, name) || str_lists(C_LIBRARY_NAMES, name) ||
           starts_with_any(name, C_MACRO_STARTS) || str_equal(name, "M_E") ||
           str_ends_with(name, "_t") || belongs_to_compiler(name);
}

/* Runs of letters and digits, joined by single underscores. */
static const char *identifier_from(Arena *arena, const char *wanted) {
    Text name = {.arena = arena};
    bool apart = false;
    for (const char *at = wanted; *at && name.length < LONGEST_LOCAL_NAME; at++) {
        unsigned char letter = (unsigned char)*at;
        if (letter >= 0x80 || !isalnum(letter)) {
            apart = name.length > 0;
            continue;
        }
        if (name.length == 0 && isdigit(letter)) {
            text_add_char(&name, 'i');
        }
        text_add(&name, apart ? "_" : "");
        text_add_char(&name, *at);
        apart = false;
    }
    return name.length ? text_string(&name) : "i";
}

static bool is_taken(const Names *names, const char *name) {
    for (size_t i = 0; i < names->taken.count; i++) {
        if (str_equal(names->taken.items[i], name)) {
            return true;
        }
    }
    return false;
}

const char *names_claim(Names *names, const char *wanted) {
    const char *stem = identifier_from(names->arena, wanted);
    /* No reserved name, and none that Mullion puts at file scope, ends in an underscore. */
    bool may_clash = is_reserved_in_c(stem) || py_is_keyword(stem, strlen(stem)) ||
                     (names->prefix && str_starts_with(stem, names->prefix));
    const char *end = may_clash ? "_" : "";
    const char *name = str_format(names->arena, "%s%s", stem, end);
    for (int number = 2; is_taken(names, name); number++) {
        name = str_format(names->arena, "%s%d%s", stem, number, end);
    }
    VEC_PUSH(names->arena, names->taken, name);
    return name;
}

static bool is_system_header(const char *name) {
    return str_lists(C_HEADERS, name) || (str_ends_with(name, "intrin") && !strchr(name, '_') &&
                                          starts_with_any(name, INTRINSICS_STARTS));
}

const char *layout_name_fault(const char *name, bool python) {
    if (belongs_to_compiler(name) || str_equal(name, "_")) {
        return "it is of a kind that C reserves for the compiler";
    }
    if (is_system_header(name)) {
        return "its header would hide the system header of that name";
    }
    if (str_equal(name, "gai")) {
        return "the C library has a function gai_strerror";
    }
    if (python && py_is_keyword(name, strlen(name))) {
        return "it is a Python keyword, so its module could not be imported";
    }
    const char *stem = name + (name[0] == '_');
    if (python && (str_lists(PYTHON_MODULES, stem) ||
                   (stem != name && str_lists(PRIVATE_PYTHON_MODULES, stem)))) {
        return "its module would hide the Python module of that name";
    }
    return NULL;
}
