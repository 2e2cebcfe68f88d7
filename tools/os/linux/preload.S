#include "kernel/measure/base/code.h"

FRAGMENT layout_library
    .incbin "layout.so"
END_FRAGMENT
