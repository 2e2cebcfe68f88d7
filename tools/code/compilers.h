/* One source file to one object. */
#pragma once

#include "tools/code/project.h"

/* Of the functions that no earlier file declares, it gives those that this one does their entries and signatures. Dies
 * with the compiler's words. */
void compile_input(struct project *project, struct input *input);
