/* The lexicon, the labels and the tokeniser: their answers, their refusals, and power cuts. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "wug.h"

extern const uint8_t space_start[], space_end[];

enum { DIMENSIONS = 12, START = 100, PAGES = 4, PAGE_BYTES = 1024, CAPACITY = 5, WORDS = 12 };

static wug_space space;
static uint8_t cells[PAGES * PAGE_BYTES];
/* The bytes that can still be written, or -1 for any number. */
static long power = -1;
static uint8_t *memory;

static int32_t read_flash(void *context, uint32_t address, uint8_t *bytes, size_t length) {
    assert(context == cells && address >= START && address - START + length <= sizeof cells);
    memcpy(bytes, cells + address - START, length);
    return 0;
}

static int32_t write_flash(void *context, uint32_t address, const uint8_t *bytes, size_t length) {
    assert(context == cells && (address - START) % 8 == 0 && length % 8 == 0);
    assert((uintptr_t)bytes % 4 == 0);
    for (size_t i = 0; i < length; i++, power -= power > 0) {
        if (power == 0) return -1;
        cells[address - START + i] &= bytes[i];
    }
    return 0;
}

static int32_t erase_flash(void *context, uint32_t address) {
    assert(context == cells && (address - START) % PAGE_BYTES == 0);
    if (power == 0) return -1;
    memset(cells + address - START, 0xFF, PAGE_BYTES);
    return 0;
}

static const wug_flash flash = {cells, read_flash, write_flash, erase_flash, START, PAGES, PAGE_BYTES, 8};

/* In exactly the stated memory, at an odd address and from the heap, so that valgrind sees its ends. */
static wug_lexicon *power_up(void) {
    wug_lexicon *lexicon;
    size_t needed = wug_lexicon_memory(&space, CAPACITY, WORDS);
    free(memory);
    memory = malloc(needed + 1);
    power = -1;
    assert(wug_lexicon_open(&lexicon, &space, &flash, CAPACITY, WORDS, memory + 1, needed) == WUG_OK);
    return lexicon;
}

static wug_lexicon *empty(void) {
    wug_lexicon *lexicon = power_up();
    assert(wug_lexicon_forget_all(lexicon) == WUG_OK);
    return lexicon;
}

static size_t count_words(wug_lexicon *lexicon) {
    wug_entry entries[CAPACITY];
    size_t count = CAPACITY;
    assert(wug_lexicon_words(lexicon, 0, entries, &count) == WUG_OK);
    return count;
}

static void opening(void) {
    static uint8_t room[32 * 1024];
    wug_lexicon *lexicon;
    wug_flash bad[] = {flash, flash, flash, flash, flash, flash};
    bad[0].pages = 2, bad[1].write_bytes = 0, bad[2].write_bytes = 3, bad[3].page_bytes = 0;
    bad[4].start = UINT32_MAX, bad[5].erase = NULL;
    for (int i = 0; i < 6; i++) {
        wug_status status = wug_lexicon_open(&lexicon, &space, &bad[i], CAPACITY, WORDS, room, sizeof room);
        assert(status == (i == 5 ? WUG_BAD_ARGUMENT : WUG_BAD_FLASH) && lexicon == NULL);
    }
    assert(wug_lexicon_open(&lexicon, &space, &flash, CAPACITY, WORDS, room, 3000) == WUG_NO_MEMORY);
    assert(wug_lexicon_forget(NULL, "zorp") == WUG_BAD_ARGUMENT && wug_lexicon_capacity(NULL) == 0);
    assert(wug_lexicon_capacity(power_up()) == CAPACITY);
}

