/* Links a project's objects with as little as will do: no library, static ones, or else shared ones. */
#pragma once

#include "tools/code/project.h"

/* The executable, for the caller to free. Dies with the linker's own words. */
struct code link_project(struct project *project);
/* A program that Linux can start, with other `glue` in place of glue_start. */
bool link_program(struct project *project, enum linking linking, const char *glue, const char *output);
