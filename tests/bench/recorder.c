/* Linked around the command, it appends the raw samples of every visit to the file that $RECORDING names, for
 * tests/recordings. The README there has the format. */
#include <stdio.h>
#include <stdlib.h>

#include "kernel/measure/sampling/experiment.h"

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker's names, for --wrap. */
bool __real_experiment_visit(struct job *job, const struct experiment *experiment, struct kept_samples *kept,
                             struct visit *out);
struct block __real_block_read(struct block_samples *samples);

static FILE *file;

bool __wrap_experiment_visit(struct job *job, const struct experiment *experiment, struct kept_samples *kept,
                             struct visit *out) {
    const struct design *design = &experiment->design;
    const char *path = getenv("RECORDING");
    if (!path || !(file = fopen(path, "ae")))
        abort();
    (void)fprintf(file, "%s %g %g %g %g %g %d %zu", job->benchmark->name, design->copies, design->third_copies,
                  design->instructions, job_step(job), job->env->learned->idle.halved_width, REFERENCE_COUNT,
                  design->chain_count);
    for (size_t i = 0; i < design->chain_count; i++)
        (void)fprintf(file, " %d", design->multiplies[i]);
    bool visited = __real_experiment_visit(job, experiment, kept, out);
    (void)fputs("\nend\n", file);
    (void)fclose(file);
    file = NULL;
    return visited;
}

static void write_row(const uint64_t *ticks, size_t count) {
    for (size_t i = 0; i < count; i++)
        (void)fprintf(file, " %ju", ticks[i]);
}

struct block __wrap_block_read(struct block_samples *samples) {
    if (file) {
        (void)fprintf(file, "\n%zu", samples->counts[SUBJECT]);
        for (size_t i = 0; i < samples->reference_count; i++)
            write_row(samples->references[i], BLOCK_ROUNDS);
        for (size_t i = 0; i < SERIES_LIMIT; i++)
            write_row(samples->series[i], samples->counts[i]);
    }
    return __real_block_read(samples);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