static void learning(void) {
    wug_lexicon *lexicon = empty();
    const char *sentence = "The cat and zorps, dog!";
    static uint8_t room[16 * 1024];
    float kept[DIMENSIONS], alone[DIMENSIONS];
    wug_learned learned, heard[2];
    assert(wug_lexicon_learn(lexicon, NULL, "zorp", &sentence, 1, &learned) == WUG_OK);
    assert(!strcmp(learned.word, "zorp") && learned.sentences == 1 && learned.guess_count > 0);
    assert(wug_lexicon_vector(power_up(), "Zorped", kept, DIMENSIONS) == WUG_OK);
    assert(wug_learn_guesses(&space, NULL, "zorp", &sentence, 1, room, sizeof room, alone, DIMENSIONS, NULL, NULL, NULL) == WUG_OK);
    assert(wug_cosine(kept, alone, DIMENSIONS) > 0.999f);

    lexicon = power_up();
    const wug_options dry_run = {.flags = WUG_DRY_RUN};
    size_t count = 2;
    assert(wug_lexicon_listen(lexicon, &dry_run, "the dax and the cats", heard, &count) == WUG_OK);
    assert(count == 1 && !strcmp(heard[0].word, "dax") && count_words(lexicon) == 1);
    assert(wug_lexicon_listen(lexicon, NULL, "qq", heard, &count) == WUG_OK);
    assert(count == 1 && heard[0].status == WUG_NO_CONTEXT);
    assert(wug_lexicon_listen(lexicon, NULL, "a dax, a fep", NULL, NULL) == WUG_OK);
    assert(wug_lexicon_listen(lexicon, NULL, "a a a a a a a a a a a a wug", NULL, NULL) == WUG_TOO_LONG);
    assert(wug_lexicon_guess(lexicon, "zorp", heard) == WUG_OK);
    assert(heard[0].guesses[0].row == learned.guesses[0].row);

    wug_scored found[4];
    count = 4;
    assert(wug_lexicon_near(lexicon, "dax", WUG_AMONG_LEARNED, found, &count) == WUG_OK && count == 2);
    assert(wug_lexicon_near(lexicon, "dax", 3, found, &count) == WUG_BAD_ARGUMENT);
    assert(wug_lexicon_forget_sentence(lexicon, "fep", "a fep") == WUG_NOT_THERE);
    assert(wug_lexicon_forget_sentence(lexicon, "fep", "a dax, a fep") == WUG_OK);
    assert(wug_lexicon_forget(lexicon, "dax") == WUG_UNKNOWN_WORD && count_words(lexicon) == 1);
    assert(wug_lexicon_forget(lexicon, "zorp") == WUG_OK && count_words(lexicon) == 0);
}

static void teaching(void) {
    wug_lexicon *lexicon = empty();
    wug_learned learned;
    wug_entry entry;
    size_t count = 1;
    assert(wug_lexicon_teach(lexicon, "zorp", "qq", NULL) == WUG_UNKNOWN_MEANING);
    assert(wug_lexicon_teach(lexicon, "", "cat", NULL) == WUG_BAD_WORD);
    assert(wug_lexicon_unteach(lexicon, "zorp", NULL, NULL) == WUG_NOT_THERE);
    assert(wug_lexicon_listen(lexicon, NULL, "the dax, the fep, the wug, the zorp", NULL, NULL) == WUG_OK);
    assert(wug_lexicon_rule_out(lexicon, "dax", "dog", NULL) == WUG_OK);
    assert(wug_lexicon_teach(lexicon, "gloop", "the fox", &learned) == WUG_OK && learned.confidence == 1);
    assert(wug_lexicon_words(lexicon, 4, &entry, &count) == WUG_OK && !strcmp(entry.meaning, "the fox"));

    assert(wug_lexicon_teach(lexicon, "blick", "cat", NULL) == WUG_FULL);
    assert(wug_lexicon_make_room(lexicon, 1) == WUG_OK);
    assert(wug_lexicon_teach(lexicon, "blick", "cat", &learned) == WUG_OK);
    assert(*learned.dropped && strcmp(learned.dropped, "dax") && strcmp(learned.dropped, "gloop"));
    assert(wug_lexicon_unteach(lexicon, "blick", "cat", NULL) == WUG_OK && count_words(lexicon) == 4);
}

