/* Each row is the name of a setting's SETTING_ constant, and then its `struct setting`. */
SETTING(RUN, "run", KIND_PATTERNS, USED_BY_PLAN, "PATTERNS", "timer.* lea.* add.* imul.*",
    "The benchmarks to run. On the command line they need no flag.")
SETTING(TIMER, "timer", KIND_TIMERS, USED_BY_PLAN, "LIST|all", "lfence",
    "The timers to measure under: " TIMER_NAMES ".")
SETTING(SAMPLES, "samples", KIND_WHOLE, USED_BY_PLAN, "N", NULL,
    "Take exactly this many samples.", 1, 1e7, true)
SETTING(COPIES, "copies", KIND_WHOLE, USED_BY_PLAN, "N", NULL,
    "The most copies of a snippet in one sample.", 4, 1e6, true)
SETTING(BUDGET, "budget", KIND_REAL, USED_BY_PLAN, "SECONDS", "0.04",
    "Seconds for each benchmark. Noisy ones also get what others leave.", 0.001, 60, true, .common = "run versus")
SETTING(TIMEOUT, "timeout", KIND_REAL, USED_BY_PLAN, "SECONDS", NULL,
    "Fail a benchmark that takes more seconds. Otherwise each sample may take 5 s.", 0.001, 1e6)
SETTING(ASM, "asm", KIND_TEXT, USED_BY_RUN | USED_BY_BAKE, "TEXT", NULL,
    "A snippet to time: instructions with ; or newlines between them.", .carrier = SETTING_ASM_HEX,
    .common = "run image explain")
SETTING(INIT, "init", KIND_TEXT, USED_BY_RUN | USED_BY_BAKE, "TEXT", NULL,
    "Untimed code to run before each sample of the snippet.", .carrier = SETTING_INIT_HEX, .common = "run explain")
SETTING(LATE_INIT, "late-init", KIND_TEXT, USED_BY_RUN | USED_BY_BAKE, "TEXT", NULL,
    "Code to run just after the timer starts. Its time is subtracted.", .carrier = SETTING_LATE_INIT_HEX)
SETTING(ONE_TIME_INIT, "one-time-init", KIND_TEXT, USED_BY_RUN | USED_BY_BAKE, "TEXT", NULL,
    "Code to run before each visit. What it writes to memory stays.", .carrier = SETTING_ONE_TIME_INIT_HEX)
SETTING(SNIPPETS, "snippets", KIND_TEXT, USED_BY_RUN | USED_BY_BAKE, "FILE", NULL,
    "A file of named snippets to time.", .carrier = SETTING_SNIPPETS_HEX)
SETTING(C, "code", KIND_TEXT, USED_BY_RUN | USED_BY_BAKE, "FILES", NULL,
    "C, C++, Rust, assembly, objects or archives, with commas between them.", .carrier = SETTING_CODE_BASE64,
    .common = "run leak image explain")
SETTING(SUITE, "suite", KIND_TEXT, USED_BY_RUN | USED_BY_BAKE | USED_BY_LIST, "PROGRAM", NULL,
    "A Google Benchmark executable to time.", .carrier = SETTING_SUITE_BASE64, .common = "run image")
SETTING(FUNCTION, "function", KIND_TEXT, USED_BY_RUN | USED_BY_BAKE, "NAMES", NULL,
    "The functions to time, with commas between them.", .common = "run versus leak image explain")
SETTING(ARGS, "args", KIND_ARGS, USED_BY_PLAN, "ITEMS", NULL,
    "A number or a buffer for each parameter, as 'u8[n], n, f32[2*n]'. n takes the values of --arg.",
    .shapes_results = true, .rare = true, .common = "run versus leak image explain")
SETTING(ARG, "arg", KIND_NUMBERS, USED_BY_PLAN, "LIST", NULL,
    "The numbers to call each function with, as 100,1000 or 16..1M or 100..600:20.", .rare = true,
    .common = "run versus image explain")
SETTING(BYTES, "bytes", KIND_NUMBERS, USED_BY_PLAN, "LIST", NULL,
    "Call each function with a random buffer of each of these sizes.", .rare = true,
    .common = "run versus leak image explain")
