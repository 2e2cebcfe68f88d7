#include "tools/qemu/command.h"

#include <errno.h>
#include <stdlib.h>

#include "tools/media/disk.h"
#include "tools/qemu/guest.h"
#include "tools/qemu/locate.h"

#define FIRMWARE_LIMIT_BYTES (16 * MIB)
#define TPM_ADDRESS 0xfed40000

static char *read_firmware(const char *path, size_t *length) {
    char *bytes = read_file(path, FIRMWARE_LIMIT_BYTES, length);
    if (!bytes || *length > FIRMWARE_LIMIT_BYTES)
        die(EXIT_BAD_INPUT, "cannot use %s as firmware: %s", path, bytes ? "larger than 16 MiB" : strerror(errno));
    return bytes;
}

/* From a copy in memory: the firmware writes to its variables, and a path with a comma would need escaping. */
static void add_flash(struct command_line *line, const char *path, bool read_only) {
    size_t length;
    char *bytes = read_firmware(path, &length);
    COMMAND_ADD(line, "-drive",
                allocate_text("if=pflash,format=raw,readonly=%s,file=%s", read_only ? "on" : "off",
                              memory_file(bytes, length).path));
    free(bytes);
}

/* OVMF waits 1.5 s for a TPM, unless its registers read as all ones, as they do on a board with none. QEMU has zeros
 * there, so this ROM is padded with ones down to them. That halves a boot, and with --icount saves more. */
static void add_rom(struct command_line *line, const struct ovmf *ovmf) {
    size_t size_bytes = (1ULL << 32) - TPM_ADDRESS, at = size_bytes, length;
    char *rom = memset(allocate(size_bytes, 1), 0xff, size_bytes);
    const char *parts[] = {ovmf->code, ovmf->variables};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *bytes = read_firmware(parts[i], &length);
        if (length > at)
            die(EXIT_BAD_INPUT, "cannot use %s as firmware: it is too large", parts[i]);
        memcpy(rom + (at -= length), bytes, length);
        free(bytes);
    }
    COMMAND_ADD(line, "-bios", allocate_text("%s", memory_file(rom, size_bytes).path));
    free(rom);
}

/* KVM keeps pages of its own among that ROM's addresses. With no flash, OVMF may save its variables on any disk, and
 * Secure Boot does not start. */
static bool needs_flash(const struct plan *plan, bool kvm, const char *const *extra) {
    for (; *extra; extra++)
        if (strstr(*extra, "kvm") || strstr(*extra, "drive") || strstr(*extra, "blockdev") || strstr(*extra, "-hd"))
            return true;
    return kvm || plan_given(plan, SETTING_OVMF) || plan_given(plan, SETTING_OVMF_VARS);
}

/* Boot index 1 leaves 0 for a -kernel that the user adds. */
static void add_stick(struct command_line *line, const struct plan *plan) {
    struct disk_contents contents = disk_essentials(plan);
    COMMAND_ADD(line, "-drive", allocate_text("if=none,id=stick,format=raw,file=%s", disk_make_usb(&contents).path),
                "-device", "usb-storage,drive=stick,bootindex=1");
}

struct command_line qemu_command(const struct plan *plan, bool kvm, const char *const *extra) {
    struct command_line line = {0};
    struct ovmf ovmf = locate_ovmf(plan);
    COMMAND_ADD(&line, plan_text(plan, SETTING_QEMU), "-accel", kvm ? "kvm" : "tcg", "-machine", "q35", "-cpu", "max",
                "-m", plan_given(plan, SETTING_SUITE_BASE64) ? "1024" : "256", "-nic", "none", "-display", "none",
                "-monitor", "none", "-no-reboot", "-serial", "stdio", "-device", "qemu-xhci");
    if (needs_flash(plan, kvm, extra)) {
        add_flash(&line, ovmf.code, ovmf.variables != NULL);
        if (ovmf.variables)
            add_flash(&line, ovmf.variables, false);
    } else {
        add_rom(&line, &ovmf);
    }
    if (plan_given(plan, SETTING_CPU))
        COMMAND_ADD(&line, "-smp", allocate_text("%.0f", plan_number(plan, SETTING_CPU) + 1));
    if (plan_given(plan, SETTING_ICOUNT))
        COMMAND_ADD(&line, "-icount", allocate_text("shift=%s,sleep=off", plan_text(plan, SETTING_ICOUNT)));
    if (plan_is(plan, SETTING_ON, "qemu-linux"))
        COMMAND_ADD(&line, "-kernel", locate_kernel(plan), "-initrd",
                    allocate_text("%s", guest_make_initramfs(plan).path), "-append", (GUEST_KERNEL_ARGUMENTS));
    else
        add_stick(&line, plan);
    command_add(&line, extra);
    return line;
}
