#include "boot/keys.h"

#include "kernel/measure/base/maths.h"

#define TIMER_UNITS_A_SECOND 1e7
enum { TYPED_AHEAD_LIMIT = 256 };

static int translate(EFI_INPUT_KEY key) {
    static const int scanned[] = {
        [SCAN_UP] = KEY_UP,     [SCAN_DOWN] = KEY_DOWN, [SCAN_RIGHT] = KEY_RIGHT,     [SCAN_LEFT] = KEY_LEFT,
        [SCAN_HOME] = KEY_HOME, [SCAN_END] = KEY_END,   [SCAN_PAGE_UP] = KEY_PAGE_UP, [SCAN_PAGE_DOWN] = KEY_PAGE_DOWN};
    if (key.UnicodeChar > 0 && key.UnicodeChar < 0x80)
        return key.UnicodeChar == '\n' ? KEY_ENTER : text_lower((char)key.UnicodeChar);
    return key.ScanCode < COUNT_OF(scanned) && scanned[key.ScanCode] ? scanned[key.ScanCode] : KEY_OTHER;
}

int keys_read(void *ctx, double seconds) {
    const EFI_SYSTEM_TABLE *system = ((const struct firmware *)ctx)->system;
    const EFI_BOOT_SERVICES *services = system->BootServices;
    SIMPLE_INPUT_INTERFACE *input = system->ConIn;
    EFI_EVENT events[2] = {NULL, input ? input->WaitForKey : NULL};
    EFI_INPUT_KEY key;
    UINTN index;
    int result = KEY_NONE;
    if (EFI_ERROR(services->CreateEvent(EVT_TIMER, 0, NULL, NULL, &events[0])))
        return KEY_NONE;
    if (known(seconds))
        services->SetTimer(events[0], TimerRelative, (UINT64)(seconds * TIMER_UNITS_A_SECOND));
    while (result == KEY_NONE && !EFI_ERROR(services->WaitForEvent(events[1] ? 2 : 1, events, &index)) && index == 1)
        if (input && !EFI_ERROR(input->ReadKeyStroke(input, &key)))
            result = translate(key);
    services->CloseEvent(events[0]);
    return result;
}

void keys_forget(const struct firmware *firmware) {
    SIMPLE_INPUT_INTERFACE *input = firmware->system->ConIn;
    EFI_INPUT_KEY key;
    for (int i = 0; input && i < TYPED_AHEAD_LIMIT && !EFI_ERROR(input->ReadKeyStroke(input, &key)); i++) {
    }
}
