#include "kernel/measure/once.h"
void measure_once(struct job *job, const struct snippet *snippet, uint32_t instructions) {
}
