/* Hashes of all that a benchmark can reach in its program, to tell whether a change could have touched it. They stay
 * the same when code or data only moves. Where that cannot be told, they differ. */
#pragma once

#include "tools/suite/listing.h"

struct fingerprint {
    uint64_t own;       /* The functions that bear its name, all that they call, and the data that these name. */
    uint64_t addresses; /* Where those functions lie. */
    /* What any benchmark may depend on: the shared libraries, `main`, constructors, and all that pointers in the data
     * lead to. */
    uint64_t common;
};

/* One for each of its names. NULL if objdump cannot read it. */
struct fingerprint *fingerprints_of(const struct suite_listing *suite);