SETTING(INPUT, "input", KIND_TEXT, USED_BY_RUN | USED_BY_BAKE, "FILE", NULL,
    "Put this file in the first buffer. n is its size.")
SETTING(SETUP, "setup", KIND_TEXT, USED_BY_RUN | USED_BY_BAKE, "NAME", NULL,
    "A function with the same parameters, called untimed before each call.", .common = "leak")
SETTING(FRESH, "fresh", KIND_FLAG, USED_BY_PLAN, "", "yes",
    "New contents in the buffers before each call. --no-fresh repeats the same ones.", .shapes_results = true, .rare = true)
SETTING(COLD, "cold", KIND_FLAG, USED_BY_PLAN, "", "no",
    "Flush the function's code and data from the caches before each call.", .shapes_results = true, .rare = true)
SETTING(THROUGHPUT, "throughput", KIND_FLAG, USED_BY_PLAN, "", "no",
    "Also time calls back to back, where they may overlap.", .rare = true)
SETTING(LEAK, "leak", KIND_FLAG, USED_BY_PLAN, "", "no",
    "Set by 'baretick leak'.", .shapes_results = true, .rare = true)
SETTING(MAY_DIFFER, "may-differ", KIND_FLAG, USED_BY_PLAN, "", "no",
    "The rivals of versus need not compute the same, as with two hash functions.", .rare = true, .common = "versus")
SETTING(TOLERANCE, "tolerance", KIND_REAL, USED_BY_PLAN, "REL", NULL,
    "How far the rivals' floats may differ, as 1e-4. Otherwise as far as rounding explains.", 0, 1e9, .rare = true,
    .common = "versus")
SETTING(VERSUS, "versus", KIND_FLAG, USED_BY_PLAN, "", "no",
    "Set by 'baretick versus'.", .rare = true)
SETTING(CC, "cc", KIND_TEXT, USED_BY_RUN | USED_BY_BAKE, "COMPILER", NULL,
    "The compiler, in place of $CC and $CXX. versus compares several.", .repeats = true)
SETTING(CFLAGS, "cflags", KIND_TEXT, USED_BY_RUN | USED_BY_BAKE, "FLAGS", NULL,
    "Flags for the compiler. They override the default -O2. versus compares several sets.", .repeats = true,
    .common = "run versus leak image explain")
SETTING(LINK, "link", KIND_TEXT, USED_BY_RUN | USED_BY_BAKE, "FLAGS", NULL,
    "Flags for the linker, such as '-lz -lm'.", .common = "run versus leak")
SETTING(SWEEP, "sweep", KIND_SWEEP, USED_BY_PLAN, "NAME=LIST", NULL,
    "One result for each value of an assembler symbol, a macro or a benchmark's parameter, as N=1..64.",
    .rare = true)
SETTING(SYNTAX, "syntax", KIND_CHOICE, USED_BY_RUN | USED_BY_BAKE, "intel|att|nasm", NULL,
    "Your assembly's syntax. Otherwise Intel's, or AT&T's if registers have a %.")
SETTING(DISASSEMBLE, "disassemble", KIND_FLAG, USED_BY_RUN | USED_BY_BAKE, "", "no",
    "Print your code's instructions first.", .common = "leak")
SETTING(ASM_HEX, "asm-hex", KIND_HEX, USED_BY_PLAN, "BYTES", NULL,
    "The snippet as machine code, up to 1 MiB.", .shapes_results = true)
SETTING(INIT_HEX, "init-hex", KIND_HEX, USED_BY_PLAN, "BYTES", NULL,
    "--init as machine code.", .shapes_results = true)
SETTING(LATE_INIT_HEX, "late-init-hex", KIND_HEX, USED_BY_PLAN, "BYTES", NULL,
    "--late-init as machine code.", .shapes_results = true, .rare = true)
SETTING(ONE_TIME_INIT_HEX, "one-time-init-hex", KIND_HEX, USED_BY_PLAN, "BYTES", NULL,
    "--one-time-init as machine code.", .shapes_results = true, .rare = true)
