/* Every function's answers and refusals. It prints a vector for each method, to set beside the command's. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "wug.h"

extern const uint8_t space_start[], space_end[];

enum { DIMENSIONS = 12 };

static wug_space space;
static uint8_t memory[64 * 1024];
static float vector[DIMENSIONS];
static const char *sentences[] = {"The cat and Zorp, dog!", "a ___ of fox and café"};

static wug_status learn(const char *method, const char *sentence) {
    wug_options options = {.method = method};
    return wug_learn_guesses(&space, &options, "zorp", &sentence, 1, memory, sizeof memory, vector,
                     DIMENSIONS, NULL, NULL, NULL);
}

static void opening(void) {
    size_t length = (size_t)(space_end - space_start);
    assert(wug_space_verify(&space) == WUG_NOT_A_SPACE);
    assert(wug_space_open(&space, NULL, length) == WUG_BAD_ARGUMENT);
    assert(wug_space_open(&space, space_start + 4, length - 4) == WUG_NOT_A_SPACE);
    assert(wug_space_open(&space, space_start, length - 1) == WUG_DAMAGED_SPACE);
    uint8_t *damaged = memcpy(malloc(length), space_start, length);
    damaged[length / 2] ^= 1;
    assert(wug_space_open(&space, damaged, length) == WUG_DAMAGED_SPACE);
    free(damaged);
    assert(wug_space_words(&space) == 0 && learn(NULL, sentences[0]) == WUG_NOT_A_SPACE);
    assert(wug_space_open(&space, space_start, length) == WUG_OK);
    assert(wug_space_verify(&space) == WUG_OK && wug_space_fingerprint(&space) != 0);
    assert(wug_space_words(&space) == 28 && wug_space_dimensions(&space) == DIMENSIONS);
}

static void words(void) {
    uint32_t row;
    size_t length, count = 40;
    wug_neighbour found[40];
    assert(wug_space_find(&space, "zorp", &row) == WUG_UNKNOWN_WORD);
    assert(wug_space_find(&space, "café", &row) == WUG_OK);
    const char *word = wug_space_word(&space, row, &length);
    assert(length == strlen("café") && memcmp(word, "café", length) == 0);
    assert(*wug_space_word(&space, 28, &length) == 0 && length == 0);
    assert(wug_space_vector(&space, 28, vector, DIMENSIONS) == WUG_BAD_ARGUMENT);
    assert(wug_space_vector(&space, row, vector, DIMENSIONS) == WUG_OK);
    size_t needed = wug_nearest_memory(&space, count);
    assert(wug_nearest(&space, 0, vector, DIMENSIONS, memory, 99, found, &count) == WUG_NO_MEMORY);
    assert(wug_nearest(&space, 0, vector, 11, memory, needed, found, &count) == WUG_BAD_ARGUMENT);
    assert(wug_nearest(&space, 0, vector, DIMENSIONS, memory + 1, needed, found, &count) == WUG_OK);
    assert(count == 28 && found[0].row == row && found[0].similarity > 0.99f);
}

static void refusals(void) {
    assert(learn(NULL, "the cat and dog") == WUG_NO_SLOT);
    assert(learn(NULL, "qq zorp qq") == WUG_NO_CONTEXT);
    assert(learn(NULL, "caf\xE9 zorp") == WUG_NOT_UTF8);
    assert(learn(NULL, NULL) == WUG_BAD_ARGUMENT);
    assert(learn("guess", sentences[0]) == WUG_UNKNOWN_METHOD);
    assert(learn("context2vec", sentences[0]) == WUG_UNKNOWN_METHOD);
    assert(strstr(wug_status_message(WUG_NO_SLOT), "___") && wug_status_message(-1));
}

/* Exactly the stated memory, at an odd address and from the heap, so that valgrind sees its ends. */
static void method(const char *name) {
    wug_options options = {.method = name};
    size_t needed = wug_learn_memory(&space, &options, 11);
    uint8_t *exact = malloc(needed + 1);
    float confidence;
    for (size_t bytes = 0; bytes < needed; bytes += 97) {
        wug_status status = wug_learn_guesses(&space, &options, "zorp", sentences, 2, exact + 1, bytes,
                                      vector, DIMENSIONS, NULL, NULL, NULL);
        assert(status == WUG_NO_MEMORY || (status == WUG_OK && bytes > 0));
    }
    assert(wug_learn_guesses(&space, &options, "zorp", sentences, 2, exact + 1, needed, vector, DIMENSIONS,
                     &confidence, NULL, NULL) == WUG_OK);
    assert(strcmp(name, "wug") == 0 ? confidence >= 0 && confidence <= 1 : isnan(confidence));
    free(exact);
    printf("%s", name);
    for (int i = 0; i < DIMENSIONS; i++) printf(" %.9g", vector[i]);
    printf("\n");
}

static void same_vectors(const float *a, const float *b) {
    for (int i = 0; i < DIMENSIONS; i++) assert(fabsf(a[i] - b[i]) < 1e-4f);
}

