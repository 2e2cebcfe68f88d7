/* Races between functions, and between snippets. The first of each is the baseline. */
#pragma once

#include "kernel/measure/functions/callee.h"
#include "kernel/measure/versus/race.h"

void race_functions(struct job *job, const struct entrant *entrants, const char *const *names, size_t count);
void race_snippets(struct job *job, const struct snippet *const *snippets, const char *const *names, size_t count);
