/* What Linux would do for a program in execve, and what it knows of the program's memory. */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel/measure/base/maths.h"
#include "tools/os/linux/launch.h"
#include "tools/os/os.h"

enum { OURS_LIMIT = 256, HEADERS_LIMIT = 32, PAGES_AT_ONCE = 4096 };
/* A larger mapping is taken to be room to grow into, and only the pages that were read are backed. */
#define BACKED_WHOLE_LIMIT_BYTES (256 * MIB)

struct mapping {
    uint64_t start, end;
    bool readable, is_plain; /* The second: writable and private, and neither a file nor a stack. */
    struct span file;
};

/* What was mapped before the programs that are alive started. */
static struct mapping ours[OURS_LIMIT];
static size_t our_count, alive;

static struct span read_mappings(void) {
    static char text[MIB];
    size_t length = 0;
    int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    for (ssize_t more; (more = read(fd, text + length, sizeof text - 1 - length)) > 0;)
        length += (size_t)more;
    close(fd);
    text[length] = '\0';
    return (struct span){text, length};
}

static bool next_mapping(struct span *text, struct mapping *out) {
    struct span line = span_cut(text, "\n", NULL);
    char *rest;
    if (line.length == 0)
        return false;
    out->start = strtoull(line.start, &rest, 16);
    out->end = strtoull(rest + 1, &rest, 16);
    out->readable = rest[1] == 'r';
    size_t name_at = strcspn(line.start, "/\n");
    out->file = (struct span){line.start + name_at, line.length - name_at};
    bool is_stack =
        out->start - STACKS_START < STACKS_LIMIT * STACKS_APART || memmem(line.start, line.length, "[stack]", 7);
    out->is_plain = strncmp(rest, " rw-p", 5) == 0 && out->file.length == 0 && !is_stack;
    return true;
}

/* From now on our own malloc leaves the break alone. What programs print would drown the report. */
static void prepare(bool beside_another) {
    if (alive++ > 0)
        return;
    our_count = 0;
    mallopt(M_MMAP_THRESHOLD, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    void *end = (void *)align_up((uintptr_t)sbrk(0), PAGE_BYTES);
    if (beside_another && brk(end) == 0) /* Each then falls back on mmap. */
        (void)mmap(end, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    close(nowhere);
    for (struct span text = read_mappings(); our_count < OURS_LIMIT && next_mapping(&text, &ours[our_count]);)
        our_count++;
}

static bool map_segment(int fd, uint8_t *base, const Elf64_Phdr *segment) {
    uint64_t first = segment->p_vaddr & ~(PAGE_BYTES - 1), skipped = segment->p_vaddr - first;
    uint64_t filled = segment->p_vaddr + segment->p_filesz;
    int rights = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) | (segment->p_flags & PF_X ? PROT_EXEC : 0);
    if (mmap(base + first, filled - first, rights, MAP_PRIVATE | MAP_FIXED, fd, (off_t)(segment->p_offset - skipped)) ==
        MAP_FAILED)
        return false;
    if (segment->p_memsz > segment->p_filesz)
        memset(base + filled, 0, align_up(filled, PAGE_BYTES) - filled);
    return true;
}

static bool map_file(int fd, struct interpreter *out) {
    Elf64_Ehdr header;
    Elf64_Phdr segments[HEADERS_LIMIT];
    uint64_t size_bytes = 0;
    if (fd < 0)
        return false;
    errno = ENOEXEC;
    if (pread(fd, &header, sizeof header, 0) != sizeof header || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_phnum > HEADERS_LIMIT ||
        pread(fd, segments, sizeof segments, (off_t)header.e_phoff) != sizeof segments)
        return false;
    for (size_t i = 0; i < header.e_phnum; i++)
        size_bytes = segments[i].p_type == PT_LOAD ? segments[i].p_vaddr + segments[i].p_memsz : size_bytes;
    uint8_t *base = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool mapped = base != MAP_FAILED;
    for (size_t i = 0; mapped && i < header.e_phnum; i++)
        mapped = segments[i].p_type != PT_LOAD || map_segment(fd, base, &segments[i]);
    *out = (struct interpreter){(uintptr_t)base, (uintptr_t)base + header.e_entry};
    return mapped;
}

static bool load_interpreter(const char *path, struct interpreter *out, struct reason *why) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool loaded = map_file(fd, out) || fail(why, "cannot load the dynamic loader %s: %s", path, strerror(errno));
    close(fd);
    return loaded;
}

