/* The kinds of file that baretick writes, and how to know one again. */
#pragma once

enum output_kind {
    OUTPUT_RECORDS,
    OUTPUT_LOG,
    OUTPUT_PAGE,
    OUTPUT_TABLE,
    OUTPUT_COMMENT,
    OUTPUT_BENCHMARKS,
    OUTPUT_IMAGE,
    OUTPUT_KIND_COUNT
};

/* Of a regular file, by what it holds. OUTPUT_KIND_COUNT for none of them, which no output may replace. */
enum output_kind output_kind_of(const char *path);
/* As "a result file". */
const char *output_kind_name(enum output_kind kind);
