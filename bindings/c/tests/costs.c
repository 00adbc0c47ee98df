/* Prints the instructions and the stack that each call takes on QEMU's Cortex-M4F, and the memory. */
#include <stdio.h>

#define main example
#include "../example/lexicon.c"
#undef main

/* Timer 0 counts down at 25 MHz, and under `-icount shift=0` an instruction takes a nanosecond. */
#define TIMER ((volatile uint32_t *)0x40000000)
enum { INSTRUCTIONS_A_TICK = 40, PAINTED_WORDS = 2560, PAINT = 0x5AFEC0DE };

static volatile uint32_t *stack_pointer;

#define MEASURE(name, call)                                                                        \
    do {                                                                                           \
        __asm volatile("mov %0, sp" : "=r"(stack_pointer));                                        \
        for (int i = 1; i <= PAINTED_WORDS; i++) stack_pointer[-i] = PAINT;                        \
        uint32_t start = TIMER[1];                                                                 \
        wug_status status = call;                                                                  \
        unsigned long spent = (start - TIMER[1]) * INSTRUCTIONS_A_TICK;                            \
        int depth = PAINTED_WORDS;                                                                 \
        while (stack_pointer[-depth] == PAINT) depth--;                                            \
        check(depth < 2048 ? status : WUG_NO_MEMORY);                                              \
        printf("%-28s %9lu instructions %5d bytes of stack\n", name, spent, 4 * depth);            \
    } while (0)

int main(void) {
    TIMER[2] = UINT32_MAX;
    TIMER[0] = 1;
    static const char *sentence = "Please put the zorp back on the shelf in the front room";
    static const wug_options plain = {.flags = WUG_INTEGER | WUG_NO_SPELLING};
    static const wug_options spelled = {.flags = WUG_INTEGER};
    static wug_space space;
    static float vector[128];
    static wug_neighbour found[10];
    static wug_token tokens[12];
    static wug_learned learned;
    static wug_choice choice;
    size_t count = 10, token_count = 12;

    MEASURE("wug_space_open", wug_space_open(&space, space_start, (size_t)(space_end - space_start)));
    size_t dimensions = wug_space_dimensions(&space);
    MEASURE("wug_space_verify", wug_space_verify(&space));
    MEASURE("wug_tokenise", wug_tokenise(&space, sentence, tokens, &token_count));
    MEASURE("wug_learn, no spelling",
            wug_learn_guesses(&space, &plain, "zorp", &sentence, 1, memory, sizeof memory, vector, dimensions, NULL, NULL, NULL));
    MEASURE("wug_learn",
            wug_learn_guesses(&space, &spelled, "zorp", &sentence, 1, memory, sizeof memory, vector, dimensions, NULL, NULL, NULL));
    MEASURE("wug_nearest",
            wug_nearest(&space, WUG_INTEGER, vector, dimensions, memory, sizeof memory, found, &count));

    wug_lexicon *lexicon = power_up();
    MEASURE("wug_lexicon_listen", wug_lexicon_listen(lexicon, NULL, sentence, NULL, NULL));
    check(wug_label_add(lexicon, WUG_PICK, "light", "lamp"));
    MEASURE("wug_pick", wug_pick(lexicon, 0, "zorp", NULL, 0, WUG_USUAL_THRESHOLD, &choice));
    MEASURE("wug_lexicon_teach", wug_lexicon_teach(lexicon, "zorp", "kettle", &learned));
    MEASURE("wug_label_add", wug_label_add(lexicon, WUG_MATCH, "tidy", sentence));
    MEASURE("wug_match", wug_match(lexicon, sentence, WUG_USUAL_THRESHOLD, &choice, NULL, NULL));
    MEASURE("wug_lexicon_open", (power_up(), WUG_OK));

    printf("wug_learn_memory, 32 words: %u\n", (unsigned)wug_learn_memory(&space, &spelled, 32));
    printf("wug_nearest_memory, 10 words: %u\n", (unsigned)wug_nearest_memory(&space, 10));
    printf("wug_lexicon_memory, 160 and 32 words: %u\n", (unsigned)wug_lexicon_memory(&space, 160, 32));
    return 0;
}
