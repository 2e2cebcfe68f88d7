/* Gives each timed launch of a suite a layout of its own. This folder is a library that is preloaded into them. */
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/personality.h>

/* A larger segment would take longer to copy than the launch does. */
enum { PAGE_BYTES = 4096, SEGMENT_BYTES_MOST = 16 << 20 };

/* From 1.9.3 the library starts itself again with fixed addresses, unless it is refused as in a container. */
int personality(unsigned long persona) {
    errno = EPERM;
    return -1;
}

/* A write gives the process its own copy of a page. They are written from a random one on. */
static void copy_pages(uintptr_t start, uintptr_t end, int rights) {
    size_t count = (end - start + PAGE_BYTES - 1) / PAGE_BYTES, first = *(const uint16_t *)getauxval(AT_RANDOM);
    if (end - start > SEGMENT_BYTES_MOST || mprotect((void *)start, end - start, rights | PROT_WRITE) != 0)
        return;
    for (size_t i = 0; i < count; i++)
        *(volatile uint8_t *)(start + (first + i) % count * PAGE_BYTES) |= 0;
    mprotect((void *)start, end - start, rights);
}

/* The program's name is empty. Rivals share the system's libraries, and the vDSO. */
static int copy_object(struct dl_phdr_info *object, size_t size, void *ctx) {
    const char *name = object->dlpi_name;
    if (strncmp(name, "/lib", strlen("/lib")) == 0 || strncmp(name, "/usr/lib", strlen("/usr/lib")) == 0 ||
        object->dlpi_addr == getauxval(AT_SYSINFO_EHDR))
        return 0;
    for (const Elf64_Phdr *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
        uintptr_t start = object->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && !(part->p_flags & PF_W))
            copy_pages(start - start % PAGE_BYTES, start + part->p_filesz,
                       PROT_READ | (part->p_flags & PF_X ? PROT_EXEC : 0));
    }
    return 0;
}

/* Every launch of a file gets the same physical pages from the page cache, and caches are indexed by those. That can
 * make one of two identical files several percent slower, for as long as it stays cached. */
__attribute__((constructor)) static void take_fresh_pages(void) {
    dl_iterate_phdr(copy_object, NULL);
}

/* It is the last of the list. A benchmark that starts other programs should not pay for it in those. */
__attribute__((constructor)) static void leave_the_list(void) {
    char *list = getenv("LD_PRELOAD"), *own = list ? strrchr(list, ' ') : NULL;
    if (own)
        *own = '\0';
}
