#include "tools/media/disk.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel/measure/base/maths.h"
#include "kernel/measure/plan/plan_syntax.h"
#include "tools/support/plan_text.h"
#include "tools/support/process.h"

/* FAT32 needs 65,525 clusters, so with clusters of one sector this is about twice the least. */
#define DISK_BYTES (64 * MIB)
#define PARTITION_START_BYTES MIB
/* An El Torito entry cannot describe more than 32 MiB, so a CD gets a smaller FAT if that will do. Otherwise the
 * entry's size is 0, which UEFI takes for the rest of the disc; with a partition offset the disc's size counts the FAT.
 */
#define CD_VOLUME_BYTES (30 * MIB)
/* For the file system itself, and for results. */
#define SPARE_BYTES (16 * MIB)
enum { SECTOR_BYTES = 512 };

extern const uint8_t efi_application[], efi_application_end[]; /* embedded.S */
extern const struct code legacy_boot_code;                     /* legacy_boot_code.S */

static void run_or_die(const char *const *argv, const char *package, const struct memory_file *product) {
    char *output;
    if (!process_run(argv, package, product, &output))
        die(EXIT_FELL_SHORT, "%s failed: %s", argv[0], output);
    free(output);
}

void disk_add(struct disk_contents *contents, const char *name, const void *bytes, size_t length) {
    contents->files[contents->count++] = (struct disk_file){name, allocate_text("%s", memory_file(bytes, length).path)};
}

static void sign(const struct plan *plan, struct disk_file *application) {
    const char *key = plan_text(plan, SETTING_SIGN), *certificate = plan_text(plan, SETTING_CERTIFICATE);
    char *output;
    if (!key || !certificate)
        die(EXIT_BAD_INPUT, "signing needs both a key and its certificate: --sign KEY CERT");
    if (access(key, R_OK) != 0 || access(certificate, R_OK) != 0)
        die(EXIT_BAD_INPUT, "--sign: cannot read %s: %s", access(key, R_OK) ? key : certificate, strerror(errno));
    const char *product = allocate_text("%s", memory_file(NULL, 0).path);
    if (!process_run((const char *[]){"sbsign", "--key", key, "--cert", certificate, "--output", product,
                                      application->source, NULL},
                     "sbsigntool", NULL, &output))
        die(EXIT_BAD_INPUT, "sbsign could not sign with %s and %s, which have to be a pair, in PEM form: %.*s", key,
            certificate, (int)strcspn(output, "\n"), output);
    free(output);
    application->source = product;
}

struct disk_contents disk_essentials(const struct plan *plan) {
    struct disk_contents contents = {0};
    size_t length;
    char *text = plan_as_text(plan, plan_write_file, &length);
    disk_add(&contents, "EFI/BOOT/BOOTX64.EFI", efi_application, (size_t)(efi_application_end - efi_application));
    disk_add(&contents, "baretick.cfg", text, length);
    free(text);
    if (plan_given(plan, SETTING_SIGN) || plan_given(plan, SETTING_CERTIFICATE))
        sign(plan, &contents.files[0]);
    return contents;
}

static struct memory_file make_volume(const struct disk_contents *contents, size_t start_bytes, size_t end_bytes) {
    struct memory_file disk = memory_file(NULL, 0);
    if (ftruncate(disk.fd, (off_t)end_bytes) != 0)
        die(EXIT_FELL_SHORT, "cannot make a disk in memory: %s", strerror(errno));
    const char *volume = allocate_text("%s@@%zu", disk.path, start_bytes);
    const char *sectors = allocate_text("%zu", (end_bytes - start_bytes) / SECTOR_BYTES);
    const char *hidden = allocate_text("%zu", start_bytes / SECTOR_BYTES);
    bool fat32 = end_bytes >= DISK_BYTES;
    run_or_die((const char *[]){"mformat", "-i", volume, "-T", sectors, "-H", hidden, "-h", "64", "-s", "32", "-c", "1",
                                "-v", "BARETICK", fat32 ? "-F" : "::", fat32 ? "::" : NULL, NULL},
               "mtools", NULL);
    run_or_die((const char *[]){"mmd", "-i", volume, "::EFI", "::EFI/BOOT", NULL}, "mtools", NULL);
    for (const struct disk_file *file = contents->files; file < contents->files + contents->count; file++)
        run_or_die((const char *[]){"mcopy", "-i", volume, file->source, allocate_text("::%s", file->name), NULL},
                   "mtools", NULL);
    return disk;
}

static size_t total_bytes(const struct disk_contents *contents) {
    size_t total = 0;
    struct stat status;
    for (const struct disk_file *file = contents->files; file < contents->files + contents->count; file++)
        total += stat(file->source, &status) == 0 ? (size_t)status.st_size : 0;
    return total;
}

static size_t disk_size(const struct disk_contents *contents) {
    return align_up(total_bytes(contents) + SPARE_BYTES, DISK_BYTES);
}

struct memory_file disk_make_usb(const struct disk_contents *contents) {
    size_t disk_bytes = disk_size(contents);
    /* Type 0x0C, not 0xEF: desktops hide an EFI system partition, and users have to edit the plan. */
    const struct __attribute__((packed)) {
        uint32_t disk_id;
        uint16_t unused;
        uint8_t active, first_chs[3], type, last_chs[3];
        uint32_t first_sector, sectors;
        uint8_t other_partitions[48];
        uint16_t signature;
    } table = {.disk_id = 0x6b636974,
               .active = 0x80,
               .first_chs = {0, 1, 1},
               .type = 0x0c,
               .last_chs = {63, 32, 63},
               .first_sector = PARTITION_START_BYTES / SECTOR_BYTES,
               .sectors = (uint32_t)((disk_bytes - PARTITION_START_BYTES) / SECTOR_BYTES),
               .signature = 0xaa55};
    struct memory_file disk = make_volume(contents, PARTITION_START_BYTES, disk_bytes);
    if (pwrite(disk.fd, legacy_boot_code.bytes, legacy_boot_code.length, 0) != (ssize_t)legacy_boot_code.length ||
        pwrite(disk.fd, &table, sizeof table, SECTOR_BYTES - sizeof table) != sizeof table)
        die(EXIT_FELL_SHORT, "cannot write the partition table: %s", strerror(errno));
    return disk;
}

struct memory_file disk_make_iso(const struct disk_contents *contents) {
    bool is_small = total_bytes(contents) + MIB <= CD_VOLUME_BYTES;
    struct memory_file volume = make_volume(contents, 0, is_small ? CD_VOLUME_BYTES : disk_size(contents));
    struct memory_file cd = memory_file(NULL, 0);
    run_or_die((const char *[]){"xorriso", "-as", "mkisofs", "-V", "BARETICK", "-G",
                                memory_file(legacy_boot_code.bytes, legacy_boot_code.length).path, "-append_partition",
                                "2", "0xef", volume.path, "-appended_part_as_gpt", "-e",
                                "--interval:appended_partition_2:all::", "-no-emul-boot", "-partition_offset",
                                is_small ? "0" : "16", NULL},
               "xorriso", &cd);
    close(volume.fd);
    return cd;
}
