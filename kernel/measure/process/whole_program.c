#include "kernel/measure/process/whole_program.h"

#include "kernel/measure/process/files.h"
#include "kernel/measure/sampling/scheduler.h"

/* The System V ABI, chapters 4 and 5. */
enum { ET_DYN = 3, PT_LOAD = 1, LOADER_ARGUMENTS = 3 };
struct elf_header {
    uint8_t identity[16];
    uint16_t type, machine;
    uint32_t version;
    uint64_t entry, segments_at, sections_at;
    uint32_t flags;
    uint16_t own_bytes, segment_bytes, segment_count;
};
struct elf_segment {
    uint32_t type, rights;
    uint64_t offset, at, physical, file_bytes, memory_bytes, alignment;
};

static bool read_part(struct code file, uint64_t at, void *out, uint64_t length) {
    return at <= file.length && length <= file.length - at && memcpy(out, file.bytes + at, length);
}

static bool read_header(const struct job *job, const char *path, struct suite_item *file, struct elf_header *out) {
    return suite_find(job->env->plan, ITEM_FILE, path, file) && read_part(file->data, 0, out, sizeof *out) &&
           memcmp(out->identity, "\177ELF\2", 5) == 0 && out->type == ET_DYN;
}

static bool read_executable(struct job *job, const char *path, struct executable *out) {
    struct executable_header *header = &out->header;
    struct suite_item file;
    struct elf_header elf;
    struct elf_segment part;
    uint8_t *contents = read_header(job, path, &file, &elf) ? job_take(job, file.data.length, 1) : NULL;
    if (!contents)
        return false;
    *out = (struct executable){{.linking = LINKED_STATIC,
                                .alignment = PAGE_BYTES,
                                (uint32_t)elf.entry,
                                (uint32_t)elf.segments_at,
                                elf.segment_count},
                               .contents = contents};
    for (size_t i = 0, used = 0; i < elf.segment_count; i++) {
        if (!read_part(file.data, elf.segments_at + i * sizeof part, &part, sizeof part))
            return false;
        if (part.type != PT_LOAD)
            continue;
        if (header->segment_count == SEGMENTS_LIMIT || part.at < header->memory_bytes ||
            (part.at | part.memory_bytes) >= EXECUTABLE_MEMORY_LIMIT_BYTES || part.file_bytes > part.memory_bytes ||
            used + part.file_bytes > file.data.length ||
            !read_part(file.data, part.offset, contents + used, part.file_bytes))
            return false;
        header->segments[header->segment_count++] =
            (struct segment){(uint32_t)part.at, (uint32_t)part.file_bytes, (uint32_t)part.memory_bytes, part.rights};
        header->memory_bytes = (uint32_t)(part.at + part.memory_bytes);
        used += part.file_bytes;
    }
    header->memory_bytes = (uint32_t)align_up(header->memory_bytes, PAGE_BYTES); /* The loader counts on zeros there. */
    return true;
}

/* It is stopped at the first call that gets no answer, since its figure would be of no use. */
static bool answer(struct thread *thread, struct system_call *call) {
    struct process *process = (struct process *)thread;
    return (files_answer(process->files, call) || system_call_answer(&process->kernel, thread, call)) &&
           process->kernel.unanswered.count == 0;
}

void whole_program_run(struct job *job, const struct suite_item *program, struct launch *launch) {
    const struct platform *platform = job->env->platform;
    const char *loader = (const char *)program->data.bytes;
    struct suite_item search;
    bool searches = suite_find(job->env->plan, ITEM_VARIABLE, "LD_LIBRARY_PATH", &search);
    const char *arguments[LOADER_ARGUMENTS + LAUNCH_ARGUMENTS_LIMIT] = {
        loader, "--library-path", searches ? (const char *)search.data.bytes : ""};
    memcpy(arguments + LOADER_ARGUMENTS, launch->arguments, sizeof launch->arguments);
    struct executable executable;
    if (!read_header(job, program->name, &(struct suite_item){0}, &(struct elf_header){0}) ||
        !read_executable(job, loader[0] ? loader : program->name, &executable)) {
        job_conclude(job, STATUS_SKIPPED, "the image runs only a program that is linked with -pie or -static-pie");
        return;
    }
    struct process *process = process_make(job, &executable, false, (struct process_layout){0, job->history->passes});
    if (!process)
        return;
    struct stand_in_kernel *kernel = &process->kernel;
    process->files = &(struct files){kernel};
    kernel->launch = launch;
    process->thread.answer = answer;
    process->calling = "the suite";
    process_run_whole(process, loader[0] ? arguments : launch->arguments);
    platform->protect(platform->ctx, kernel->heap.base, kernel->heap.pages * PAGE_BYTES, ACCESS_DATA);
    if (kernel->needs_threads)
        job_conclude(job, STATUS_SKIPPED, "%s", kernel->ending);
    else if (kernel->has_succeeded || kernel->unanswered.count > 0)
        job_conclude(job, STATUS_OK, "%s", "");
    process_unload(process);
}