static void repeats_and_empty_sentences_do_not_count(void) {
    const char *padded[] = {sentences[0], "qq zorp", "the CAT and ___ ,dog!", "zorp"};
    float once[DIMENSIONS], sure, sure_once;
    assert(wug_learn_guesses(&space, NULL, "zorp", padded, 1, memory, sizeof memory, once, DIMENSIONS,
                     &sure_once, NULL, NULL) == WUG_OK);
    assert(wug_learn_guesses(&space, NULL, "zorp", padded, 4, memory, sizeof memory, vector, DIMENSIONS,
                     &sure, NULL, NULL) == WUG_OK);
    assert(sure == sure_once);
    same_vectors(vector, once);
}

static wug_status add(wug_word *word, float *evidence, const char *sentence) {
    size_t needed = wug_learn_memory(&space, NULL, 6);
    return wug_word_add(&space, 0, "zorp", sentence, memory + 1, needed, word, evidence, DIMENSIONS);
}

static void guessing(void) {
    wug_word word = {0};
    float evidence[DIMENSIONS], refined[DIMENSIONS];
    wug_guess whole[30], parts[3];
    size_t count = 30, part_count = 3;
    assert(wug_learn_guesses(&space, NULL, "zorp", sentences, 2, memory, sizeof memory, vector,
                             DIMENSIONS, NULL, whole, &count) == WUG_OK);
    assert(count == WUG_MAX_GUESSES);
    printf("guesses");
    for (int i = 0; i < 3; i++) printf(" %.9g", whole[i].probability);
    printf("\n");

    assert(wug_word_guess(&space, 0, "zorp", NULL, 0, memory, sizeof memory, &word, evidence, refined,
                          DIMENSIONS, NULL, NULL, NULL) == WUG_NO_CONTEXT);
    assert(add(&word, evidence, "qq zorp") == WUG_NO_CONTEXT);
    for (int turn = 0; turn < 4; turn++) assert(add(&word, evidence, sentences[1 - turn % 2]) == WUG_OK);
    assert(word.sentences == 2 && word.model == wug_space_model(&space));
    assert(wug_word_guess(&space, 0, "zorp", sentences, 2, memory, sizeof memory, &word, evidence,
                          refined, DIMENSIONS, NULL, parts, &part_count) == WUG_OK);
    same_vectors(refined, vector);
    assert(part_count == 3 && parts[0].row == whole[0].row && parts[2].row == whole[2].row);

    uint64_t counted[2];
    for (int pass = 0; pass < 2; pass++) {
        for (int number = 0; number < 100; number++) {
            char sentence[32];
            snprintf(sentence, sizeof sentence, "the zorp and cat %d", number);
            assert(add(&word, evidence, sentence) == WUG_OK);
        }
        counted[pass] = word.sentences;
    }
    assert(counted[0] == 64 && counted[1] == counted[0]);

    word.model ^= 1;
    assert(add(&word, evidence, "a zorp or a fox") == WUG_OTHER_MODEL);
    assert(wug_word_guess(&space, 0, "zorp", NULL, 0, memory, sizeof memory, &word, evidence, refined,
                          DIMENSIONS, NULL, NULL, NULL) == WUG_OTHER_MODEL);
}

/* Release 2 stored a whole hash for each sentence. */
static void a_stored_word_still_knows_its_sentence(void) {
    wug_word word = {.model = wug_space_model(&space), .sentences = 1, .hashes = {1839208416430888129u}};
    float evidence[DIMENSIONS] = {0};
    assert(wug_word_add(&space, 0, "zorp", "My zorp barked at the café.", memory, sizeof memory, &word,
                        evidence, DIMENSIONS) == WUG_OK);
    assert(word.sentences == 1 && evidence[0] == 0);
    assert(add(&word, evidence, sentences[0]) == WUG_OK && word.sentences == 2);
}

static void informativeness(void) {
    wug_context_word context[4];
    size_t count = 3;
    float ci;
    assert(wug_informativeness(&space, 0, "zorp", sentences[0], memory, sizeof memory, &ci, context,
                               &count) == WUG_NO_MEMORY);
    count = 4;
    assert(wug_informativeness(&space, 0, "zorp", sentences[0], memory, sizeof memory, &ci, context,
                               &count) == WUG_OK);
    printf("informativeness %.9g", ci);
    for (size_t i = 0; i < count; i++) printf(" %.9g", context[i].cwi);
    printf("\n");
}

int main(void) {
    const char *methods[] = {"wug", "bag", "sum-cwi", "n2v", "n2v-cwi-alpha", "word2vec"};
    opening();
    words();
    refusals();
    repeats_and_empty_sentences_do_not_count();
    guessing();
    a_stored_word_still_knows_its_sentence();
    for (int i = 0; i < 6; i++) method(methods[i]);
    informativeness();
    return 0;
}
