#include "tools/suite/pack.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include "kernel/measure/run/run.h"
#include "tools/compile/elf_file.h"
#include "tools/os/files.h"
#include "tools/os/linux/launch.h"
#include "tools/suite/fingerprint.h"
#include "tools/suite/listing.h"
#include "tools/support/plan_text.h"

enum { OLD, NEW, SIDES };

static struct {
    struct plan *plan;
    struct suite_listing programs[SIDES];
    size_t calls_seen;
    FILE *stream;
    char *bytes;
    size_t length;
} pack;

/* The plan has each item at once. */
static void add_item(struct suite_item_head head, const char *name, const void *data, size_t data_bytes) {
    struct reason why;
    head.name_bytes = (uint32_t)strlen(name) + 1;
    head.data_bytes = (uint32_t)data_bytes;
    if (pack.length + sizeof head + head.name_bytes + data_bytes > PLAN_CODE_LIMIT_BYTES)
        die(EXIT_BAD_INPUT,
            "with %s, the suite and its files come to more than %zu MiB; strip the program, or select "
            "benchmarks that read less",
            name, PLAN_CODE_LIMIT_BYTES / MIB);
    (void)fwrite(&head, sizeof head, 1, pack.stream);
    (void)fwrite(name, head.name_bytes, 1, pack.stream);
    (void)fwrite(data, data_bytes, 1, pack.stream);
    (void)fflush(pack.stream);
    if (!plan_set_code(pack.plan, SETTING_SUITE_BASE64, (struct code){(const uint8_t *)pack.bytes, pack.length},
                       SOURCE_ARGUMENTS, &why))
        die(EXIT_BAD_INPUT, "%s", why.text);
}

/* A shared library is linked too, but has no entry point. */
bool is_linked_program(const char *path) {
    struct elf_file file = os_file_status(path).type == FILE_REGULAR ? elf_read(path) : (struct elf_file){0};
    bool is_linked = file.bytes && file.header->e_type != ET_REL && file.header->e_entry != 0;
    free(file.bytes);
    return is_linked;
}

/* It has been run, so Linux found its headers sound. A script has none. */
static void add_program(const struct suite_listing *program) {
    size_t length;
    char *bytes = read_file(program->path, os_file_status(program->path).bytes, &length);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    const char *loader = "";
    if (!bytes)
        die(EXIT_BAD_INPUT, "cannot read %s: %s", program->path, strerror(errno));
    for (size_t i = 0; strncmp(bytes, ELFMAG "\2", SELFMAG + 1) == 0 && i < header->e_phnum; i++) {
        const Elf64_Phdr *segment = (const Elf64_Phdr *)(bytes + header->e_phoff) + i;
        loader = segment->p_type == PT_INTERP ? bytes + segment->p_offset : loader;
    }
    uint64_t hash = hash_bytes(HASH_START, (const uint8_t *)bytes, length);
    add_item((struct suite_item_head){ITEM_PROGRAM, program->traits, .number = hash}, program->path, loader,
             strlen(loader) + 1);
    free(bytes);
}

/* Among the first `end`. */
static size_t count_name(const struct suite_listing *program, size_t end, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < end; i++)
        count += text_equal(program->names[i], name);
    return count;
}

/* Of the old program's benchmark at `index`, which is compared with as many of that name before it. */
static uint32_t traits_of(struct fingerprint *const prints[SIDES], size_t index, size_t twins) {
    const struct suite_listing *program = &pack.programs[NEW];
    size_t found = 0;
    while (found < program->count &&
           !(text_equal(program->names[found], pack.programs[OLD].names[index]) && twins-- == 0))
        found++;
    if (found == program->count)
        return BENCHMARK_REMOVED;
    if (!prints[OLD] || !prints[NEW] || prints[OLD][index].own != prints[NEW][found].own)
        return 0;
    return (prints[OLD][index].common == prints[NEW][found].common ? BENCHMARK_UNCHANGED : 0) |
           (prints[OLD][index].addresses != prints[NEW][found].addresses ? BENCHMARK_MOVED : 0);
}

void suite_pack(struct plan *plan, const char *const *paths, size_t count) {
    const struct suite_listing *old = &pack.programs[OLD], *new = &pack.programs[NEW];
    struct fingerprint *prints[SIDES] = {0};
    pack.plan = plan;
    pack.stream = open_text(&pack.bytes, &pack.length);
    for (size_t side = 0; side < count; side++) {
        pack.programs[side] = suite_list(paths[side], run_stall_seconds(plan));
        add_program(&pack.programs[side]);
        prints[side] = count == SIDES ? fingerprints_of(&pack.programs[side]) : NULL;
    }
    for (size_t i = 0; i < old->count; i++) {
        const char *name = old->names[i];
        size_t twins = count_name(old, i, name);
        char *label = allocate_text(twins > 0 ? SUITE_PREFIX "%s/again:%zu" : SUITE_PREFIX "%s", name, twins);
        uint32_t traits = (strstr(name, "/manual_time") ? BENCHMARK_TIMED_BY_HAND | BENCHMARK_REAL_RATES : 0) |
                          (strstr(name, "/real_time") ? BENCHMARK_REAL_RATES : 0) |
                          (strstr(name, "/iterations:") || strstr(name, "/min_time:") ? BENCHMARK_OWN_LENGTH : 0) |
                          (count == SIDES ? traits_of(prints, i, twins) : 0);
        add_item((struct suite_item_head){ITEM_BENCHMARK, traits, .number = twins}, label, name, strlen(name) + 1);
        free(label);
    }
    for (size_t i = 0; i < new->count; i++)
        if (count_name(old, old->count, new->names[i]) == 0)
            warn(SUITE_PREFIX "%s is new, so there is nothing to compare it with", new->names[i]);
    free(prints[OLD]);
    free(prints[NEW]);
}

