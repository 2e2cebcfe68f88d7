/* ACPI, the UART and the interrupt controllers. */
#include "kernel/devices/irq.h"
#include "kernel/devices/uart.h"
#include "tests/unit/sim_board.h"
#include "tests/unit/unit.h"

enum { RSDP = 0, ROOT = 64, FADT = 256, HPET = 768, SPCR = 1024, MADT = 1280, TABLES_END = 1400 };

static void put(size_t at, uint64_t value, size_t size_bytes) {
    memcpy(board.memory + at, &value, size_bytes);
}

static void checksum(size_t at, size_t length, size_t offset) {
    uint8_t sum = board.memory[at + offset] = 0;
    for (size_t i = 0; i < length; i++)
        sum = (uint8_t)(sum + board.memory[at + i]);
    board.memory[at + offset] = (uint8_t)-sum;
}

static void seal(size_t at, const char *signature, size_t length) {
    memmove(board.memory + at, signature, 4);
    put(at + 4, length, 4);
    checksum(at, length, 9);
}

/* An ACPI 1.0 machine, or a later one. The first entry of the root table is null, as OVMF's is with no ACPI. */
static void write_tables(bool modern) {
    size_t width = modern ? 8 : 4;
    sim_board_reset();
    const size_t tables[] = {FADT, HPET, SPCR, MADT};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        put(ROOT + 36 + (i + 1) * width, SIM_MEMORY + tables[i], width);
    seal(ROOT, modern ? "XSDT" : "RSDT", 36 + 5 * width);
    put(RSDP, 0x2052545020445352, 8);
    put(RSDP + 15, modern ? 2 : 0, 1);
    put(RSDP + (modern ? 24 : 16), SIM_MEMORY + ROOT, width);
    checksum(RSDP, 20, 8);
    checksum(RSDP, 36, 32);

    put(FADT + 76, 0xb008, 4);
    put(FADT + 91, 4, 1);
    put(FADT + 208, 1, 1);
    put(FADT + 212, SIM_PM_PORT, 8);
    seal(FADT, "FACP", modern ? 276 : 116);
    put(HPET + 44, SIM_HPET, 8);
    seal(HPET, "HPET", 56);
    put(SPCR + 43, 3, 1);
    put(SPCR + 44, 0xfedc9000, 8);
    seal(SPCR, "SPCR", 80);
    put(MADT + 44, 0x0800, 2);
    put(MADT + 52, 0x0c01, 2);
    put(MADT + 56, SIM_IO_APIC, 4);
    seal(MADT, "APIC", 64);
}

TEST(acpi_finds_each_device_through_either_root_table) {
    struct acpi acpi;
    for (int modern = 0; modern < 2; modern++) {
        write_tables(modern);
        acpi_read(SIM_MEMORY, &acpi);
        assert_int_equal(acpi.pm_timer, modern ? SIM_PM_PORT : 0xb008);
        assert_int_equal(acpi.hpet, SIM_HPET);
        assert_int_equal(acpi.console, 0xfedc9000);
        assert_int_equal(acpi.console_width_bytes, 4);
        assert_int_equal(acpi.io_apic_count, 1);
        assert_string_equal(acpi.bad_checksums, "");
    }
}

TEST(acpi_names_bad_checksums_and_distrusts_impossible_addresses_and_reduced_hardware) {
    struct acpi acpi;
    write_tables(true);
    put(HPET + 44, 0xfed0000000000000, 8);
    seal(HPET, "HPET", 56);
    put(FADT + 112, 1 << 20, 4);
    seal(FADT, "FACP", 276);
    board.memory[SPCR + 20]++;
    acpi_read(SIM_MEMORY, &acpi);
    assert_true(acpi.has_hpet_table && acpi.has_fadt);
    assert_int_equal(acpi.hpet | acpi.pm_timer, 0);
    assert_int_equal(acpi.console, 0xfedc9000);
    assert_string_equal(acpi.bad_checksums, "SPCR");
    acpi_read(0, &acpi);
    assert_false(acpi.has_fadt);
}

TEST(acpi_gives_only_usable_addresses_from_any_tables) {
    uint64_t seed = 2;
    for (int trial = 0; trial < 3000; trial++) {
        write_tables(trial % 2);
        for (int i = 0; i < 20; i++)
            board.memory[ROOT + next_random(&seed) % (TABLES_END - ROOT)] = (uint8_t)next_random(&seed);
        seal(FADT, "FACP", 36 + next_random(&seed) % 250);
        seal(MADT, "APIC", 36 + next_random(&seed) % 80);
        seal(HPET, "HPET", 36 + next_random(&seed) % 30);
        seal(SPCR, trial % 3 ? "SPCR" : "SRAT", 36 + next_random(&seed) % 200);
        struct acpi acpi;
        acpi_read(SIM_MEMORY, &acpi);
        assert_true(acpi.hpet == 0 || hw_physical(acpi.hpet, PAGE_BYTES));
        assert_true(acpi.pm_timer < HW_PORT_LIMIT || hw_physical(acpi.pm_timer, PAGE_BYTES));
    }
}

