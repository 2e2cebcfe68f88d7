#include "tools/os/linux/buffers.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "kernel/measure/sampling/driver.h"
#include "tools/support/tool.h"

/* Page tables, and whatever else runs, need some of the room too. */
#define USABLE_SHARE 0.9
#define TABLE_BYTES (64 * KIB)
#define MAP_2_MIB_PAGES (MAP_HUGETLB | 21 << MAP_HUGE_SHIFT)

/* The number after `key` at the start of a line. UNKNOWN for none, as for a cgroup's "max". */
static double read_number(const char *folder, const char *name, const char *key) {
    char *path = allocate_text("%s/%s", folder, name), *text = read_file(path, TABLE_BYTES, &(size_t){0}), *end;
    size_t length = strlen(key);
    double number = UNKNOWN;
    for (char *line, *rest = text; !known(number) && (line = strsep(&rest, "\n"));) {
        if (strncmp(line, key, length) != 0)
            continue;
        double found = strtod(line + length, &end);
        number = end > line + length ? found : UNKNOWN;
    }
    free(text);
    free(path);
    return number;
}

static const struct hierarchy {
    const char *controller, *mount, *limits[2], *usage, *reclaimable;
} hierarchies[] = {
    {"", "/sys/fs/cgroup", {"memory.max", "memory.high"}, "memory.current", "inactive_file "},
    {"memory", "/sys/fs/cgroup/memory", {"memory.limit_in_bytes"}, "memory.usage_in_bytes", "total_inactive_file "},
};

/* Every ancestor's limit binds too. In a container only the top of the path exists, and it is the container's own. */
static double cgroup_room(const char *root, const struct hierarchy *hierarchy, const char *path) {
    char *folder = allocate_text("%s%s%s/", root, hierarchy->mount, path);
    const char *top = folder + strlen(root) + strlen(hierarchy->mount);
    double room = UNKNOWN;
    for (char *slash; (slash = strrchr(top, '/')) != NULL;) {
        *slash = '\0';
        double used = larger(read_number(folder, hierarchy->usage, ""), 0) -
                      larger(read_number(folder, "memory.stat", hierarchy->reclaimable), 0);
        for (size_t i = 0; i < COUNT_OF(hierarchy->limits) && hierarchy->limits[i]; i++)
            room = smaller(room, read_number(folder, hierarchy->limits[i], "") - used);
    }
    free(folder);
    return room;
}

struct room buffers_room(const char *root) {
    struct room room = {(double)KIB * read_number(root, "proc/meminfo", "MemAvailable:"), "available"};
    char *path = allocate_text("%s/proc/self/cgroup", root), *text = read_file(path, TABLE_BYTES, &(size_t){0});
    for (char *line, *rest = text; (line = strsep(&rest, "\n")) && strsep(&line, ":") && line;) {
        const char *controllers = strsep(&line, ":");
        for (const struct hierarchy *it = hierarchies; it < hierarchies + COUNT_OF(hierarchies); it++) {
            bool applies = it->controller[0] ? list_holds(controllers, span_of(it->controller)) : !controllers[0];
            double bytes = applies ? cgroup_room(root, it, text_or(line, "")) : UNKNOWN;
            if (known(bytes) && !(room.bytes <= bytes))
                room = (struct room){larger(bytes, 0), "left in this process's cgroup"};
        }
    }
    free(text);
    free(path);
    return room;
}

size_t buffers_huge_bytes(FILE *smaps, uintptr_t address) {
    static const char key[] = "AnonHugePages:";
    char *line = NULL, *end;
    size_t capacity = 0, bytes = 0;
    bool inside = false;
    while (getline(&line, &capacity, smaps) > 0) {
        uintptr_t from = strtoul(line, &end, 16);
        if (*end == '-')
            inside = from <= address && address < strtoul(end + 1, NULL, 16);
        else if (inside && strncmp(line, key, strlen(key)) == 0)
            bytes = strtoul(line + strlen(key), NULL, 10) * KIB;
    }
    free(line);
    return bytes;
}

/* Between pages with no access, so that the kernel cannot merge it with a neighbour and count the two as one. */
static uint8_t *map_apart(size_t size_bytes) {
    uint8_t *around = mmap(NULL, size_bytes + 2 * HUGE_PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (around == MAP_FAILED)
        return NULL;
    uint8_t *start = (uint8_t *)align_up((uintptr_t)around + 1, HUGE_PAGE_BYTES);
    if (mprotect(start, size_bytes, PROT_READ | PROT_WRITE) == 0)
        return start;
    int cause = errno;
    munmap(around, size_bytes + 2 * HUGE_PAGE_BYTES);
    errno = cause;
    return NULL;
}

/* The advice is only advice, so look at what came of it. That is decided at the first touch. */
static bool becomes_huge(uint8_t *start, size_t size_bytes) {
    if (madvise(start, size_bytes, MADV_HUGEPAGE) != 0)
        return false;
    for (size_t at = 0; at < size_bytes; at += HUGE_PAGE_BYTES)
        ((volatile uint8_t *)start)[at] = 0;
    FILE *smaps = fopen("/proc/self/smaps", "re");
    bool huge = smaps && buffers_huge_bytes(smaps, (uintptr_t)start) >= size_bytes;
    if (smaps)
        (void)fclose(smaps);
    return huge;
}

/* The memory goes when the worker does. */
void *os_take_buffer(void *ctx, size_t size_bytes, size_t *page_bytes, struct reason *why) {
    size_bytes = align_up(size_bytes, HUGE_PAGE_BYTES);
    struct room room = buffers_room("");
    if ((double)size_bytes > USABLE_SHARE * room.bytes) {
        fail(why, "needs %zu MiB of memory, and %.0f MiB are %s, of which a tenth has to stay free", size_bytes / MIB,
             room.bytes / MIB, room.bound);
        return NULL;
    }
    uint8_t *start = map_apart(size_bytes);
    if (!start) {
        fail(why, "needs %zu MiB of memory, which cannot be mapped: %s", size_bytes / MIB, strerror(errno));
        return NULL;
    }
    if (*page_bytes == PAGE_BYTES) {
        madvise(start, size_bytes, MADV_NOHUGEPAGE);
    } else if (!becomes_huge(start, size_bytes)) {
        /* An administrator may have set huge pages aside. */
        void *reserved =
            mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_2_MIB_PAGES, -1, 0);
        if (reserved != MAP_FAILED) {
            munmap(start, size_bytes);
            return reserved;
        }
        *page_bytes = PAGE_BYTES;
    }
    return start;
}
