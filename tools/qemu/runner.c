#include "tools/qemu/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel/measure/maths.h"
#include "tools/process.h"
#include "tools/qemu/command.h"
#include "tools/qemu/locate.h"
#include "tools/results/reader.h"

#define LOOK_SECONDS 0.1
/* The guest keeps `timeout` itself wherever it can, and its own report is the better one. */
#define GRACE_SECONDS 3.0
/* Under icount a guest second is 2^(30 - shift) instructions, and TCG runs a loop of RDTSCs at least this fast. */
#define ICOUNT_INSTRUCTIONS_A_SECOND 4e6

struct watch {
    const struct plan *plan;
    struct live *live;
    FILE *log;
    size_t records;
    bool damaged;
    double waited_seconds;
    char benchmark[100], timer[32]; /* The one under way, if any. */
    char last_words[200];
    struct reason trouble;
};

static bool is_over(const struct watch *watch) {
    return watch->live->ended || watch->trouble.text[0];
}

static void on_record(void *ctx, struct record *record) {
    struct watch *watch = ctx;
    const struct value *value = record->value;
    bool starts = record_is(value, "start");
    text_format(watch->benchmark, sizeof watch->benchmark, "%s", starts ? value_text(value, "name", "") : "");
    text_format(watch->timer, sizeof watch->timer, "%s", value_text(value, "timer", ""));
    watch->records++;
    watch->waited_seconds = 0;
    watch->last_words[0] = '\0';
    live_record(watch->live, value);
    if (record_is(value, "error"))
        fail(&watch->trouble, "the image stopped with an error");
    free(record);
}

static void on_damage(void *ctx, size_t line, const char *what) {
    struct watch *watch = ctx;
    watch->damaged = true;
    live_progress(watch->live, NULL);
    warn("line %zu from the guest: %s", line, what);
}

/* Firmware that cannot boot the image waits for a key, or starts its shell; there is no use in waiting with it. */
static void on_chatter(void *ctx, const char *line) {
    struct watch *watch = ctx;
    text_format(watch->last_words, sizeof watch->last_words, "%s", line);
    if (watch->records > 0 || is_over(watch))
        return;
    if (strstr(line, "Access Denied") || strstr(line, "Security Violation"))
        fail(&watch->trouble, "the firmware refused the image: it is not signed, and Secure Boot is on");
    else if (strstr(line, "No bootable option") || strstr(line, "UEFI Interactive Shell"))
        fail(&watch->trouble, "the firmware found nothing to boot");
}

static double patience_seconds(const struct watch *watch) {
    const struct plan *plan = watch->plan;
    double silence = plan_number(plan, SETTING_BOOT_TIMEOUT), timeout = plan_number(plan, SETTING_TIMEOUT);
    if (!watch->benchmark[0])
        return silence;
    double slowdown =
        larger(1e9 / power_of_two(plan_number(plan, SETTING_ICOUNT)) / ICOUNT_INSTRUCTIONS_A_SECOND, 1.25);
    double watching = text_equal(watch->benchmark, "noise.gaps") ? plan_number(plan, SETTING_DURATION) : 0;
    return (known(timeout) ? timeout + GRACE_SECONDS : silence) + watching * slowdown;
}

static bool kvm_failed(const struct memory_file *errors) {
    char text[4 * KIB] = "";
    return pread(errors->fd, text, sizeof text - 1, 0) > 0 &&
           (strstr(text, "KVM internal error") || strstr(text, "KVM: ") || strcasestr(text, "initialize kvm"));
}

/* Returns when the run is over, QEMU has gone, or it has been silent for too long. Chatter is no sign of life. */
static void follow(struct watch *watch, int serial_fd, const struct memory_file *errors, bool kvm) {
    struct reader reader = {on_record, on_damage, on_chatter, watch};
    char chunk[4096];
    for (ssize_t length = 1; !is_over(watch) && length > 0;) {
        if (poll(&(struct pollfd){.fd = serial_fd, .events = POLLIN}, 1, (int)(LOOK_SECONDS * 1000)) > 0) {
            length = read(serial_fd, chunk, sizeof chunk);
            if (length > 0 && watch->log)
                (void)fwrite(chunk, 1, (size_t)length, watch->log);
            reader_feed(&reader, chunk, length > 0 ? (size_t)length : 0);
            continue;
        }
        live_pulse(watch->live);
        watch->waited_seconds += LOOK_SECONDS;
        if (kvm && kvm_failed(errors))
            fail(&watch->trouble, "KVM cannot run this guest; try --accel tcg");
        else if (watch->waited_seconds >= patience_seconds(watch))
            fail(&watch->trouble, "timed out: QEMU was silent for %.1f s (see --%s)", watch->waited_seconds,
                 watch->benchmark[0] ? "timeout" : "boot-timeout");
    }
    reader_finish(&reader);
}

