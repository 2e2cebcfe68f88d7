/* Runs at build time, as `generate man` or `generate bash`. */
#include "scripts/manual/pages.h"

int main(int argc, char **argv) {
    if (argc != 2 || !list_holds("man bash", span_of(argv[1])))
        die(EXIT_BAD_INPUT, "usage: generate man|bash");
    (text_equal(argv[1], "man") ? write_man_page : write_bash_completion)();
    return fflush(stdout) != 0 || ferror(stdout);
}
