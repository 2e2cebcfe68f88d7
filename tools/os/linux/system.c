#include "tools/os/linux/system.h"

#include <glob.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "kernel/measure/base/maths.h"
#include "tools/support/tool.h"

#define CPUS "/sys/devices/system/cpu/"

const char os_name[] = "linux";

/* Linux lets a process use the AMX tiles only once it has asked. Where there are none, the asking just fails. */
void os_begin(char **words) {
    enum { REQUEST_STATE = 0x1023, TILE_DATA = 18 };
    syscall(SYS_arch_prctl, REQUEST_STATE, TILE_DATA);
}

char *system_cpuinfo(const char *key) {
    char *text = read_file("/proc/cpuinfo", 8 * KIB, &(size_t){0}), *found = NULL;
    /* A blank line ends the first CPU. */
    for (char *line, *later = text; !found && (line = strsep(&later, "\n")) && *line;) {
        struct span rest = span_of(line);
        if (span_is(span_trim(span_cut(&rest, ":", NULL)), key))
            found = strndup(span_trim(rest).start, span_trim(rest).length);
    }
    free(text);
    return found;
}

static void set_from_file(struct value *object, const char *key, const char *path) {
    char line[256];
    read_first_line(path, line, sizeof line);
    value_set_text(object, key, line);
}

static void set_from_switch(struct value *object, const char *key, const char *path, char means_on) {
    char line[8];
    read_first_line(path, line, sizeof line);
    if (line[0])
        value_set_text(object, key, line[0] == means_on ? "on" : "off");
}

static void describe_mitigations(struct value *system) {
    static glob_t flaws; /* Its names are the record's keys, so it is never freed. */
    char line[256];
    if (glob(CPUS "vulnerabilities/*", 0, NULL, &flaws) != 0)
        return;
    struct value *mitigations = value_object(system, "mitigations");
    for (size_t i = 0; i < flaws.gl_pathc; i++) {
        read_first_line(flaws.gl_pathv[i], line, sizeof line);
        if (!text_equal(line, "Not affected"))
            value_set_text(mitigations, strrchr(flaws.gl_pathv[i], '/') + 1, line);
    }
}

void os_describe(const struct plan *plan, struct value *run) {
    struct value *system = value_object(run, "system");
    struct utsname names;
    char text[128];
    if (uname(&names) == 0)
        value_set_text(system, "kernel", names.release);
    set_from_file(system, "clock_source", "/sys/devices/system/clocksource/clocksource0/current_clocksource");
    text_format(text, sizeof text, CPUS "cpu%d/cpufreq/scaling_governor", sched_getcpu());
    set_from_file(system, "governor", text);
    set_from_switch(system, "turbo", CPUS "cpufreq/boost", '1');
    set_from_switch(system, "turbo", CPUS "intel_pstate/no_turbo", '0');
    set_from_switch(system, "smt", CPUS "smt/active", '1');
    read_first_line("/proc/loadavg", text, sizeof text);
    value_set_number(system, "load", text[0] ? strtod(text, NULL) : UNKNOWN);
    describe_mitigations(system);
    char *microcode = system_cpuinfo("microcode");
    value_set_text(value_object(run, "cpu"), "microcode", microcode);
    free(microcode);
}

double system_sum_interrupts(FILE *table, int cpu) {
    char *line = NULL, name[24];
    size_t capacity = 0;
    int column = -1;
    double sum = 0;
    text_format(name, sizeof name, "CPU%d", cpu);
    if (getline(&line, &capacity, table) > 0) { /* CPUs that are offline have no column. */
        int index = 0;
        for (char *word = strtok(line, " \n"); word; word = strtok(NULL, " \n"), index++)
            column = text_equal(word, name) ? index : column;
    }
    while (column >= 0 && getline(&line, &capacity, table) > 0) {
        char *at = strchr(line, ':');
        double count = 0;
        /* ERR and MIS are totals for the machine, and MCP counts polls made from the timer. */
        if (!at || list_holds("ERR MIS MCP", span_trim((struct span){line, (size_t)(at - line)})))
            continue;
        at++;
        for (int i = 0; i <= column; i++)
            count = (double)strtoull(at, &at, 10);
        sum += count;
    }
    free(line);
    return column >= 0 ? sum : UNKNOWN;
}

/* The CPU whose interrupts are being counted, and what to add to its total for those counted elsewhere. */
static int counted_cpu = -1;
static double carried_interrupts;

static double count_interrupts(void) {
    int cpu = sched_getcpu();
    counted_cpu = counted_cpu < 0 ? cpu : counted_cpu;
    FILE *table = cpu == counted_cpu ? fopen("/proc/interrupts", "re") : NULL;
    if (!table)
        return UNKNOWN;
    double count = carried_interrupts + system_sum_interrupts(table, cpu);
    (void)fclose(table);
    return count;
}

void os_move_to(const struct cpu_set *one, const struct cpu_set *cpus) {
    double so_far = count_interrupts();
    os_run_on(one, &(struct reason){0});
    os_run_on(cpus, &(struct reason){0});
    counted_cpu = -1;
    carried_interrupts += so_far - count_interrupts();
}

/* Interrupts are those of the CPU that the process first asked on, and unknown once the scheduler has moved it. */
void os_count_events(void *ctx, struct events *out) {
    *out = (struct events){{UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN}};
    out->count[EVENT_INTERRUPTS] = count_interrupts();
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0)
        out->count[EVENT_CONTEXT_SWITCHES] = (double)(usage.ru_nvcsw + usage.ru_nivcsw);
}