SETTING(SNIPPETS_HEX, "snippets-hex", KIND_HEX, USED_BY_PLAN, "BYTES", NULL,
    "--snippets, assembled.", .rare = true, .bulky = true)
SETTING(C_HEX, "c-hex", KIND_HEX, USED_BY_PLAN, "BYTES", NULL,
    "Compiled C in plans from 0.2.", .rare = true, .bulky = true)
SETTING(CODE_BASE64, "code-base64", KIND_HEX, USED_BY_PLAN, "BASE64", NULL,
    "--code, compiled.", .rare = true, .bulky = true)
SETTING(INPUT_BASE64, "input-base64", KIND_HEX, USED_BY_PLAN, "BASE64", NULL,
    "The file of --input.", .shapes_results = true, .rare = true, .bulky = true)
SETTING(SUITE_BASE64, "suite-base64", KIND_HEX, USED_BY_PLAN, "BASE64", NULL,
    "--suite, with the files that it reads.", .rare = true, .bulky = true)
SETTING(EVENTS, "events", KIND_EVENTS, USED_BY_PLAN | USED_BY_LIST, "LIST", NULL,
    "Performance counters to read. 'baretick list --events' names them.")
SETTING(EVENT_CPU, "event-cpu", KIND_EVENT_CPU, USED_BY_PLAN | USED_BY_LIST, "NAME", NULL,
    "The CPU whose event names are meant, such as zen4. Otherwise this one.", .rare = true)
SETTING(RINGS, "rings", KIND_CHOICE, USED_BY_HOSTED, "user|kernel|all", NULL,
    "Where events count. Otherwise wherever the system allows.", .shapes_results = true, .rare = true)
SETTING(CYCLES_FROM, "cycles-from", KIND_CHOICE, USED_BY_PLAN, "auto|chains", "auto",
    "With chains, never take cycles from a performance counter.", .rare = true)
SETTING(UNROLL, "unroll", KIND_WHOLE, USED_BY_PLAN, "N", NULL,
    "Compare exactly N copies of --asm with 2N, as 'baretick nano' does.", 1, 1e6, true, .rare = true)
SETTING(LOOPS, "loops", KIND_WHOLE, USED_BY_PLAN, "N", "0",
    "With unroll: loop N times over the copies.", 0, 1e9, true, .rare = true, .applies_with = SETTING_UNROLL)
SETTING(MEASUREMENTS, "measurements", KIND_WHOLE, USED_BY_PLAN, "N", "10",
    "With unroll: samples kept in each series.", 1, 1e5, true, .rare = true, .applies_with = SETTING_UNROLL)
SETTING(WARM_UP, "warm-up", KIND_WHOLE, USED_BY_PLAN, "N", "5",
    "With unroll: samples dropped before each series.", 0, 1e7, true, .rare = true, .applies_with = SETTING_UNROLL)
SETTING(INITIAL_WARM_UP, "initial-warm-up", KIND_WHOLE, USED_BY_PLAN, "N", "0",
    "With unroll: samples dropped before the first series.", 0, 1e7, true, .rare = true,
    .applies_with = SETTING_UNROLL)
SETTING(ALIGNMENT_OFFSET, "alignment-offset", KIND_WHOLE, USED_BY_PLAN, "BYTES", "0",
    "With unroll: the code's offset from a 64-byte boundary.", 0, 4095, true, .rare = true,
    .applies_with = SETTING_UNROLL)
SETTING(AGGREGATE, "aggregate", KIND_CHOICE, USED_BY_PLAN, "avg|median|min|max", "avg",
    "With unroll: a series' summary. avg drops a fifth at each end.", .shapes_results = true, .rare = true,
    .applies_with = SETTING_UNROLL)
SETTING(BASIC_MODE, "basic-mode", KIND_FLAG, USED_BY_PLAN, "", "no",
    "With unroll: compare no copies with N.", .shapes_results = true, .rare = true, .applies_with = SETTING_UNROLL)
SETTING(DRAIN, "drain", KIND_FLAG, USED_BY_PLAN, "", "no",
    "With unroll: empty the front end before and after the copies.", .shapes_results = true, .rare = true,
    .applies_with = SETTING_UNROLL)