static void power_cuts(void) {
    wug_lexicon *lexicon = empty();
    const char *meanings[] = {"cat", "dog", "fox"};
    int held = 0, cuts = 0;
    assert(wug_lexicon_teach(lexicon, "zorp", meanings[held], NULL) == WUG_OK);
    for (long bytes = 0; bytes < 250; bytes += 3) {
        int next = (held + 1) % 3;
        power = bytes;
        wug_status status = wug_lexicon_teach(lexicon, "zorp", meanings[next], NULL);
        assert(status == WUG_OK || status == WUG_FLASH_FAILED);
        cuts += status != WUG_OK;

        wug_entry entry;
        size_t count = 1;
        assert(wug_lexicon_words(lexicon = power_up(), 0, &entry, &count) == WUG_OK && count == 1);
        if (status == WUG_OK || strcmp(entry.meaning, meanings[held])) held = next;
        assert(!strcmp(entry.meaning, meanings[held]));
    }
    assert(cuts > 20 && cuts < 80);
}

static void commands(void) {
    wug_lexicon *lexicon = empty();
    wug_commands found;
    assert(wug_label_add(lexicon, WUG_MATCH, "feed", "give the [cat](pet) [2](number) meals") == WUG_OK);
    assert(wug_label_add(lexicon, WUG_MATCH, "wash", "wash the [cat](pet)") == WUG_OK);
    assert(wug_label_add(lexicon, WUG_THINGS, "pet:rex", "dog") == WUG_OK);
    assert(wug_label_add(lexicon, WUG_THINGS, "rex", "dog") == WUG_BAD_WORD);
    assert(wug_match_commands(lexicon, "wash the dog", WUG_USUAL_THRESHOLD, NULL) == WUG_BAD_ARGUMENT);

    lexicon = power_up();
    assert(wug_match_commands(lexicon, "wash the cat and give the dog ten meals", 0.1f, &found) == WUG_OK);
    assert(found.reason == WUG_UNDERSTOOD && found.count == 2 && found.slot_count == 3);
    assert(!strcmp(found.labels[0], "wash") && !strcmp(found.labels[1], "feed"));
    assert(found.slots[1].command == 1 && found.slots[1].start == 26 && found.slots[1].length == 3);
    assert(!strcmp(found.slots[1].value, "rex") && !strcmp(found.slots[2].value, "10"));

    assert(wug_match_commands(lexicon, "wash the qq", WUG_USUAL_THRESHOLD, &found) == WUG_OK);
    assert(found.slot_count == 1 && !strcmp(found.slots[0].slot, "pet") && !*found.slots[0].value);
    assert(*found.slots[0].likeliest);
    assert(wug_match_commands(lexicon, "don't wash the dog", WUG_USUAL_THRESHOLD, &found) == WUG_OK);
    assert(found.reason == WUG_NEGATED && found.count == 0);
}

static void labels(void) {
    wug_lexicon *lexicon = empty();
    wug_choice choice;
    assert(wug_pick(lexicon, 0, "cat", NULL, 0, WUG_USUAL_THRESHOLD, &choice) == WUG_NO_LABELS);
    assert(wug_label_add(lexicon, WUG_PICK, "pet", "cat") == WUG_OK);
    assert(wug_label_add(lexicon, WUG_PICK, "place", "café") == WUG_OK);
    assert(wug_label_add(lexicon, WUG_PICK, "place", "qq") == WUG_UNKNOWN_WORD);
    assert(wug_label_add(lexicon, 3, "place", "cat") == WUG_BAD_ARGUMENT);
    assert(wug_label_add(lexicon, WUG_MATCH, "chase", "the dog and the cat") == WUG_OK);
    assert(wug_lexicon_teach(lexicon, "zorp", "cat", NULL) == WUG_OK);

    lexicon = power_up();
    assert(wug_pick(lexicon, 0, "zorps", NULL, 0, WUG_USUAL_THRESHOLD, &choice) == WUG_OK);
    assert(!strcmp(choice.label, "pet") && choice.count == 2 && choice.labels[0].score > 0.75f);
    assert(wug_pick(lexicon, 0, "zorp", NULL, 0, 1, &choice) == WUG_OK && !*choice.label);
    assert(wug_pick(lexicon, 0, "zorp", NULL, 0, 2, &choice) == WUG_BAD_ARGUMENT);

    wug_token unknown[2];
    wug_scored names[2];
    size_t count = 2;
    assert(wug_match(lexicon, "the dog, qq and the zorp", WUG_USUAL_THRESHOLD, &choice, unknown, &count) == WUG_OK);
    assert(!strcmp(choice.labels[0].name, "chase") && count == 1 && unknown[0].start == 9 && unknown[0].length == 2);
    assert(wug_label_remove(lexicon, WUG_PICK, "pet") == WUG_OK);
    assert(wug_label_remove(lexicon, WUG_PICK, "pet") == WUG_NOT_THERE);
    count = 2;
    assert(wug_labels(lexicon, WUG_PICK, 0, names, &count) == WUG_OK);
    assert(count == 1 && !strcmp(names[0].name, "place"));
}

