#include "kernel/measure/base/code.h"

FRAGMENT explain_helper
    .incbin "explain-helper"
END_FRAGMENT
