/* The `image` command: a stick as a user gets it. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/cli/commands.h"
#include "tools/cli/events.h"
#include "tools/code/build.h"
#include "tools/media/disk.h"
#include "tools/output/output.h"
#include "tools/qemu/locate.h"
#include "tools/suite/pack.h"

extern const char stick_readme[]; /* embedded.S */

static bool ends_in(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && span_is(span_of(dot), extension);
}

/* On a stick the results are saved and stay on the screen, unless the user has said otherwise. */
static void set_stick_defaults(struct plan *plan) {
    if (!plan_given(plan, SETTING_FIRMWARE))
        set_or_die(plan, SETTING_FIRMWARE, span_of(plan_flag(plan, SETTING_SERVE) ? "exit" : "keep"));
    if (!plan_given(plan, SETTING_AFTER))
        set_or_die(plan, SETTING_AFTER, span_of("wait"));
}

static void add_companions(struct disk_contents *contents) {
    const char *for_windows =
        text_or(locate_beside_us("baretick.exe"), locate_beside_us("../lib/baretick/baretick.exe"));
    disk_add(contents, "README.txt", stick_readme, strlen(stick_readme));
    contents->files[contents->count++] = (struct disk_file){"baretick", allocate_text("/proc/%d/exe", getpid())};
    if (for_windows)
        contents->files[contents->count++] = (struct disk_file){"baretick.exe", for_windows};
}

static void copy_out(struct memory_file image, const char *path) {
    FILE *out = output_begin(path, OUTPUT_IMAGE);
    char chunk[64 * KIB];
    ssize_t length;
    for (off_t at = 0; (length = pread(image.fd, chunk, sizeof chunk, at)) > 0; at += length)
        (void)fwrite(chunk, 1, (size_t)length, out);
    output_end(out, path);
}

enum exit_status command_image(const struct invocation *invocation) {
    const char *path = invocation->operands[0];
    struct plan *plan = invocation->plan;
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
        die(EXIT_BAD_INPUT, "%s is not a regular file; write the image to one, then copy that to the stick", path);
    if (!ends_in(path, ".img") && !ends_in(path, ".iso"))
        die(EXIT_BAD_INPUT, "the image's name has to end in .img or .iso, and '%s' does not", path);
    events_resolve(plan, true);
    complete_plan(plan, invocation->operands + 1, invocation->operand_count - 1);
    refuse_shared_libraries(plan);
    suite_carry_files(plan);
    set_stick_defaults(plan);
    struct disk_contents contents = disk_essentials(plan);
    add_companions(&contents);
    prepare_image_output(plan, path);
    copy_out(ends_in(path, ".iso") ? disk_make_iso(&contents) : disk_make_usb(&contents), path);
    printf("Wrote %s. %s, and boot that %s.\n", path,
           ends_in(path, ".iso") ? "Attach it as a CD" : "Copy it over a whole USB stick",
           plan_given(plan, SETTING_SIGN) ? "where the certificate is enrolled" : "with Secure Boot off");
    return EXIT_DONE;
}
