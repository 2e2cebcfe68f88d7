/* Threads of the worker, each held to one CPU. */
#include "tools/os/windows/win32.h"

static DWORD WINAPI run_task(void *argument) {
    const struct cpu_task *task = argument;
    task->work(task->argument);
    return 0;
}

struct os_thread *os_thread_start(const struct cpu_task *task, struct reason *why) {
    GROUP_AFFINITY affinity = {0};
    size_t number = task->cpu;
    while (affinity.Group + 1 < GetActiveProcessorGroupCount() && number >= GetActiveProcessorCount(affinity.Group))
        number -= GetActiveProcessorCount(affinity.Group++);
    affinity.Mask = (KAFFINITY)1 << number;
    HANDLE thread = CreateThread(NULL, 0, run_task, (void *)task, CREATE_SUSPENDED, NULL);
    if (thread && SetThreadGroupAffinity(thread, &affinity, NULL)) {
        ResumeThread(thread);
        return thread;
    }
    fail(why, "cannot start a thread on CPU %zu: %s", task->cpu, windows_error());
    if (thread) {
        TerminateThread(thread, 0);
        CloseHandle(thread);
    }
    return NULL;
}

void os_thread_join(struct os_thread *thread) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}
