#include "tools/qemu/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/qemu/command.h"
#include "tools/qemu/locate.h"
#include "tools/results/reader.h"
#include "tools/session/monitor.h"

struct guest {
    struct monitor monitor;
    struct memory_file errors; /* QEMU's own. */
    bool damaged;
    char last_words[200];
};

static void on_record(void *ctx, struct record *record) {
    struct guest *guest = ctx;
    guest->last_words[0] = '\0';
    monitor_record(&guest->monitor, record->value);
    free(record);
}

static void on_damage(void *ctx, size_t line, const char *what) {
    struct guest *guest = ctx;
    guest->damaged = true;
    live_progress(guest->monitor.live, NULL);
    warn("line %zu from the guest: %s", line, what);
}

/* Firmware that cannot boot the image waits for a key, or starts its shell; there is no use in waiting with it. */
static void on_chatter(void *ctx, const char *line) {
    struct guest *guest = ctx;
    if (monitor_is_over(&guest->monitor))
        return;
    text_format(guest->last_words, sizeof guest->last_words, "%s", line);
    if (guest->monitor.records > 0)
        return;
    if (strstr(line, "Access Denied") || strstr(line, "Security Violation"))
        fail(&guest->monitor.trouble,
             "the firmware refused the image: Secure Boot is on, and it is not signed by a key "
             "that the firmware trusts");
    else if (strstr(line, "No bootable option") || strstr(line, "UEFI Interactive Shell"))
        fail(&guest->monitor.trouble, "the firmware found nothing to boot");
}

static bool kvm_failed(const struct guest *guest) {
    char text[4 * KIB] = "";
    return pread(guest->errors.fd, text, sizeof text - 1, 0) > 0 &&
           (strstr(text, "KVM internal error") || strstr(text, "KVM: ") || strcasestr(text, "initialize kvm"));
}

/* Returns when the run is over, QEMU has gone, or it has been silent for too long. Chatter is no sign of life. */
static void follow(struct guest *guest, int serial_fd, bool kvm) {
    struct reader reader = {on_record, on_damage, on_chatter, guest};
    char chunk[4096];
    for (ssize_t length; !monitor_is_over(&guest->monitor) &&
                         (length = monitor_read(&guest->monitor, serial_fd, chunk, sizeof chunk)) >= 0;) {
        reader_feed(&reader, chunk, (size_t)length);
        if (length == 0 && kvm && kvm_failed(guest))
            fail(&guest->monitor.trouble, "KVM cannot run this guest; try --accel tcg");
    }
    reader_finish(&reader);
}

/* Returns QEMU's status. */
static int boot(struct guest *guest, bool kvm, const char *const *extra) {
    int serial[2];
    struct command_line line = qemu_command(guest->monitor.plan, kvm, extra);
    if (pipe2(serial, O_CLOEXEC) != 0)
        die(EXIT_FELL_SHORT, "cannot make a pipe: %s", strerror(errno));
    fcntl(serial[0], F_SETPIPE_SZ, (int)MIB); /* The guest's UART loses bytes if the pipe fills while a pager waits. */
    live_progress(guest->monitor.live, "Booting");
    guest->errors = memory_file(NULL, 0);
    pid_t pid = process_start(line.words, "qemu-system-x86", serial[1], guest->errors.fd);
    close(serial[1]);
    follow(guest, serial[0], kvm);
    close(serial[0]);
    live_progress(guest->monitor.live, NULL);
    return process_stop(pid);
}

static void explain(struct guest *guest) {
    size_t length;
    char *text = read_file(guest->errors.path, 4 * KIB, &length);
    for (char *line = text ? strtok(text, "\n") : NULL; line; line = strtok(NULL, "\n"))
        warn("%s", line);
    free(text);
    if (!guest->monitor.trouble.text[0])
        fail(&guest->monitor.trouble,
             guest->monitor.records ? "the machine reset or stopped" : "QEMU ended before any record came");
    if (guest->last_words[0])
        warn("the guest's last line: %s", guest->last_words);
}

enum exit_status qemu_run(const struct plan *plan, const char *const *extra_arguments, struct live *live) {
    bool exact = plan_given(plan, SETTING_ICOUNT), automatic = plan_is(plan, SETTING_ACCEL, "auto");
    bool kvm = automatic ? !exact && kvm_looks_usable() : plan_is(plan, SETTING_ACCEL, "kvm");
    if (kvm && exact)
        die(EXIT_BAD_INPUT, "--icount needs the emulator; leave out --accel kvm");
    const struct monitor fresh = monitor_begin(plan, live, "QEMU");
    struct guest guest = {fresh};
    int status = boot(&guest, kvm, extra_arguments);
    if (kvm && automatic && guest.monitor.records == 0 && kvm_failed(&guest)) {
        warn("KVM cannot run the guest here, so it is emulated instead");
        guest = (struct guest){fresh};
        status = boot(&guest, false, extra_arguments);
    }
    if (!live->ended)
        explain(&guest);
    enum exit_status outcome = monitor_finish(&guest.monitor);
    bool refused_arguments =
        guest.monitor.records == 0 && extra_arguments[0] && WIFEXITED(status) && WEXITSTATUS(status) != 0;
    return refused_arguments ? EXIT_BAD_INPUT : guest.damaged ? EXIT_FELL_SHORT : outcome;
}
