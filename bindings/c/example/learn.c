/* Learns a word and prints what it may mean. The same file runs on a host and on a Cortex-M. */
#include <stdio.h>
#include <stdlib.h>

#include "wug.h"

/* space.S puts the .wug file here. */
extern const uint8_t space_start[], space_end[];

static uint8_t memory[24 * 1024];

static void check(wug_status status) {
    if (status != WUG_OK) {
        fprintf(stderr, "error: %s\n", wug_status_message(status));
        exit(1);
    }
}

static void print_word(const wug_space *space, const char *before, uint32_t row) {
    size_t length;
    const char *word = wug_space_word(space, row, &length);
    printf("%s%.*s", before, (int)length, word);
}

int main(void) {
    wug_space space;
    check(wug_space_open(&space, space_start, (size_t)(space_end - space_start)));

    float vector[256], confidence;
    size_t dimensions = wug_space_dimensions(&space);
    check(dimensions <= 256 ? WUG_OK : WUG_NO_MEMORY);

    const wug_options options = {.flags = WUG_INTEGER};
    const char *sentence = "A wug is a small grey bird that nests by rivers.";
    wug_guess guesses[5];
    size_t count = 5;
    check(wug_learn_guesses(&space, &options, "wug", &sentence, 1, memory, sizeof memory, vector,
                            dimensions, &confidence, guesses, &count));
    printf("wug may mean:");
    for (size_t i = 0; i < count; i++) {
        print_word(&space, i == 0 ? " " : ", ", guesses[i].row);
        printf(" %d%%", (int)(100 * guesses[i].probability + 0.5f));
    }

    wug_neighbour found[5];
    count = 5;
    check(wug_nearest(&space, 0, vector, dimensions, memory, sizeof memory, found, &count));
    printf("\nwug (confidence %d%%) is near:", (int)(100 * confidence));
    for (size_t i = 0; i < count; i++) print_word(&space, "\n", found[i].row);
    printf("\n");
    return 0;
}
