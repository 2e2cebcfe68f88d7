#include "kernel/measure/process/files.h"

#include "kernel/measure/process/linux_numbers.h"

/* A file's place in the plan stands for its inode, by which the loader tells libraries apart. */
static int64_t give_status(uint64_t address, struct code bytes, bool is_folder) {
    const uint64_t status[18] = {
        1, (uintptr_t)bytes.bytes, 1, is_folder ? FOLDER_MODE : FILE_MODE, [6] = bytes.length, PAGE_BYTES};
    memcpy((void *)address, status, sizeof status);
    return 0;
}

/* As it starts, a program looks for much that it does without, by what CPU it finds. Later, a path that was not seen
 * under Linux might be one that matters. */
static int64_t look_up(struct files *files, const char *path, struct suite_item *out) {
    const struct plan *plan = files->kernel->job->env->plan;
    if (suite_find(plan, ITEM_FILE, path, out) || suite_find(plan, ITEM_FOLDER, path, out))
        return 0;
    bool is_device = span_is(span_head(span_of(path), 5), "/dev/");
    return (!files->is_timing && !is_device) || suite_find(plan, ITEM_ABSENT, path, out) ? NO_SUCH_FILE : UNANSWERED;
}

static int64_t open_file(struct files *files, const char *path, uint64_t flags) {
    struct suite_item item;
    if (text_equal(path, LAUNCH_REPORT_PATH))
        return REPORT_DESCRIPTOR;
    int64_t error = flags & O_ACCMODE ? UNANSWERED : look_up(files, path, &item);
    for (int i = 0; error == 0 && item.head.kind == ITEM_FILE && i < OPEN_FILES_LIMIT; i++) {
        if (!files->open[i].bytes.bytes) {
            files->open[i] = (struct open_file){item.data};
            return REPORT_DESCRIPTOR + 1 + i;
        }
    }
    return error != 0 ? error : UNANSWERED;
}

/* `address` is 0 for `access`. */
static int64_t find_status(struct files *files, const char *path, uint64_t address) {
    struct suite_item item;
    int64_t error = look_up(files, path, &item);
    return error != 0 || !address ? error : give_status(address, item.data, item.head.kind == ITEM_FOLDER);
}

static int64_t copy_from(const struct open_file *file, uint64_t at, uint64_t address, uint64_t length) {
    at = smaller_size(at, file->bytes.length);
    length = smaller_size(length, file->bytes.length - at);
    memcpy((void *)address, file->bytes.bytes + at, length);
    return (int64_t)length;
}

/* A copy, of `file` or of zeros. Its place may have held code. */
static int64_t map(struct files *files, const struct open_file *file, const uint64_t *argument) {
    const struct platform *platform = files->kernel->job->env->platform;
    struct heap *heap = &files->kernel->heap;
    uint64_t length = align_up(argument[1], PAGE_BYTES);
    uint64_t address = argument[3] & MAP_FIXED ? argument[0] : heap_map(heap, length);
    if (!heap_holds(heap, address, length))
        return NO_MEMORY;
    platform->protect(platform->ctx, (void *)address, length, ACCESS_DATA);
    uint64_t copied = file ? (uint64_t)copy_from(file, argument[5], address, length) : 0;
    memset((void *)(address + copied), 0, length - copied);
    if (argument[2] & PROT_EXEC)
        platform->protect(platform->ctx, (void *)address, length, ACCESS_CODE);
    return (int64_t)address;
}

static int64_t answer_open_file(struct open_file *file, uint64_t number, const uint64_t *argument) {
    const uint64_t origins[] = {0, file->at, file->bytes.length};
    switch (number) {
    case SYS_READ:
        file->at += (uint64_t)copy_from(file, file->at, argument[1], argument[2]);
        return (int64_t)(file->at - origins[1]);
    case SYS_PREAD:
        return copy_from(file, argument[3], argument[1], argument[2]);
    case SYS_LSEEK:
        return argument[2] < COUNT_OF(origins) ? (int64_t)(file->at = origins[argument[2]] + argument[1]) : INVALID;
    case SYS_FSTAT:
    case SYS_FSTATAT:
        return give_status(argument[number == SYS_FSTAT ? 1 : 2], file->bytes, false);
    case SYS_IOCTL:
        return INVALID;
    case SYS_CLOSE:
        *file = (struct open_file){0};
        return 0;
    default:
        return UNANSWERED;
    }
}

static int64_t answer(struct files *files, uint64_t number, const uint64_t *argument) {
    const struct platform *platform = files->kernel->job->env->platform;
    uint32_t descriptor = (uint32_t)argument[number == SYS_MMAP ? 4 : 0], index = descriptor - REPORT_DESCRIPTOR - 1;
    struct open_file *file = index < OPEN_FILES_LIMIT && files->open[index].bytes.bytes ? &files->open[index] : NULL;
    bool is_at = number == SYS_OPENAT || number == SYS_FSTATAT;
    const char *path = (const char *)argument[is_at];
    files->is_timing |= number == SYS_CLOCK_GETTIME && (descriptor == CLOCK_PROCESS || descriptor == CLOCK_THREAD);
    if (number == SYS_MUNMAP && heap_holds(&files->kernel->heap, argument[0], argument[1]))
        platform->protect(platform->ctx, (void *)argument[0], argument[1], ACCESS_DATA);
    if (number == SYS_MMAP)
        return file || (argument[3] & MAP_FIXED && argument[3] & MAP_ANONYMOUS) ? map(files, file, argument)
                                                                                : UNANSWERED;
    if (is_at && (int32_t)descriptor != AT_FDCWD)
        return file ? answer_open_file(file, number, argument) : UNANSWERED;
    if (number == SYS_OPEN || number == SYS_OPENAT)
        return open_file(files, path, argument[is_at + 1]);
    if (number == SYS_STAT || number == SYS_FSTATAT || number == SYS_ACCESS)
        return find_status(files, path, number == SYS_ACCESS ? 0 : argument[is_at + 1]);
    if (number == SYS_CLOSE && descriptor == REPORT_DESCRIPTOR)
        return 0;
    return file ? answer_open_file(file, number, argument) : UNANSWERED;
}

bool files_answer(struct files *files, struct system_call *call) {
    call->result = answer(files, call->number, call->arguments);
    return call->result != UNANSWERED;
}
