/* Files that travel inside the command, to be handed to the toolchain. Each ends with a NUL. */
#pragma once

extern const char text_features_h[], text_benchmark_h[], text_snippet_macros[];
