/* `--fail-above`: whether anything became slower by more than a limit. A gate passes only what it has judged. */
#pragma once

#include "tools/results/comparison.h"

enum gate_outcome { GATE_WITHIN, GATE_SLOWER, GATE_UNDECIDED };

/* For a new time over an old. With bounds that are not known, it is undecided. */
enum gate_outcome gate_judge(struct bounded ratio, double percent);

/* Prints by name what failed and what was not judged, and last the outcome that it returns. */
bool passes_gate(const struct comparison *comparison, double percent, const struct sink *sink);
