/* Which function is meant where the user names none. */
#pragma once

#include "tools/code/project.h"

/* Writes the function of each version to `names`: the only one that they share, or else the only one of each. `main`
 * and the set-up function do not count, and private ones only where there is no other. Dies if that leaves a choice. */
void lone_functions(const struct plan *plan, const char *const *versions, size_t count, const char *macro,
                    const char **names);
