#include "tools/disk.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel/measure/plan_syntax.h"
#include "tools/process.h"

/* FAT32 needs 65,525 clusters, so with clusters of one sector this is about twice the least. */
#define DISK_BYTES (64 * MIB)
#define PARTITION_START_BYTES MIB
/* An El Torito entry cannot describe more than 32 MiB, so a CD gets a smaller FAT. */
#define CD_VOLUME_BYTES (4 * MIB)
enum { SECTOR_BYTES = 512 };

extern const uint8_t efi_application[], efi_application_end[]; /* embedded.S */

static void run_or_die(const char *const *argv, const char *package, const struct memory_file *product) {
    char *output;
    if (!process_run(argv, package, product, &output))
        die(EXIT_FELL_SHORT, "%s failed: %s", argv[0], output);
    free(output);
}

char *disk_plan_text(const struct plan *plan, size_t *length) {
    char *text;
    FILE *stream = open_memstream(&text, length);
    if (!stream)
        die(EXIT_FELL_SHORT, "out of memory");
    struct sink sink = file_sink(stream);
    plan_write_file(plan, &sink);
    (void)fclose(stream);
    return text;
}

static void copy_in(const char *volume, const void *bytes, size_t length, const char *name) {
    struct memory_file file = memory_file(bytes, length);
    run_or_die((const char *[]){"mcopy", "-i", volume, file.path, name, NULL}, "mtools", NULL);
    close(file.fd);
}

static struct memory_file make_volume(const struct plan *plan, size_t start_bytes, size_t end_bytes) {
    struct memory_file disk = memory_file(NULL, 0);
    char volume[64], sectors[24], hidden[24];
    if (ftruncate(disk.fd, (off_t)end_bytes) != 0)
        die(EXIT_FELL_SHORT, "cannot make a disk in memory: %s", strerror(errno));
    text_format(volume, sizeof volume, "%s@@%zu", disk.path, start_bytes);
    text_format(sectors, sizeof sectors, "%zu", (end_bytes - start_bytes) / SECTOR_BYTES);
    text_format(hidden, sizeof hidden, "%zu", start_bytes / SECTOR_BYTES);
    bool fat32 = end_bytes == DISK_BYTES;
    run_or_die((const char *[]){"mformat", "-i", volume, "-T", sectors, "-H", hidden, "-h", "64", "-s", "32", "-c", "1",
                                "-v", "BARETICK", fat32 ? "-F" : "::", fat32 ? "::" : NULL, NULL},
               "mtools", NULL);
    run_or_die((const char *[]){"mmd", "-i", volume, "::EFI", "::EFI/BOOT", NULL}, "mtools", NULL);
    copy_in(volume, efi_application, (size_t)(efi_application_end - efi_application), "::EFI/BOOT/BOOTX64.EFI");
    size_t length;
    char *text = disk_plan_text(plan, &length);
    copy_in(volume, text, length, "::baretick.cfg");
    free(text);
    return disk;
}

struct memory_file disk_make_usb(const struct plan *plan) {
    /* Type 0x0C, not 0xEF: desktops hide an EFI system partition, and users have to edit the plan. */
    static const struct __attribute__((packed)) {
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
               .sectors = (DISK_BYTES - PARTITION_START_BYTES) / SECTOR_BYTES,
               .signature = 0xaa55};
    struct memory_file disk = make_volume(plan, PARTITION_START_BYTES, DISK_BYTES);
    if (pwrite(disk.fd, &table, sizeof table, SECTOR_BYTES - sizeof table) != sizeof table)
        die(EXIT_FELL_SHORT, "cannot write the partition table: %s", strerror(errno));
    return disk;
}

static struct memory_file make_cd(const struct plan *plan) {
    struct memory_file volume = make_volume(plan, 0, CD_VOLUME_BYTES), cd = memory_file(NULL, 0);
    run_or_die((const char *[]){"xorriso", "-as", "mkisofs", "-V", "BARETICK", "-append_partition", "2", "0xef",
                                volume.path, "-appended_part_as_gpt", "-e",
                                "--interval:appended_partition_2:all::", "-no-emul-boot", NULL},
               "xorriso", &cd);
    close(volume.fd);
    return cd;
}

void disk_write(const struct plan *plan, const char *path) {
    const char *extension = strrchr(path, '.');
    struct stat old;
    if (!extension || !list_holds(".img .iso", span_of(extension)))
        die(EXIT_BAD_INPUT, "the image's name has to end in .img or .iso, and '%s' does not", path);
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
        die(EXIT_BAD_INPUT, "%s is not a regular file; write the image to one, then copy that to the stick", path);
    struct memory_file image = span_is(span_of(extension), ".iso") ? make_cd(plan) : disk_make_usb(plan);
    struct new_file out = new_file_open(path);
    char chunk[64 * KIB];
    ssize_t length;
    for (off_t at = 0; (length = pread(image.fd, chunk, sizeof chunk, at)) > 0; at += length)
        (void)fwrite(chunk, 1, (size_t)length, out.file);
    new_file_commit(&out);
}
