#include "tools/cli/commands.h"

#define LINUX_ONLY(pointer) (ON_LINUX ? (pointer) : NULL)

const struct command commands[] = {
    {"run", "[PATTERN...] [--SETTING VALUE...] [-o FILE] [-- QEMU ARGUMENTS]",
     "Measure here, or --on qemu or qemu-linux. A PATTERN is a glob over benchmark names. Arguments after -- go last "
     "on QEMU's command line.",
     USED_BY_PLAN | USED_BY_RUN | (ON_LINUX ? USED_BY_RUNNER : 0), 0, SIZE_MAX, command_run},
    {"versus", "FILE... [--SETTING VALUE...] [--fail-above PERCENT] [-o FILE] [-- QEMU ARGUMENTS]",
     "Compare files, functions of one file, or several --cflags or --cc, each against the first. Files that all end "
     "in .s are snippets; any others are built as by --code, and need --function if they hold several. Two executables "
     "are Google Benchmark suites.",
     USED_BY_PLAN | USED_BY_RUN | USED_BY_RUNNER | USED_BY_VERSUS, 1, SIZE_MAX, LINUX_ONLY(command_versus)},
    {"leak", "--code FILE --function NAME --bytes N [--SETTING VALUE...] [-o FILE]",
     "Test whether a branch, an address or the time depends on a function's buffers. Exits with 1 unless it is "
     "cleared.",
     USED_BY_PLAN | USED_BY_RUN | (ON_LINUX ? USED_BY_RUNNER : 0), 0, 0, command_leak},
    {"explain", "--asm TEXT | --code FILE --function NAME [--SETTING VALUE...] [-o FILE]",
     "Find by experiment what limits a snippet or a function's loop: latency, ports, front end, branches or memory.",
     USED_BY_PLAN | USED_BY_RUN | USED_BY_RUNNER, 0, 0, LINUX_ONLY(command_explain)},
    {"nano", "-asm TEXT [nanoBench's flags] [--on TARGET] [-- QEMU ARGUMENTS]",
     "Measure a snippet with nanoBench's flags, arithmetic and output, on any target.", 0, 0, SIZE_MAX,
     LINUX_ONLY(command_nano), LINUX_ONLY(&nano_flags)},
    {"check", "[--on TARGET] [-o FILE] [--SETTING VALUE...] [-- QEMU ARGUMENTS]",
     "Test this machine's clocks, cycles, counters, frequency and interrupts, and write baretick-check.jsonl to attach "
     "to a report. A failure exits with 1.",
     USED_BY_PLAN | USED_BY_RUN | (ON_LINUX ? USED_BY_RUNNER : 0), 0, 0, command_check},
    {"list", "[PATTERN...] [--events [--event-cpu NAME]]", "Name the benchmarks, or the events.", USED_BY_LIST, 0,
     SIZE_MAX, command_list},
    {"image", "OUT.img|OUT.iso [PATTERN...] [--SETTING VALUE...]", "Write a bootable image that runs this plan.",
     USED_BY_PLAN | USED_BY_BAKE, 1, SIZE_MAX, LINUX_ONLY(command_image)},
    {"show", "FILE [-o FILE] [--html FILE] [--csv FILE]",
     "Print a result file or a captured serial log. FILE may be - for standard input.", USED_BY_SHOW, 1, 1,
     command_show},
    {"compare", "A B... [--html FILE] [--csv FILE] [--fail-above PERCENT]",
     "Set result files or logs side by side, each against the first.", USED_BY_COMPARE, 2, SIZE_MAX, command_compare},
};

const size_t command_count = COUNT_OF(commands);
