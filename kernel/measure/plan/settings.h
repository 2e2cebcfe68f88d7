/* The one table of settings, whose rows are in settings.inc. It drives the command line, baretick.cfg, UEFI load
 * options, --help and docs/settings.md. */
#pragma once

#include "kernel/measure/base/text.h"

enum setting_id {
#define SETTING(id, ...) SETTING_##id,
#include "kernel/measure/plan/settings.inc"
#undef SETTING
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
/* Checks a value, and appends the one spelling that a plan keeps to `out`, which has room for the value and 32 bytes
 * more. Sets `number` only where the value is one. */
bool normalise_value(const struct setting *setting, struct span value, char *out, double *number, struct reason *why);