/* What Linux makes up, such as /proc, would be wrong on another machine. */
static void add_path(const char *path) {
    struct suite_item known;
    if (!path[0] || list_holds("/proc/ /sys/ /dev/", (struct span){path, 2 + strcspn(path + 1, "/")}))
        return;
    for (enum suite_item_kind kind = ITEM_FILE; kind <= ITEM_ABSENT; kind++)
        if (suite_find(pack.plan, kind, path, &known))
            return;
    struct file_status status = os_file_status(path);
    size_t length = 0;
    char *bytes = status.type == FILE_REGULAR
                      ? read_file(path, smaller_size(status.bytes, PLAN_CODE_LIMIT_BYTES), &length)
                      : NULL;
    if (bytes || status.type == FILE_FOLDER || status.type == FILE_ABSENT)
        add_item((struct suite_item_head){bytes                        ? ITEM_FILE
                                          : status.type == FILE_FOLDER ? ITEM_FOLDER
                                                                       : ITEM_ABSENT},
                 path, text_or(bytes, ""), length);
    free(bytes);
}

static void note_call(pid_t pid) {
    struct user_regs_struct r = {0};
    char path[PATH_MAX + sizeof(long)] = "";
    pack.calls_seen += ptrace(PTRACE_GETREGS, pid, 0, &r) == 0;
    bool is_at = r.orig_rax == SYS_openat || r.orig_rax == SYS_newfstatat;
    bool opens = r.orig_rax == SYS_open || r.orig_rax == SYS_openat;
    if ((!is_at && !opens && r.orig_rax != SYS_stat && r.orig_rax != SYS_access) || (is_at && (int)r.rdi != AT_FDCWD) ||
        (opens && (is_at ? r.rdx : r.rsi) & O_ACCMODE))
        return;
    for (size_t at = 0; at < PATH_MAX && strlen(path) == at; at += sizeof(long))
        memcpy(path + at, &(long){ptrace(PTRACE_PEEKDATA, pid, (is_at ? r.rsi : r.rdi) + at, 0)}, sizeof(long));
    add_path(path);
}

/* A benchmark that fails here will fail there, and be reported then. */
static void trace(const struct suite_item *program, const char *name) {
    static char report[LAUNCH_REPORT_BYTES], filter[64 * KIB];
    const char *time =
        program->head.traits & PROGRAM_WANTS_UNIT ? "--benchmark_min_time=1e-4s" : "--benchmark_min_time=1e-4";
    suite_filter(name, filter, sizeof filter);
    launch_with(&(struct launch){{program->name, filter, time}, report}, STREAM_REPORT, run_stall_seconds(pack.plan),
                note_call);
    if (pack.calls_seen == 0)
        die(EXIT_FELL_SHORT, "cannot find the files that the suite reads, since this system does not allow ptrace");
}

/* The plan keeps only the selected benchmarks, or a stick's menu would offer some that lack their files. */
void suite_carry_files(struct plan *plan) {
    static struct selection selection;
    struct suite_item item, program;
    if (!pack.plan)
        return;
    const struct code whole = plan_bytes(plan, SETTING_SUITE_BASE64);
    const char *search = text_or(getenv("LD_LIBRARY_PATH"), "");
    selection_make(plan, &(struct arena){allocate(SELECTION_BYTES, 1), SELECTION_BYTES}, &selection,
                   &(struct reason){0});
    pack.stream = open_text(&pack.bytes, &pack.length);
    for (struct code rest = whole; suite_take(&rest, ITEM_PROGRAM, &program);)
        add_item(program.head, program.name, program.data.bytes, program.data.length);
    add_item((struct suite_item_head){ITEM_VARIABLE}, "LD_LIBRARY_PATH", search, strlen(search) + 1);
    for (struct code rest = whole; suite_take(&rest, ITEM_BENCHMARK, &item);) {
        for (size_t i = 0; i < selection.count; i++) {
            if (selection.benchmarks[i]->name != item.name)
                continue;
            add_item(item.head, item.name, item.data.bytes, item.data.length);
            for (struct code programs = whole; suite_take(&programs, ITEM_PROGRAM, &program);) {
                add_path(program.name);
                add_path((const char *)program.data.bytes);
                trace(&program, (const char *)item.data.bytes);
            }
        }
    }
}
