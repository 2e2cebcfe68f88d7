/* Compiled straight after the user's C file, so that it reaches static functions and knows their types. Each function
 * gets an entry: its address and that of an empty one. signature.c reads its types from the entry's first member. */

/* Compiled with the user's flags, so that it has the prologue which their own empty function would have. */
__attribute__((section(".glue"), aligned(16), unused)) static void baretick_empty(void) {
}

/* Compiles if and only if the file declares that name. */
#define BARETICK_EXISTS(n, f) typedef __typeof__(f) baretick_own_##n;

#define BARETICK_ENTRY(n, f)                                                                                           \
    typedef __attribute__((sysv_abi)) baretick_own_##n baretick_usual_##n;                                             \
    _Static_assert(__builtin_types_compatible_p(baretick_own_##n, baretick_usual_##n),                                 \
                   "it has to follow the System V calling convention");                                                \
    __attribute__((used)) struct {                                                                                     \
        baretick_own_##n *baretick_type_##n;                                                                           \
        void (*empty)(void);                                                                                           \
    } baretick_function_##n = {&f, baretick_empty};
