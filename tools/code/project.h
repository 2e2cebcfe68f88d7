/* One build: its files, the functions to find in them, and what the steps have made so far. */
#pragma once

#include "kernel/measure/plan/executable.h"
#include "tools/compile/toolchain.h"

enum { INPUTS_LIMIT = 64 };

/* The texts of the .inc files beside this one. */
extern const char glue_c[], glue_cxx[], glue_rust[], glue_start[];
/* For a function's number. It is in a compiler's messages if the file does not declare that function. */
#define ABSENT_MARK "baretick's search for function %zu."

enum language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_RUST, LANGUAGE_ASSEMBLY, LANGUAGE_OBJECT };

enum builder { BUILT_BY_CC, BUILT_BY_NVCC, BUILT_BY_RUSTC, BUILT_BY_CARGO };

struct input {
    const char *path;
    enum language language;
    enum builder builder;
    char *text; /* NULL for an object or archive. */
    char object[256];
};

/* The glue defines baretick_function_N for the Nth: its address, and that of an empty function. */
struct function {
    struct executable_function signature;
    size_t number;
    bool declared; /* In a source file, which has given it its glue. */
};

struct project {
    const struct plan *plan;
    const char *files, *macro;
    const char *rival; /* Its name among the builds of `versus`, or "". */
    struct input inputs[INPUTS_LIMIT];
    struct function functions[FUNCTIONS_LIMIT + 1];
    size_t input_count, function_count; /* The set-up function counts, and is the last. */
    int descriptors[INPUTS_LIMIT + 1];  /* To close at the end. */
    size_t descriptor_count;
    struct scratch_folder *scratch;
    bool keeps_unused; /* The compiler is to leave in static functions that nothing calls. */
};

/* Reads the files and the names of the functions, which may be NULL for none. Dies if any is unfit. */
void project_open(struct project *project, const struct plan *plan, const char *files, const char *macro,
                  const char *names);
void project_close(struct project *project);
bool project_has(const struct project *project, enum language language);
/* An empty file in memory that lasts until the end. */
struct memory_file project_file(struct project *project);
/* The same on a disk, for tools that make files beside their output. */
const char *project_folder(struct project *project);
/* `cc`, $CC or $CXX with the user's flags. */
struct command_line project_compiler(const struct project *project, bool cxx);
struct command_line project_nvcc(const struct project *project);
/* `cflags` if they are for that builder: nvcc if there is CUDA, rustc if there is only Rust, or else cc. */
const char *project_flags(const struct project *project, enum builder builder);
bool project_has_cuda(const struct project *project);

/* Whether it succeeded, and all that it printed, for the caller to free. */
bool run_tool(const struct command_line *line, const char *package, char **messages);
