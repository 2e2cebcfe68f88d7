#include "tools/qemu/guest.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "kernel/measure/plan/plan_syntax.h"
#include "kernel/measure/plan/suite.h"
#include "kernel/measure/record/wire.h"
#include "tools/hosted/hosted.h"
#include "tools/support/plan_text.h"

#define EXECUTABLE_LIMIT_BYTES (64 * MIB)
#define PLAN_NAME "baretick.cfg"

static void pad(FILE *archive) {
    while (ftell(archive) % 4 != 0)
        (void)fputc(0, archive);
}

/* The kernel's Documentation/driver-api/early-userspace/buffer-format.rst. The cpio program would need the files on
 * disk. */
static void add_entry(FILE *archive, const char *name, unsigned mode, const char *bytes, size_t length) {
    (void)fprintf(archive, "070701%08x%08x%016x%08x%08x%08zx%032x%08zx%08x%s%c", 0, mode, 0, 1, 0, length, 0,
                  strlen(name) + 1, 0, name, 0);
    pad(archive);
    (void)fwrite(bytes, 1, length, archive);
    pad(archive);
}

/* Each after the folders on its way. The guest starts at the root, so relative paths begin there too. */
static void add_suite_files(FILE *archive, const struct plan *plan) {
    struct suite_item file;
    for (struct code rest = plan_bytes(plan, SETTING_SUITE_BASE64); suite_take(&rest, ITEM_FILE, &file);) {
        for (const char *slash = file.name; (slash = strchr(slash + 1, '/')) != NULL;)
            add_entry(archive, allocate_text("%.*s", (int)(slash - file.name), file.name), S_IFDIR | 0755, "", 0);
        add_entry(archive, file.name, S_IFREG | 0755, (const char *)file.data.bytes, file.data.length);
    }
}

struct memory_file guest_make_initramfs(const struct plan *plan) {
    size_t self_bytes, plan_bytes;
    struct memory_file initramfs = memory_file(NULL, 0);
    char *self = read_file("/proc/self/exe", EXECUTABLE_LIMIT_BYTES, &self_bytes);
    FILE *archive = self ? fopen(initramfs.path, "wbe") : NULL;
    if (!archive)
        die(EXIT_FELL_SHORT, "cannot copy baretick into the guest: %s", strerror(errno));
    char *text = plan_as_text(plan, plan_write_brief, &plan_bytes);
    add_entry(archive, "init", S_IFREG | 0755, self, self_bytes);
    add_entry(archive, PLAN_NAME, S_IFREG | 0644, text, plan_bytes);
    add_entry(archive, "proc", S_IFDIR | 0755, "", 0);
    add_entry(archive, "sys", S_IFDIR | 0755, "", 0);
    add_suite_files(archive, plan);
    add_entry(archive, "TRAILER!!!", 0, "", 0);
    if (fclose(archive) != 0)
        die(EXIT_FELL_SHORT, "cannot write the guest's initramfs: %s", strerror(errno));
    free(text);
    free(self);
    return initramfs;
}

static void send_record(void *ctx, const struct value *record) {
    struct sink console = file_sink(stdout);
    wire_write_marked(&console, record);
    (void)fflush(stdout);
    tcdrain(STDOUT_FILENO); /* Or the UART's interrupts would land in the next benchmark. */
}

static void power_off(void) {
    (void)fflush(NULL);
    tcdrain(STDOUT_FILENO);
    reboot(RB_POWER_OFF);
}

/* Some kernels go on with self-tests in the background after they have started init. That is the cost of booting, not
 * of the OS, so wait until nothing else has wanted the CPU for a while. */
static void await_idle(void) {
    enum { LOOKS_LIMIT = 600, IDLE_LOOKS = 10, LOOK_MICROSECONDS = 50000 };
    for (int looks = 0, idle = 0; looks < LOOKS_LIMIT && idle < IDLE_LOOKS; looks++) {
        char load[80];
        usleep(LOOK_MICROSECONDS);
        read_first_line("/proc/loadavg", load, sizeof load);
        idle = strstr(load, " 1/") ? idle + 1 : 0; /* The fourth field: runnable tasks, of all. */
    }
}

void guest_main(void) {
    static struct plan plan;
    struct reason why = {"cannot be read"};
    size_t length;
    (void)atexit(power_off);
    mount("proc", "/proc", "proc", 0, NULL);
    mount("sysfs", "/sys", "sysfs", 0, NULL);
    plan_init(&plan);
    char *text = read_file("/" PLAN_NAME, PLAN_WHOLE_LIMIT_BYTES, &length);
    if (!text || !plan_read_lending(&plan, text, length, &why))
        die(EXIT_BAD_INPUT, PLAN_NAME ": %s", why.text);
    await_idle();
    hosted_run(&plan, &(struct listener){.record = send_record});
    exit(EXIT_DONE);
}
