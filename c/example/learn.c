/* Learns a word and prints its neighbours. The same file runs on a host and on a Cortex-M. */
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

int main(void) {
    wug_space space;
    check(wug_space_open(&space, space_start, (size_t)(space_end - space_start)));

    float vector[256], confidence;
    size_t dimensions = wug_space_dimensions(&space);
    check(dimensions <= 256 ? WUG_OK : WUG_NO_MEMORY);

    const wug_options options = {.flags = WUG_INTEGER};
    const char *sentence = "A wug is a small grey bird that nests by rivers.";
    check(wug_learn(&space, &options, "wug", &sentence, 1, memory, sizeof memory, vector, dimensions,
                    &confidence));

    wug_neighbour found[5];
    size_t count = 5;
    check(wug_nearest(&space, 0, vector, dimensions, memory, sizeof memory, found, &count));
    printf("wug (confidence %d%%) is near:\n", (int)(100 * confidence));
    for (size_t i = 0; i < count; i++) {
        size_t length;
        const char *word = wug_space_word(&space, found[i].row, &length);
        printf("%.*s\n", (int)length, word);
    }
    return 0;
}