SETTING(READINGS, "readings", KIND_FLAG, USED_BY_PLAN, "", "no",
    "With unroll: record the samples, up to 4000 pairs.", .rare = true, .applies_with = SETTING_UNROLL)
SETTING(ONCE, "once", KIND_FLAG, USED_BY_PLAN, "", "no",
    "Time a single execution, with no unrolling.", .shapes_results = true)
SETTING(ESTIMATORS, "estimators", KIND_FLAG, USED_BY_PLAN, "", "no",
    "Show what other estimators make of the same samples.")
SETTING(VERBOSE, "verbose", KIND_FLAG, USED_BY_PLAN | USED_BY_SHOW | USED_BY_COMPARE, "", "no",
    "Also print the machine, its clocks, the samples and every reason.", .common = "run leak explain")
SETTING(HISTOGRAMS, "histograms", KIND_FLAG, USED_BY_PLAN | USED_BY_SHOW, "", "no",
    "Draw every result's histogram.")
SETTING(STRICT, "strict", KIND_FLAG, USED_BY_PLAN, "", "no",
    "Exit with 1 if a result is noisy.")
SETTING(DURATION, "duration", KIND_REAL, USED_BY_PLAN, "SECONDS", "1",
    "For how many seconds noise.gaps watches.", 0.001, 86400, true)
SETTING(THRESHOLD, "threshold", KIND_WHOLE, USED_BY_PLAN, "NANOSECONDS", "1000",
    "The shortest pause that noise.gaps counts, in nanoseconds.", 10, 1e9, true)
SETTING(ISOLATION, "isolation", KIND_CHOICE, USED_BY_HOSTED, "none|pinned|realtime", "none",
    "Pin to one CPU. realtime also raises the priority and, under Linux, locks memory.", .shapes_results = true)
SETTING(CPU, "cpu", KIND_WHOLE, USED_BY_PLAN, "N", NULL,
    "The CPU to measure on, from 0.", 0, 1023, true, .common = "run leak image")
SETTING(FIRMWARE, "firmware", KIND_CHOICE, USED_BY_IMAGE, "exit|keep", "exit",
    "Leave the firmware, or keep it for the keyboard and to save results on the stick.", .shapes_results = true,
    .common = "image")
SETTING(FREQUENCY, "frequency", KIND_CHOICE, USED_BY_IMAGE, "firmware|no-turbo|base|max", "firmware",
    "The core's clock: as the firmware set it, without turbo, the base clock or the highest.",
    .shapes_results = true, .common = "image")
SETTING(COUNTDOWN, "countdown", KIND_WHOLE, USED_BY_IMAGE, "SECONDS", "3",
    "Seconds in which a key opens the menu (0 under --on qemu).", 0, 3600)
SETTING(AFTER, "after", KIND_CHOICE, USED_BY_IMAGE, "wait|poweroff|reboot", "wait",
    "What to do after the report.", .common = "image")
SETTING(INTERRUPTS, "interrupts", KIND_CHOICE, USED_BY_IMAGE, "off|on", "off",
    "Disturb the measurement with a 1 kHz timer, as a demonstration.", .shapes_results = true)
SETTING(SERIAL, "serial", KIND_WHOLE, USED_BY_IMAGE, "ADDRESS", NULL,
    "The UART's I/O port, or from 0x10000 its memory address. Otherwise ACPI's console, then COM1 to COM4.", 0x100,
    0xfffffffffff8)
SETTING(SERIAL_WIDTH, "serial-width", KIND_CHOICE, USED_BY_IMAGE, "1|4", "4",
    "Bytes in each register of a memory-mapped UART.")
SETTING(BAUD, "baud", KIND_CHOICE, USED_BY_IMAGE, "9600|19200|38400|57600|115200", NULL,
    "The serial speed, also for --on DEVICE. Otherwise ACPI's, or 115200.")
SETTING(SERVE, "serve", KIND_FLAG, USED_BY_IMAGE, "", "no",
    "Wait for plans on the serial port. Whoever holds the line can run ring-0 code.")