TEST(the_uart_is_found_on_any_legacy_port_and_sends_crlf) {
    struct uart uart;
    sim_board_reset();
    board.uart = 0x2f8;
    assert_true(uart_find(&uart, &(struct acpi){0}, (struct uart){0}));
    uart_start(&uart, &(struct acpi){0}, 9600);
    uart_write(&uart, "a\nb", 3);
    assert_string_equal(board.sent, "a\r\nb");
    assert_int_equal(board.uart_divisor, 12);
    assert_int_equal(board.uart_registers[3], 3);
    assert_false(uart_find(&uart, &(struct acpi){0},
                           (struct uart){0x3f8})); /* A port that the user names is the only one tried. */
}

TEST(acpis_console_keeps_the_firmwares_divisor) {
    struct uart uart;
    struct acpi acpi = {.console = 0xfedc9000, .console_width_bytes = 4};
    sim_board_reset();
    board.uart = acpi.console;
    board.uart_divisor = 26;
    assert_true(uart_find(&uart, &acpi, (struct uart){0}));
    assert_false(uart_start(&uart, &acpi, 115200));
    uart_write(&uart, "x", 1);
    assert_string_equal(board.sent, "x");
    assert_int_equal(board.uart_divisor, 26);
}

TEST(a_rate_that_acpi_states_is_set_on_a_port_and_scaled_from_in_memory) {
    struct uart uart;
    struct acpi acpi = {.console = 0xfedc9000, .console_width_bytes = 4, .console_baud = 115200};
    sim_board_reset();
    board.uart = acpi.console;
    board.uart_divisor = 26; /* From a clock of 48 MHz. */
    assert_true(uart_find(&uart, &acpi, (struct uart){0}) && uart_start(&uart, &acpi, 9600));
    assert_int_equal(board.uart_divisor, 312);

    acpi = (struct acpi){.console = 0x2f8, .console_width_bytes = 1, .console_baud = 57600};
    board.uart = 0x2f8;
    assert_true(uart_find(&uart, &acpi, (struct uart){0}) && uart_start(&uart, &acpi, 0));
    assert_int_equal(board.uart_divisor, 2);
}

TEST(a_uart_that_the_user_names_in_memory_comes_before_acpis) {
    struct uart uart;
    const struct acpi acpi = {.console = 0x3f8, .console_width_bytes = 1};
    char byte;
    sim_board_reset();
    board.uart = 0xfedc9000;
    board.incoming = "k";
    assert_true(uart_find(&uart, &acpi, (struct uart){0xfedc9000, 4}));
    assert_true(uart_read(&uart, &byte) && byte == 'k');
    assert_false(uart_read(&uart, &byte));
    assert_false(uart_find(&uart, &acpi, (struct uart){0xfff000000000, 4}));
}

TEST(cpus_are_numbered_as_linux_does_each_once_and_only_if_enabled) {
    static const uint8_t entries[] = {
        0, 8,  0, 4, 1, 0, 0, 0,                         /* APIC ID 4 */
        0, 8,  1, 6, 0, 0, 0, 0,                         /* Disabled */
        0, 8,  2, 2, 1, 0, 0, 0,                         /* The boot CPU */
        9, 16, 0, 0, 4, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, /* 4 again, as an x2APIC */
        9, 16, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 3, 0, 0, 0, /* 256 */
        2, 10, 0, 0, 2, 0, 0, 0, 0, 0,                   /* IRQ 0 is on pin 2 */
    };
    struct acpi acpi;
    write_tables(true);
    memcpy(board.memory + MADT + 64, entries, sizeof entries);
    seal(MADT, "APIC", 64 + sizeof entries);
    acpi_read(SIM_MEMORY, &acpi);
    acpi_number_cpus(&acpi, 2);
    assert_int_equal(acpi.cpu_count, 3);
    assert_memory_equal(acpi.apic_ids, ((uint32_t[]){2, 4, 256}), 12);
    assert_true(acpi.timer_io_apic == SIM_IO_APIC && acpi.timer_pin == 2);
    acpi_number_cpus(&acpi, 77);
    assert_int_equal(acpi.cpu_count, 0);
}

TEST(a_missing_uart_costs_nothing_and_a_stuck_one_is_waited_for_once_and_used_again) {
    struct uart uart;
    sim_board_reset();
    board.uart = 0x7000;
    assert_false(uart_find(&uart, &(struct acpi){0}, (struct uart){0}));
    uart_start(&uart, &(struct acpi){0}, 0);
    uart_write(&uart, "lost", 4);
    assert_true(board.accesses < 20);

    sim_board_reset();
    assert_true(uart_find(&uart, &(struct acpi){0}, (struct uart){0}));
    board.uart_stuck = true;
    uart_write(&uart, "a long line of text", 19);
    uart_drain(&uart);
    assert_true(board.seconds < 5);
    assert_int_equal(board.sent_count, 0);
    board.uart_stuck = false;
    uart_write(&uart, "back", 4);
    assert_string_equal(board.sent, "back");
}

