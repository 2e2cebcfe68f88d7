#include "kernel/measure/base/code.h"

FRAGMENT preloaded_library
    .incbin "preload.so"
END_FRAGMENT
