/* A function's types, as the compiler has written them down in an object's debugging information. */
#pragma once

#include "kernel/measure/plan/executable.h"

/* The entries of DWARF's .debug_info, as readelf lists them. */
struct debug_info {
    struct entry *entries;
    size_t count;
    bool is_rust;
};

/* It has no entries if the object has none to read, as with -flto. */
struct debug_info debug_info_read(const char *object, bool is_rust);
void debug_info_free(struct debug_info *info);
/* Fills in the types of the function that has its name so far. The glue has named a pointer to it baretick_type_NUMBER.
 * False if there is none such. Dies, naming the parameter, if --args could not call it. */
bool signature_read(const struct debug_info *info, size_t number, struct executable_function *function);
