/* A function of varying cost and one that blocks, for the stand-in counter. */
#include <time.h>

static void spin(unsigned long links) {
    for (unsigned long x = 3; links > 0; links--)
        __asm__ volatile("imul %0, %0" : "+r"(x));
}

void varies(void) {
    static unsigned long calls;
    spin(1000 + calls++ % 8 * 140);
}

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* A sleep's own length varies by far more than is to be shown, so it waits out the rest. */
void blocks(void) {
    long until = now() + 300000;
    nanosleep(&(struct timespec){0, 20000}, 0);
    while (now() < until)
        continue;
}