static void visit_resident(uint64_t start, uint64_t end, void (*visit)(const uint8_t *, size_t)) {
    uint8_t resident[PAGES_AT_ONCE];
    for (size_t length; start < end; start += length) {
        length = smaller_size(end - start, PAGES_AT_ONCE * PAGE_BYTES);
        if (mincore((void *)start, length, resident) != 0)
            return;
        for (size_t page = 0; page < length / PAGE_BYTES; page++)
            if (resident[page] & 1)
                visit((const uint8_t *)start + page * PAGE_BYTES, PAGE_BYTES);
    }
}

/* The next part of a mapping that is not ours. Neighbouring mappings merge, so ours are cut out of each. Start with
 * `rest` all zeros. */
static bool next_of_programs(struct span *text, struct mapping *rest, struct mapping *out) {
    while (rest->start < rest->end || next_mapping(text, rest)) {
        const struct mapping *own = ours;
        while (own < ours + our_count && own->end <= rest->start)
            own++;
        bool overlaps = own < ours + our_count && own->start < rest->end;
        *out = *rest;
        out->end = overlaps ? own->start : rest->end;
        rest->start = overlaps ? own->end : rest->end;
        if (out->start < out->end)
            return true;
    }
    return false;
}

static void visit_memory(void (*visit)(const uint8_t *start, size_t size_bytes)) {
    struct mapping rest = {0}, part;
    for (struct span text = read_mappings(); next_of_programs(&text, &rest, &part);)
        if (part.readable)
            visit_resident(part.start, part.end, visit);
}

static void back(const uint8_t *start, size_t size_bytes) {
    os_populate(NULL, (void *)start, size_bytes);
}

static void back_memory(void) {
    struct mapping rest = {0}, part;
    for (struct span text = read_mappings(); next_of_programs(&text, &rest, &part);)
        if (part.is_plain && part.end - part.start > BACKED_WHOLE_LIMIT_BYTES)
            visit_resident(part.start, part.end, back);
        else if (part.is_plain)
            back((const uint8_t *)part.start, part.end - part.start);
}

/* The addresses stay mapped, since the kernel holds some. A thread that a program left behind keeps all its memory. */
static void release(void) {
    enum { LINKS_OF_ONE_THREAD = 3 };
    struct mapping rest = {0}, part;
    struct stat tasks;
    if (--alive > 0 || stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink != LINKS_OF_ONE_THREAD)
        return;
    for (struct span text = read_mappings(); next_of_programs(&text, &rest, &part);)
        if (part.is_plain)
            (void)madvise((void *)part.start, part.end - part.start, MADV_DONTNEED);
}

static void name_file(uint64_t address, char *out, size_t capacity) {
    struct mapping mapping;
    for (struct span text = read_mappings(); next_mapping(&text, &mapping);)
        if (address >= mapping.start && address < mapping.end)
            text_format(out, capacity, "%.*s", (int)mapping.file.length, mapping.file.start);
}

const struct linux_kernel *os_linux_kernel(void) {
    static const uint64_t passed_on[] = {AT_SYSINFO_EHDR, AT_HWCAP2, AT_MINSIGSTKSZ, AT_CLKTCK};
    static struct auxiliary auxiliary[COUNT_OF(passed_on) + 1];
    static struct linux_kernel kernel = {NULL,         auxiliary, prepare,       release, back_memory, load_interpreter,
                                         visit_memory, name_file, launch_plainly};
    for (size_t i = 0, count = 0; i < COUNT_OF(passed_on); i++)
        if (getauxval(passed_on[i]))
            auxiliary[count++] = (struct auxiliary){passed_on[i], getauxval(passed_on[i])};
    kernel.environment = (const char *const *)environ;
    return &kernel;
}