SETTING(ON, "on", KIND_TARGET, USED_BY_RUN, "host|qemu|qemu-linux|DEVICE|tcp:HOST:PORT", "host",
    "Where to measure: here, in QEMU without or with Linux, or on a machine that runs --serve.",
    .common = "run versus leak explain")
SETTING(PLAN, "plan", KIND_TEXT, USED_BY_RUN | USED_BY_BAKE, "FILE", NULL,
    "Start from this baretick.cfg. Flags override it.", .common = "image")
SETTING(OUTPUT, "output", KIND_TEXT, USED_BY_RUN | USED_BY_SHOW, "FILE", NULL,
    "Save the results as JSON Lines. Short form: -o.", .common = "run versus leak explain")
SETTING(SIGN, "sign", KIND_TEXT, USED_BY_BAKE, "KEY CERT", NULL,
    "Sign for Secure Boot with this key and certificate (PEM).", .second_word = SETTING_CERTIFICATE,
    .common = "image")
SETTING(CERTIFICATE, "certificate", KIND_TEXT, USED_BY_BAKE, "CERT", NULL,
    "The certificate for --sign=KEY.")
SETTING(ICOUNT, "icount", KIND_WHOLE, USED_BY_RUNNER, "SHIFT", NULL,
    "Make time exact: each instruction takes 2^SHIFT ticks of 1 ns.", 0, 10)
SETTING(ACCEL, "accel", KIND_CHOICE, USED_BY_RUNNER, "auto|kvm|tcg", "auto",
    "QEMU's accelerator. auto takes KVM where it works.")
SETTING(BOOT_TIMEOUT, "boot-timeout", KIND_REAL, USED_BY_RUNNER | USED_BY_CLIENT, "SECONDS", "90",
    "Give up on a target that stays silent this long.", 0.001, 1e6)
SETTING(LOG, "log", KIND_TEXT, USED_BY_RUNNER | USED_BY_CLIENT, "FILE", NULL,
    "Save all that the target sent over its serial port.")
SETTING(QEMU, "qemu", KIND_TEXT, USED_BY_RUNNER, "PROGRAM", "qemu-system-x86_64",
    "The QEMU to start.")
SETTING(OVMF, "ovmf", KIND_TEXT, USED_BY_RUNNER, "FILE", NULL,
    "The firmware's code. Otherwise the distribution's.")
SETTING(OVMF_VARS, "ovmf-vars", KIND_TEXT, USED_BY_RUNNER, "FILE", NULL,
    "The firmware's variables. Otherwise the VARS file beside the code.")
SETTING(KERNEL, "kernel", KIND_TEXT, USED_BY_QEMU_LINUX, "FILE", NULL,
    "The kernel for qemu-linux. Otherwise the newest installed, or vmlinuz beside baretick.")
SETTING(HTML, "html", KIND_TEXT, USED_BY_RUN | USED_BY_SHOW | USED_BY_COMPARE, "FILE", NULL,
    "Write a self-contained page.", .common = "run versus explain")
SETTING(CSV, "csv", KIND_TEXT, USED_BY_RUN | USED_BY_SHOW | USED_BY_COMPARE, "FILE", NULL,
    "Write a table for spreadsheets.")
SETTING(MARKDOWN, "markdown", KIND_TEXT, USED_BY_RUN | USED_BY_SHOW | USED_BY_COMPARE, "FILE", NULL,
    "Write a comment for a pull request.", .common = "versus")
SETTING(BENCHMARK_JSON, "benchmark-json", KIND_TEXT, USED_BY_RUN | USED_BY_SHOW | USED_BY_COMPARE, "FILE", NULL,
    "Write the results in Google Benchmark's format.")
SETTING(BOOT, "boot", KIND_WHOLE, USED_BY_SHOW, "N", NULL,
    "Take only the Nth run from a log of several.", 1, 1e6)
SETTING(FAIL_ABOVE, "fail-above", KIND_REAL, USED_BY_COMPARE | USED_BY_VERSUS, "PERCENT", NULL,
    "Exit with 1 if a result is this much slower than the first, or newly fails.", 0, 1e9, .common = "versus")
