#include "tools/suite/listing.h"

#include <errno.h>
#include <stdlib.h>

#include "tools/os/linux/launch.h"
#include "tools/support/tool.h"

#define NO_MATCH "Failed to match any benchmarks"
#define NO_NAME "baretick asks for none"

/* `name` is NULL for all. Valid until the next call. */
static struct launch ask(const struct suite_listing *listing, const char *name, unsigned streams, double seconds) {
    static char report[LAUNCH_REPORT_BYTES], filter[64 * KIB];
    const char *time = listing->traits & PROGRAM_WANTS_UNIT ? "--benchmark_min_time=1s" : "--benchmark_min_time=1";
    struct launch launch = {
        {listing->path, "--benchmark_list_tests=true", time, name ? filter : "--benchmark_filter=."}, report};
    suite_filter(text_or(name, ""), filter, sizeof filter);
    launch_with(&launch, streams, seconds, NULL);
    return launch;
}

/* With no benchmark to list, the library complains just where the names would stand. Returns what the program had
 * printed of a line by then. */
static char *recognise(struct suite_listing *listing, const char *path, double seconds) {
    struct launch launch = ask(listing, NO_NAME, STREAM_OUTPUT | STREAM_ERRORS, seconds);
    if (strstr(launch.report, "expected to be a double")) {
        listing->traits = 0;
        launch = ask(listing, NO_NAME, STREAM_OUTPUT | STREAM_ERRORS, seconds);
    }
    char *complaint = strstr(launch.report, NO_MATCH);
    if (!complaint)
        die(EXIT_BAD_INPUT, "%s does not answer --benchmark_list_tests as a Google Benchmark suite does%s%s", path,
            launch.why.text[0] ? ": " : "", launch.why.text);
    *complaint = '\0';
    const char *line_end = strrchr(launch.report, '\n');
    return allocate_text("%s", line_end ? line_end + 1 : launch.report);
}

struct suite_listing suite_list(const char *path, double seconds) {
    struct suite_listing listing = {realpath(path, NULL), PROGRAM_WANTS_UNIT};
    if (!listing.path)
        die(EXIT_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    char *begun = recognise(&listing, path, seconds);
    bool prints_too = ask(&listing, NO_NAME, STREAM_OUTPUT, seconds).report_bytes > 0;
    struct launch launch = ask(&listing, NULL, STREAM_OUTPUT, seconds);
    if (launch.why.text[0])
        die(EXIT_BAD_INPUT, "%s could not list its benchmarks: %s", path, launch.why.text);
    char *rest = listing.text = strdup(launch.report);
    for (char *name; (name = strsep(&rest, "\n")) != NULL;) {
        name += prints_too && strncmp(name, begun, strlen(begun)) == 0 ? strlen(begun) : 0;
        if (!name[0] || (prints_too && strstr(ask(&listing, name, STREAM_ERRORS, seconds).report, NO_MATCH)))
            continue;
        if (listing.count == SUITE_BENCHMARKS_LIMIT)
            die(EXIT_BAD_INPUT, "%s has more than %d benchmarks", path, SUITE_BENCHMARKS_LIMIT);
        listing.names = grow(listing.names, listing.count, sizeof *listing.names);
        listing.names[listing.count++] = name;
    }
    if (listing.count == 0)
        die(EXIT_BAD_INPUT, "%s has no benchmarks", path);
    free(begun);
    return listing;
}
