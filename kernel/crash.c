#include "kernel/crash.h"

#include "kernel/cpu/control.h"
#include "kernel/machine.h"

enum { STACK_WORDS = 512, CALLERS_LIMIT = 12 };

static struct console *output;
static uint64_t firmware_cr3;

void crash_prepare(struct console *console) {
    output = console;
    firmware_cr3 = read_cr3();
}

static void report(const char *message) {
    static bool crashed;
    if (crashed)
        halt_forever();
    crashed = true;
    enable_interrupts(false);
    write_cr3(firmware_cr3);
    console_leave_firmware(output);
    console_error(output, message);
    console_show_end(output, "baretick has crashed. Please report this screen, then reset the machine.");
}

void crash_with(const char *message) {
    report(message);
    halt_forever();
}

static bool is_our_code(uint64_t address) {
    return address >= (uintptr_t)image_text && address < (uintptr_t)image_rodata;
}

/* After the rest is out, because RSP may point anywhere. */
static void add_callers(const uint64_t *stack) {
    char line[200] = "";
    for (size_t i = 0, found = 0; i < STACK_WORDS && found < CALLERS_LIMIT; i++) {
        if (is_our_code(stack[i])) {
            text_append(line, sizeof line, " 0x%lx", stack[i] - (uintptr_t)image_base);
            found++;
        }
    }
    console_say(output, "Image offsets on the stack:%s", line);
}

void crash_on_fault(const struct trap_frame *frame, uint64_t cr2) {
    static const char *const names[TRAP_REGISTERS] = {"rax", "rcx", "rdx", "rbx", "rbp", "rsi", "rdi", "r08",
                                                      "r09", "r10", "r11", "r12", "r13", "r14", "r15"};
    char dump[700];
    fault_name(frame->vector, dump, sizeof dump);
    if (frame->vector == VECTOR_NMI)
        text_format(dump, sizeof dump, "a hang");
    if (is_our_code(frame->rip))
        text_append(dump, sizeof dump, " in baretick itself, at image offset 0x%lx.",
                    frame->rip - (uintptr_t)image_base);
    else
        text_append(dump, sizeof dump, " outside baretick's code, which is at 0x%lx.", (uintptr_t)image_base);
    text_append(dump, sizeof dump, " rip=%016lx rsp=%016lx flg=%016lx err=%016lx cr2=%016lx", frame->rip, frame->rsp,
                frame->rflags, frame->error_code, cr2);
    for (size_t i = 0; i < TRAP_REGISTERS; i++)
        text_append(dump, sizeof dump, " %s=%016lx", names[i], frame->registers[i]);
    report(dump);
    add_callers((const uint64_t *)frame->rsp);
    halt_forever();
}