static void tokens_and_searches(void) {
    static uint8_t room[16 * 1024];
    uint32_t rows[3];
    assert(wug_space_find(&space, "cat", &rows[0]) == WUG_OK);
    assert(wug_space_find(&space, "café", &rows[1]) == WUG_OK);
    rows[2] = rows[0];

    wug_token tokens[4];
    size_t count = 1;
    const char *text = "Cats, CAFÉ ___ zorp";
    assert(wug_tokenise(&space, text, tokens, &count) == WUG_NO_MEMORY && count == 4);
    assert(wug_tokenise(&space, text, tokens, &count) == WUG_OK);
    assert(tokens[0].row == rows[0] && tokens[1].row == rows[1]);
    assert(tokens[1].start == 6 && tokens[1].length == 5 && tokens[1].kind == WUG_TOKEN_KNOWN);
    assert(tokens[2].kind == WUG_TOKEN_BLANK && tokens[3].kind == WUG_TOKEN_UNKNOWN);
    wug_lexicon *lexicon = empty();
    assert(wug_lexicon_listen(lexicon, NULL, "the zorp", NULL, NULL) == WUG_OK);
    assert(wug_lexicon_tokenise(lexicon, text, tokens, &count) == WUG_OK);
    assert(tokens[3].kind == WUG_TOKEN_LEARNED);

    float cat[DIMENSIONS], cats[DIMENSIONS], cafe[DIMENSIONS];
    const char *sentence = "the cats and dog";
    assert(wug_space_vector(&space, rows[0], cat, DIMENSIONS) == WUG_OK);
    assert(wug_space_vector(&space, rows[1], cafe, DIMENSIONS) == WUG_OK);
    assert(wug_learn_guesses(&space, NULL, "Cats", &sentence, 1, room, sizeof room, cats, DIMENSIONS, NULL, NULL, NULL) == WUG_OK);
    assert(!memcmp(cat, cats, sizeof cat) && wug_cosine(NULL, cat, DIMENSIONS) == 0);

    wug_neighbour found[4];
    size_t needed = wug_nearest_memory(&space, count);
    assert(wug_nearest_among(&space, cafe, DIMENSIONS, rows, 3, room, needed, found, &count) == WUG_OK);
    assert(count == 2 && found[0].row == rows[1] && found[1].row == rows[0]);
    assert(fabsf(found[1].similarity - wug_cosine(cat, cafe, DIMENSIONS)) < 1e-6f);
    rows[2] = 28;
    assert(wug_nearest_among(&space, cafe, DIMENSIONS, rows, 3, room, needed, found, &count) == WUG_BAD_ARGUMENT);
}

int main(void) {
    assert(wug_space_open(&space, space_start, (size_t)(space_end - space_start)) == WUG_OK);
    opening();
    learning();
    teaching();
    power_cuts();
    labels();
    commands();
    tokens_and_searches();
    free(memory);
    return 0;
}
