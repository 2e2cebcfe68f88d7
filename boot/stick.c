#include "boot/stick.h"

#include "boot/volume.h"
#include "kernel/measure/base/maths.h"
#include "kernel/measure/record/wire.h"

#define NAME_START "run-"
#define CREATE (EFI_FILE_MODE_READ | EFI_FILE_MODE_WRITE | EFI_FILE_MODE_CREATE)
/* Ours, among the statuses that the specification leaves to vendors. */
#define FILE_IN_THE_WAY EFIERR_OEM(1)
/* A FAT directory holds no more entries. */
enum { ENTRIES_LIMIT = 65536, NUMBER_DIGITS_LIMIT = 9 };

/* 0 for a name that is not one of ours. */
static uint32_t number_of(const CHAR16 *name) {
    uint32_t number = 0;
    for (const char *c = NAME_START; *c; c++, name++)
        if (*name > '~' || text_lower((char)*name) != *c)
            return 0;
    for (size_t i = 0; name[i] >= '0' && name[i] <= '9'; i++) {
        if (i == NUMBER_DIGITS_LIMIT)
            return 0;
        number = 10 * number + (uint32_t)(name[i] - '0');
    }
    return number;
}

static EFI_STATUS find_highest(EFI_FILE_HANDLE folder, uint32_t *highest) {
    _Alignas(EFI_FILE_INFO) uint8_t entry[sizeof(EFI_FILE_INFO) + KIB];
    *highest = 0;
    for (size_t i = 0; i < ENTRIES_LIMIT; i++) {
        UINTN size = sizeof entry;
        EFI_STATUS status = folder->Read(folder, &size, entry);
        if (EFI_ERROR(status) || size == 0)
            return status;
        uint32_t number = number_of((const CHAR16 *)(entry + offsetof(EFI_FILE_INFO, FileName)));
        *highest = number > *highest ? number : *highest;
    }
    return EFI_VOLUME_CORRUPTED;
}

static EFI_STATUS create(const struct stick *stick, EFI_FILE_HANDLE folder, const char *extension,
                         EFI_FILE_HANDLE *out) {
    CHAR16 wide[VOLUME_PATH_BYTES] = {0};
    EFI_FILE_HANDLE file;
    volume_append(wide, stick->name);
    volume_append(wide, extension);
    if (!EFI_ERROR(folder->Open(folder, &file, wide, EFI_FILE_MODE_READ, 0))) { /* Never over an older run. */
        file->Close(file);
        return EFI_ACCESS_DENIED;
    }
    EFI_STATUS status = folder->Open(folder, &file, wide, CREATE, 0);
    *out = EFI_ERROR(status) ? NULL : file;
    return status;
}

static EFI_STATUS open_folder(const struct stick *stick, EFI_FILE_HANDLE *folder) {
    EFI_FILE_HANDLE root;
    EFI_STATUS status = volume_open(stick->firmware, &root);
    if (EFI_ERROR(status))
        return status;
    bool is_folder;
    status = volume_open_entry(root, u"results", CREATE, EFI_FILE_DIRECTORY, folder, &is_folder);
    root->Close(root);
    if (EFI_ERROR(status) || is_folder)
        return status;
    (*folder)->Close(*folder);
    return FILE_IN_THE_WAY;
}

static EFI_STATUS open_files(struct stick *stick) {
    EFI_FILE_HANDLE folder;
    uint32_t highest;
    stick->empty = true;
    EFI_STATUS status = open_folder(stick, &folder);
    if (EFI_ERROR(status))
        return status;
    status = find_highest(folder, &highest);
    text_format(stick->name, sizeof stick->name, NAME_START "%04u", highest + 1);
    if (!EFI_ERROR(status))
        status = create(stick, folder, ".jsonl", &stick->records);
    if (!EFI_ERROR(status))
        status = create(stick, folder, ".txt", &stick->text);
    folder->Close(folder);
    return status;
}

static void close_file(const struct stick *stick, EFI_FILE_HANDLE *file) {
    if (*file && stick->empty)
        (*file)->Delete(*file);
    else if (*file)
        (*file)->Close(*file);
    *file = NULL;
}

static EFI_STATUS append(EFI_FILE_HANDLE file, const char *bytes, size_t length) {
    UINTN written = length;
    EFI_STATUS status = length ? file->Write(file, &written, (void *)bytes) : EFI_SUCCESS;
    return EFI_ERROR(status) ? status : written < length ? EFI_VOLUME_FULL : file->Flush(file);
}

static void add_to_line(void *ctx, const char *bytes, size_t length) {
    struct stick *stick = ctx;
    length = smaller_size(length, STICK_LINE_BYTES - stick->line_length);
    memcpy(stick->line + stick->line_length, bytes, length);
    stick->line_length += length;
}

static bool explain(const struct stick *stick, EFI_STATUS status, struct reason *why) {
    if (status == FILE_IN_THE_WAY)
        fail(why, "a file named results is where the folder should be; rename it");
    else
        volume_explain(status, why);
    if (!stick->empty)
        text_append(why->text, sizeof why->text, "; results/%s.jsonl holds what came before", stick->name);
    return false;
}

bool stick_prepare(struct stick *stick, struct reason *why) {
    EFI_FILE_HANDLE folder;
    stick->empty = true;
    EFI_STATUS status = open_folder(stick, &folder);
    if (EFI_ERROR(status))
        return explain(stick, status, why);
    folder->Close(folder);
    return true;
}

bool stick_save(void *ctx, const struct value *record, struct span text, struct reason *why) {
    struct stick *stick = ctx;
    stick->line_length = 0;
    wire_write_plain(&(struct sink){add_to_line, stick}, record);
    EFI_STATUS status = stick->records ? EFI_SUCCESS : open_files(stick);
    if (!EFI_ERROR(status))
        status = append(stick->records, stick->line, stick->line_length);
    if (!EFI_ERROR(status)) {
        stick->empty = false;
        status = append(stick->text, text.start, text.length);
    }
    if (EFI_ERROR(status) || record_is_last(record)) {
        close_file(stick, &stick->records);
        close_file(stick, &stick->text);
    }
    return !EFI_ERROR(status) || explain(stick, status, why);
}
