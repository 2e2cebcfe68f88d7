/* The one table of settings. It drives the command line, baretick.cfg, UEFI load options, --help and
 * docs/settings.md. */
#pragma once

#include "kernel/measure/base/text.h"

enum setting_id {
    SETTING_RUN,
    SETTING_TIMER,
    SETTING_SAMPLES,
    SETTING_COPIES,
    SETTING_BUDGET,
    SETTING_TIMEOUT,
    SETTING_ASM,
    SETTING_INIT,
    SETTING_LATE_INIT,
    SETTING_ONE_TIME_INIT,
    SETTING_SNIPPETS,
    SETTING_C,
    SETTING_FUNCTION,
    SETTING_ARGS,
    SETTING_ARG,
    SETTING_BYTES,
    SETTING_INPUT,
    SETTING_SETUP,
    SETTING_FRESH,
    SETTING_COLD,
    SETTING_THROUGHPUT,
    SETTING_LEAK,
    SETTING_VERSUS,
    SETTING_CC,
    SETTING_CFLAGS,
    SETTING_LINK,
    SETTING_SWEEP,
    SETTING_SYNTAX,
    SETTING_DISASSEMBLE,
    SETTING_ASM_HEX,
    SETTING_INIT_HEX,
    SETTING_LATE_INIT_HEX,
    SETTING_ONE_TIME_INIT_HEX,
    SETTING_SNIPPETS_HEX,
    SETTING_C_HEX,
    SETTING_CODE_BASE64,
    SETTING_INPUT_BASE64,
    SETTING_EVENTS,
    SETTING_EVENT_CPU,
    SETTING_RINGS,
    SETTING_CYCLES_FROM,
    SETTING_UNROLL,
    SETTING_LOOPS,
    SETTING_MEASUREMENTS,
    SETTING_WARM_UP,
    SETTING_INITIAL_WARM_UP,
    SETTING_ALIGNMENT_OFFSET,
    SETTING_AGGREGATE,
    SETTING_BASIC_MODE,
    SETTING_DRAIN,
    SETTING_READINGS,
    SETTING_ONCE,
    SETTING_ESTIMATORS,
    SETTING_VERBOSE,
    SETTING_HISTOGRAMS,
    SETTING_STRICT,
    SETTING_DURATION,
    SETTING_THRESHOLD,
    SETTING_ISOLATION,
    SETTING_CPU,
    SETTING_FIRMWARE,
    SETTING_FREQUENCY,
    SETTING_COUNTDOWN,
    SETTING_AFTER,
    SETTING_INTERRUPTS,
    SETTING_SERIAL,
    SETTING_SERIAL_WIDTH,
    SETTING_BAUD,
    SETTING_SERVE,
    SETTING_ON,
    SETTING_PLAN,
    SETTING_OUTPUT,
    SETTING_SIGN,
    SETTING_CERTIFICATE,
    SETTING_ICOUNT,
    SETTING_ACCEL,
    SETTING_BOOT_TIMEOUT,
    SETTING_LOG,
    SETTING_QEMU,
    SETTING_OVMF,
    SETTING_OVMF_VARS,
    SETTING_KERNEL,
    SETTING_HTML,
    SETTING_CSV,
    SETTING_BOOT,
    SETTING_FAIL_ABOVE,
    SETTING_COUNT
};

/* Who acts on a setting. Those for the image or an OS make up a plan; the rest exist only on the command line. */
enum {
    USED_BY_IMAGE = 1,
    USED_BY_HOSTED = 2,
    USED_BY_QEMU = 4,       /* The runner, for `--on qemu`. */
    USED_BY_QEMU_LINUX = 8, /* The runner, for `--on qemu-linux`. */
    USED_BY_RUN = 16,
    USED_BY_BAKE = 32, /* The `image` command. */
    USED_BY_SHOW = 64,
    USED_BY_COMPARE = 128,
    USED_BY_CLIENT = 256, /* Of a resident image. */
    USED_BY_LIST = 512,
    USED_BY_VERSUS = 1024,
    USED_BY_PLAN = USED_BY_IMAGE | USED_BY_HOSTED,
    USED_BY_RUNNER = USED_BY_QEMU | USED_BY_QEMU_LINUX,
};

enum setting_kind {
    KIND_FLAG,
    KIND_WHOLE,
    KIND_REAL,
    KIND_CHOICE,
    KIND_TIMERS,
    KIND_PATTERNS,
    KIND_HEX,
    KIND_TARGET,
    KIND_TEXT,
    KIND_EVENTS,
    KIND_EVENT_CPU,
    KIND_SWEEP,
    KIND_ARGS,
    KIND_NUMBERS
};

struct setting {
    const char *name;
    enum setting_kind kind;
    unsigned users;
    const char *argument; /* For help; for a choice, the words that it accepts. */
    const char *fallback; /* The default, or NULL. */
    const char *help;
    double least, most;
    bool shapes_results; /* Runs that differ in it are not alike. */
    bool rare;           /* Unless it is given, baretick.cfg and the run record leave it out. */
    bool bulky;          /* Machine code for which the run record always holds a hash. */
    bool repeats;        /* Given again, it gains a line. */
    /* Each is 0 for none, since SETTING_RUN is none of these. */
    enum setting_id carrier;      /* Of source text: the setting in which a plan carries its machine code. */
    enum setting_id applies_with; /* It is of no use without this one. */
    enum setting_id second_word;  /* On a command line, one more word follows: the value of this one. */
    const char *common;           /* The commands whose --help shows it, or NULL. --help-all shows every setting. */
};

extern const struct setting settings[SETTING_COUNT];

/* Letter case, and `_` for `-`, make no difference. False, with a suggestion in `why`, for an unknown name. */
bool setting_find(struct span name, enum setting_id *out, struct reason *why);
