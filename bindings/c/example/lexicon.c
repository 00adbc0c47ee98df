/* Is taught a word, loses power, and acts on it. An array stands in for the flash. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "wug.h"

extern const uint8_t space_start[], space_end[];

enum { PAGES = 4, PAGE_BYTES = 4096, CAPACITY = 12, REQUEST_WORDS = 32 };

static uint8_t cells[PAGES * PAGE_BYTES];
static uint8_t memory[16 * 1024]; /* At least wug_lexicon_memory(&space, CAPACITY, REQUEST_WORDS). */

static int32_t read_flash(void *context, uint32_t address, uint8_t *bytes, size_t length) {
    memcpy(bytes, (uint8_t *)context + address, length);
    return 0;
}

static int32_t write_flash(void *context, uint32_t address, const uint8_t *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) ((uint8_t *)context)[address + i] &= bytes[i];
    return 0;
}

static int32_t erase_flash(void *context, uint32_t address) {
    memset((uint8_t *)context + address, 0xFF, PAGE_BYTES);
    return 0;
}

static void check(wug_status status) {
    if (status != WUG_OK) {
        fprintf(stderr, "error: %s\n", wug_status_message(status));
        exit(1);
    }
}

static wug_lexicon *power_up(void) {
    const wug_flash flash = {.context = cells, .read = read_flash, .write = write_flash,
                             .erase = erase_flash, .pages = PAGES, .page_bytes = PAGE_BYTES,
                             .write_bytes = 4};
    wug_space space;
    wug_lexicon *lexicon;
    check(wug_space_open(&space, space_start, (size_t)(space_end - space_start)));
    check(wug_lexicon_open(&lexicon, &space, &flash, CAPACITY, REQUEST_WORDS, memory, sizeof memory));
    return lexicon;
}

int main(void) {
    wug_lexicon *lexicon = power_up();
    check(wug_label_add(lexicon, WUG_MATCH, "on", "switch the [lamp](device) on"));
    check(wug_label_add(lexicon, WUG_MATCH, "off", "switch the [lamp](device) off"));
    check(wug_label_add(lexicon, WUG_THINGS, "device:heat", "stove"));

    const char *request = "switch the gloop off";
    wug_learned heard;
    size_t count = 1;
    check(wug_lexicon_listen(lexicon, NULL, request, &heard, &count));
    if (count > 0) printf("new word: %s\n", heard.word);
    check(wug_lexicon_teach(lexicon, "gloop", "stove", NULL));

    lexicon = power_up();
    static wug_commands found;
    check(wug_match_commands(lexicon, request, WUG_USUAL_THRESHOLD, &found));
    if (found.count == 1 && found.slot_count == 1) printf("%s: %s\n", found.slots[0].value, found.labels[0]);
    return 0;
}
