/* From the linker's ELF file to the executable that a plan carries. */
#pragma once

#include "tools/code/project.h"

/* The linker gathers the user's code here, with a page to spare. */
#define OWN_SECTION ".own"

/* How far the code in that file can slide within its spare page. */
uint32_t furthest_slide(const char *path);
/* `slid_path` is the same program with its code slid that far. False if it needs more than that linking gives. Dies if
 * it is past a limit. The caller frees `out`. */
bool pack_executable(const struct project *project, enum linking linking, const char *path, const char *slid_path,
                     struct code *out);
/* If its descriptor is set, this gets the linked program, which has the source lines. */
extern struct memory_file linked_copy;
