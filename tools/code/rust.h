/* Rust: the root of a crate, or a Cargo.toml. */
#pragma once

#include "tools/code/project.h"

/* Makes an archive, with an entry for each of the functions, whose signatures are known. With a `probe`, it only makes
 * an object of that name, which has their signatures. Returns whether it compiled. The caller frees `messages`. */
bool compile_rust(struct project *project, struct input *input, struct function *const *functions, size_t count,
                  const char *probe, char **messages);
