/* Threads of the worker, each held to one CPU. */
#include <pthread.h>

#include "tools/os/os.h"

static void *run_task(void *argument) {
    const struct cpu_task *task = argument;
    task->work(task->argument);
    return NULL;
}

struct os_thread *os_thread_start(const struct cpu_task *task, struct reason *why) {
    pthread_attr_t attributes;
    pthread_t thread;
    cpu_set_t mask = {0};
    CPU_SET(task->cpu, &mask);
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof mask, &mask);
    int error = pthread_create(&thread, &attributes, run_task, (void *)task);
    pthread_attr_destroy(&attributes);
    if (error)
        fail(why, "cannot start a thread on CPU %zu: %s", task->cpu, strerror(error));
    return error ? NULL : (struct os_thread *)thread;
}

void os_thread_join(struct os_thread *thread) {
    pthread_join((pthread_t)thread, NULL);
}