/* Returns QEMU's status. */
static int boot(struct watch *watch, bool kvm, const char *const *extra, const struct memory_file *errors) {
    int serial[2];
    const char **argv = qemu_command(watch->plan, kvm, extra);
    if (pipe2(serial, O_CLOEXEC) != 0)
        die(EXIT_FELL_SHORT, "cannot make a pipe: %s", strerror(errno));
    fcntl(serial[0], F_SETPIPE_SZ, (int)MIB); /* The guest's UART loses bytes if the pipe fills while a pager waits. */
    live_progress(watch->live, "Booting");
    pid_t pid = process_start(argv, "qemu-system-x86", serial[1], errors->fd);
    close(serial[1]);
    follow(watch, serial[0], errors, kvm);
    close(serial[0]);
    free(argv);
    live_progress(watch->live, NULL);
    return process_stop(pid);
}

static void report_lost_benchmark(const struct watch *watch) {
    _Alignas(struct value) uint8_t memory[2 * KIB];
    struct arena arena = {.base = memory, .size_bytes = sizeof memory};
    struct value *result = value_record(&arena, "result");
    value_set_text(result, "name", watch->benchmark);
    value_set_text(result, "timer", watch->timer);
    value_set_text(result, "status", "failed");
    value_set_text(result, "reason", watch->trouble.text);
    live_record(watch->live, result);
}

static void explain(struct watch *watch, const struct memory_file *errors) {
    size_t length;
    char *text = read_file(errors->path, 4 * KIB, &length);
    for (char *line = text ? strtok(text, "\n") : NULL; line; line = strtok(NULL, "\n"))
        warn("%s", line);
    free(text);
    if (!watch->trouble.text[0])
        fail(&watch->trouble, watch->records ? "the machine reset or stopped" : "QEMU ended before any record came");
    if (watch->benchmark[0])
        report_lost_benchmark(watch);
    if (watch->last_words[0])
        warn("the guest's last line: %s", watch->last_words);
    warn("the run was cut short: %s", watch->trouble.text);
}

enum exit_status qemu_run(const struct plan *plan, const char *const *extra_arguments, struct live *live) {
    bool exact = plan_given(plan, SETTING_ICOUNT), automatic = plan_is(plan, SETTING_ACCEL, "auto");
    bool kvm = automatic ? !exact && kvm_looks_usable() : plan_is(plan, SETTING_ACCEL, "kvm");
    if (kvm && exact)
        die(EXIT_BAD_INPUT, "--icount needs the emulator; leave out --accel kvm");
    const char *log_path = plan_text(plan, SETTING_LOG);
    struct watch watch = {plan, live, log_path ? fopen(log_path, "wbe") : NULL};
    if (log_path && (!watch.log || setvbuf(watch.log, NULL, _IONBF, 0) != 0))
        die(EXIT_BAD_INPUT, "cannot write %s: %s", log_path, strerror(errno));

    struct memory_file errors = memory_file(NULL, 0);
    int status = boot(&watch, kvm, extra_arguments, &errors);
    if (kvm && automatic && watch.records == 0 && kvm_failed(&errors)) {
        warn("KVM cannot run the guest here, so it is emulated instead");
        watch = (struct watch){plan, live, watch.log};
        errors = memory_file(NULL, 0);
        status = boot(&watch, false, extra_arguments, &errors);
    }
    if (!live->ended)
        explain(&watch, &errors);
    if (watch.log && (ferror(watch.log) || fclose(watch.log) != 0))
        die(EXIT_FELL_SHORT, "cannot write %s: %s", log_path, strerror(errno));
    enum exit_status outcome = live_finish(live);
    bool refused_arguments = watch.records == 0 && extra_arguments[0] && WIFEXITED(status) && WEXITSTATUS(status) != 0;
    return refused_arguments ? EXIT_BAD_INPUT : watch.damaged ? EXIT_FELL_SHORT : outcome;
}