TEST(a_backlog_keeps_what_a_stuck_uart_will_not_take_as_far_as_it_fits) {
    char backlog[8];
    sim_board_reset();
    struct uart uart = {board.uart, 1, .backlog = backlog, .backlog_bytes = sizeof backlog};
    for (int stall = 0; stall < 2; stall++) {
        board.uart_stuck = true;
        uart_write(&uart, "kept and dropped", stall ? 16 : 5);
        assert_int_equal(uart.has_dropped, stall);
        board.uart_stuck = false;
        uart_write(&uart, "!", 1);
    }
    assert_string_equal(board.sent, "kept !kept and!");
}

static struct uart spcr_console(uint8_t flow) {
    static struct acpi acpi;
    struct uart uart;
    write_tables(true);
    put(SPCR + 8, 4, 1);
    put(SPCR + 61, flow, 1);
    put(SPCR + 76, 48000000, 4);
    put(SPCR + 80, 1500000, 4);
    seal(SPCR, "SPCR", 88);
    acpi_read(SIM_MEMORY, &acpi);
    board.uart = acpi.console;
    assert_true(uart_find(&uart, &acpi, (struct uart){0}) && uart_start(&uart, &acpi, 0));
    return uart;
}

static void resume_after_a_while(void) {
    board.incoming = board.seconds > 0.01 && board.sent_count == 0 ? "\x11" : NULL;
}

TEST(spcrs_clock_precise_rate_and_flow_control_are_obeyed) {
    struct uart uart = spcr_console(FLOW_RTS_CTS);
    assert_int_equal(board.uart_divisor, 2);
    board.uart_clear_from = 0.01;
    uart_write(&uart, "cts", 3);
    assert_near(board.seconds, 0.01, 0.001);
    assert_string_equal(board.sent, "cts");

    uart = spcr_console(FLOW_XON_XOFF);
    board.incoming = "\x13";
    board.on_no_input = resume_after_a_while;
    uart_write(&uart, "xon", 3);
    assert_near(board.seconds, 0.01, 0.001);
    assert_string_equal(board.sent, "xon");
}

TEST(a_line_that_is_never_clear_to_send_is_waited_for_once) {
    struct uart uart = spcr_console(FLOW_RTS_CTS);
    board.uart_clear_from = 1e9;
    uart_write(&uart, "three wires", 11);
    assert_true(board.seconds < 5);
    assert_string_equal(board.sent, "three wires");
}

TEST(nodes_are_numbered_as_linux_does_those_with_cpus_first) {
    enum { SRAT = 2048 };
    static const uint8_t entries[][40] = {
        {1, 40, 9, 0, 0, 0, [12] = 2, [20] = 1, [28] = 1},   /* Domain 9: 4 GiB from 8 GiB, and no CPU. */
        {0, 40, 5, 4, 0},                                    /* Disabled. */
        {0, 40, 7, 4, 1, [9] = 1},                           /* Domain 263: APIC ID 4. */
        {2, 40, 0, 0, 7, 0, 0, 0, 0, 1, 0, 0, 1},            /* Domain 7: x2APIC ID 256. */
        {1, 40, 7, 1, 0, 0, [19] = 0x80, [28] = 1},          /* Domain 263: the first 2 GiB. */
        {1, 40, 7, 0, 0, 0, [12] = 1, [19] = 0x80, [28] = 0} /* Disabled. */
    };
    struct acpi acpi;
    write_tables(true);
    put(ROOT + 36, SIM_MEMORY + SRAT, 8);
    put(SRAT + 8, 3, 1);
    memcpy(board.memory + SRAT + 48, entries, sizeof entries);
    seal(SRAT, "SRAT", 48 + sizeof entries);
    acpi_read(SIM_MEMORY, &acpi);
    assert_int_equal(acpi_node_of_cpu(&acpi, 4), 0);
    assert_int_equal(acpi_node_of_cpu(&acpi, 256), 1);
    assert_int_equal(acpi_node_of_cpu(&acpi, 0), NO_NODE);
    assert_int_equal(acpi_node_of_memory(&acpi, 0x7fffffff), 0);
    assert_int_equal(acpi_node_of_memory(&acpi, 0x100000000), NO_NODE);
    assert_int_equal(acpi_node_of_memory(&acpi, 0x200000000), 2);
}

TEST(interrupt_controllers_are_masked_and_restored_but_smi_and_nmi_pins_are_left) {
    struct acpi acpi = {.io_apics = {SIM_IO_APIC}, .io_apic_count = 1};
    struct irq_masks masks;
    sim_board_reset();
    board.pic[0] = 0xfa;
    memcpy(board.io_apic_pins, (uint32_t[]){0x30, 0x10031, 0x200, 0x400}, 16);
    struct sim_board before = board;
    irq_mask(&masks, &acpi);
    assert_int_equal(board.pic[0] & board.pic[1], 0xff);
    assert_memory_equal(board.io_apic_pins, ((uint32_t[]){0x10030, 0x10031, 0x200, 0x400}), 16);
    assert_int_equal(board.io_apic_pins[23], 0x10000);
    irq_restore(&masks, &acpi);
    assert_memory_equal(board.io_apic_pins, before.io_apic_pins, sizeof board.io_apic_pins);
    assert_memory_equal(board.pic, before.pic, sizeof board.pic);
}
