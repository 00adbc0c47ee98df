/* wug: learn a word from one sentence. See docs/c.md.
 *
 * Nothing here allocates or keeps state of its own, so threads may share a space. Text is UTF-8 and ends in a
 * zero byte. A pointer that is not null must be valid for the length given with it, buffers must not overlap,
 * and a wug_space must be zeroed or have been given to wug_space_open. `memory` is working memory of any
 * alignment and contents. A `count` that is passed by pointer is the room in the array before it, and becomes
 * the number of values that were put there.
 */
#ifndef WUG_H
#define WUG_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// WUG_OK, or why a call was refused. Later releases may add reasons.
typedef int32_t wug_status;

#define WUG_OK 0
#define WUG_BAD_ARGUMENT 1        // A pointer is null, a length is not the space's, or a flag or row does not exist.
#define WUG_NOT_UTF8 2
#define WUG_NOT_A_SPACE 3         // The bytes do not start as a space does.
#define WUG_NEWER_SPACE 4         // The space needs a newer wug.
#define WUG_DAMAGED_SPACE 5       // The space is cut short or damaged.
#define WUG_MISALIGNED 6          // The space's bytes are not aligned to four.
#define WUG_UNKNOWN_METHOD 7      // This build has no method of that name.
#define WUG_NOT_IN_SPACE 8        // The space lacks a table or a model that the method needs.
#define WUG_UNKNOWN_WORD 9        // Neither the space nor, where that would do, the lexicon has the word.
#define WUG_NO_SLOT 10            // A sentence holds neither the word nor `___`.
#define WUG_NO_CONTEXT 11         // The sentences hold no word that the space knows.
#define WUG_TOO_LONG 12           // A word, sentences, a teaching or a lexicon's dimensions are over their limit.
#define WUG_NO_MEMORY 13          // The memory that was given is too small.
#define WUG_DIVERGED 14           // The vector overflowed.
#define WUG_OTHER_MODEL 15        // Another space or network made the word's state: learn it again from its sentences.
#define WUG_BAD_FLASH 16          // The flash is not three pages or more that each hold a word, or has a bad write size.
#define WUG_FLASH_FAILED 17       // A flash function failed, or a write did not take.
#define WUG_UNREADABLE 18         // The lexicon is damaged, or was written with a greater capacity or by a newer wug.
#define WUG_FULL 19               // The lexicon has no room for another word or label.
#define WUG_BAD_WORD 20           // A word or a label is empty, is over 48 bytes, or holds a control character.
#define WUG_UNKNOWN_MEANING 21    // A meaning is empty, is the word itself, or has a word that is not known.
#define WUG_NOT_THERE 22          // There is no such teaching, sentence or label to take back.
#define WUG_SENTENCES_NOT_KEPT 23 // The word's other sentences were not kept, so it cannot be learned again.
#define WUG_NO_LABELS 24          // The task has no labels, or the space has changed since they were compiled.

// A status in words. The text is static.
const char *wug_status_message(wug_status status);

/* ---- Spaces ---- */

// An open space. It points into the space's bytes, may be copied, and needs no closing.
typedef struct {
  size_t opaque[64];
} wug_space;

// A word of a space, and its cosine with a vector.
typedef struct {
  uint32_t row;
  float similarity;
} wug_neighbour;

#define WUG_TOKEN_UNKNOWN 0 // A word that nobody knows.
#define WUG_TOKEN_KNOWN 1   // A word of the space, or a regular inflection of one.
#define WUG_TOKEN_LEARNED 2 // A word of the lexicon, or a regular inflection of one.
#define WUG_TOKEN_BLANK 3   // `___`.

// One word of a text.
typedef struct {
  uint32_t start;  // The offset of its first byte.
  uint32_t length; // In bytes.
  uint32_t kind;   // One of the WUG_TOKEN_ kinds.
  uint32_t row;    // Its row of the space, if it is WUG_TOKEN_KNOWN.
} wug_token;

// Opens the `.wug` file in `bytes`, and checks every byte against its checksums. The bytes must be aligned to
// four, and stay unchanged for as long as `space` is used.
wug_status wug_space_open(wug_space *space, const void *bytes, size_t length);

// Checks every byte again, for a device that runs for long.
wug_status wug_space_verify(const wug_space *space);

// The number of words, and the length of a vector. Each is 0 if the space is not open.
size_t wug_space_words(const wug_space *space);
size_t wug_space_dimensions(const wug_space *space);

// Store this beside learned vectors: they mean something only under the same fingerprint.
uint64_t wug_space_fingerprint(const wug_space *space);

// Names the space together with its `wug` network, or is 0 if the space is not open. Evidence means something
// only under the same model.
uint64_t wug_space_model(const wug_space *space);

// Finds the row of the word with exactly this spelling. `row` may be null.
wug_status wug_space_find(const wug_space *space, const char *word, uint32_t *row);

// The word at `row`, which does NOT end in a zero byte: print it with "%.*s". Without such a row, its length is 0.
const char *wug_space_word(const wug_space *space, uint32_t row, size_t *length);

// Copies the vector of the word at `row`.
wug_status wug_space_vector(const wug_space *space, uint32_t row, float *vector, size_t dimensions);

// The bytes of memory that wug_nearest needs to find `count` words.
size_t wug_nearest_memory(const wug_space *space, size_t count);

// Finds the words nearest to `vector`, best first. `flags` may hold WUG_INTEGER, which also searches only the
// nearest groups of a space that has them, and then misses about one neighbour in a hundred.
wug_status wug_nearest(const wug_space *space, uint32_t flags, const float *vector, size_t dimensions,
                       void *memory, size_t memory_bytes, wug_neighbour *found, size_t *count);

// wug_nearest among `rows` alone. It reads only those, and needs no more memory.
wug_status wug_nearest_among(const wug_space *space, const float *vector, size_t dimensions,
                             const uint32_t *rows, size_t row_count, void *memory, size_t memory_bytes,
                             wug_neighbour *found, size_t *count);

// The cosine of two vectors, or 0 if either is null or all zeros.
float wug_cosine(const float *first, const float *second, size_t length);

// Splits `utterance` into words, in any case and script. `*count` becomes the number of words even if that is
// more than the room, and the call then gives WUG_NO_MEMORY.
wug_status wug_tokenise(const wug_space *space, const char *utterance, wug_token *tokens, size_t *count);

/* ---- Learning with no flash ---- */

#define WUG_MAX_SENTENCES 16 // In one call.
#define WUG_MAX_GUESSES 20   // From one call.
#define WUG_WORD_HASHES 32

#define WUG_NO_SPELLING 1 // Keeps the method `wug` to context: no words spelled alike, no inflection for its base.
#define WUG_CENTER 2      // Removes the mean vector from the rows that a method sums.
#define WUG_FAST_CWI 4    // Computes CWI to first order.
#define WUG_INTEGER 8     // Scans quantised tables in integers, as a lexicon always does. It is much cheaper on a chip.
#define WUG_DRY_RUN 16    // Leaves a lexicon as it is. Only a lexicon takes it.

// How to learn. All zeros, or a null pointer in its place, gives the space's best method.
typedef struct {
  const char *method; // A name that `wug learn --method` takes, or null.
  uint32_t flags;     // Any of those above.
  uint32_t seed;      // For the methods that draw at random.
} wug_options;

// A word of the space that a new word may mean.
typedef struct {
  uint32_t row;
  float probability; // Its share of all the words that could stand there, from 0 to 1.
} wug_guess;

// A known word of a sentence, and its informativeness.
typedef struct {
  uint32_t row;
  float cwi;
} wug_context_word;

// A word's state under the method `wug`, beside its evidence. It starts as all zeros, holds no pointer, and may be
// stored as it is.
typedef struct {
  uint64_t model;                   // The wug_space_model that made the evidence.
  uint64_t sentences;               // How many sentences counted.
  uint64_t hashes[WUG_WORD_HASHES]; // Which they were, in a form that is wug's own.
} wug_word;

// The bytes of memory that any call which learns or guesses needs for sentences of `words` words in all, or 0 if
// it would refuse the space or the options.
size_t wug_learn_memory(const wug_space *space, const wug_options *options, size_t words);

// Learns `word` from sentences that each hold it, or `___` in its place, and guesses its meaning. Under `wug` and
// `bag`, a sentence that repeats another or has no known word does not count.
//
// `confidence` gets a number from 0 to 1, or NaN from a method that gives none. Only the method `wug` gives
// `guesses`, likeliest first. Both may be null, and so may `guess_count`.
wug_status wug_learn_guesses(const wug_space *space, const wug_options *options, const char *word,
                             const char *const *sentences, size_t sentence_count,
                             void *memory, size_t memory_bytes, float *vector, size_t dimensions,
                             float *confidence, wug_guess *guesses, size_t *guess_count);

// Measures how informative `sentence` (`ci`, which may be null) and each of its known words are about `word`. It
// needs the memory of the method "sum-cwi".
wug_status wug_informativeness(const wug_space *space, uint32_t flags, const char *word, const char *sentence,
                               void *memory, size_t memory_bytes,
                               float *ci, wug_context_word *words, size_t *count);

// Adds a sentence to `state` and to its `evidence`. A refused call changes neither. A sentence that the word has
// had before adds nothing. Past 64 sentences, the word rests on a sample of 64, as on a host.
wug_status wug_word_add(const wug_space *space, uint32_t flags, const char *word, const char *sentence,
                        void *memory, size_t memory_bytes, wug_word *state, float *evidence, size_t dimensions);

// Gives a word's vector, confidence and guesses from its state, as wug_learn_guesses does.
//
// `sentences` are any of the word's that are still at hand, and may be null if there are none. They add no
// evidence, but their own words are held back among the guesses.
wug_status wug_word_guess(const wug_space *space, uint32_t flags, const char *word,
                          const char *const *sentences, size_t sentence_count, void *memory, size_t memory_bytes,
                          const wug_word *state, const float *evidence, float *vector, size_t dimensions,
                          float *confidence, wug_guess *guesses, size_t *guess_count);

/* ---- A lexicon in flash. Any `options` and `learned` may be null. ---- */

#define WUG_NAME_BYTES 49    // The room for a word or a label, with its zero byte.
#define WUG_MEANING_BYTES 65 // The room for a meaning, with its zero byte.

#define WUG_AMONG_ALL 0     // The space's words and the lexicon's.
#define WUG_AMONG_KNOWN 1   // The space's.
#define WUG_AMONG_LEARNED 2 // The lexicon's.

// Words and labels in flash, and the memory that they are worked on in. It needs no closing. One thread at a time
// may use it.
typedef struct wug_lexicon wug_lexicon;

// Three or more pages of NOR flash. Each function returns 0 once it has finished, or anything else if it failed,
// and must not call the lexicon.
typedef struct {
  void *context; // Passed to each function.
  // Reads any number of bytes from any address.
  int32_t (*read)(void *context, uint32_t address, uint8_t *bytes, size_t length);
  // Clears the bits that are clear in `bytes`, which are in RAM and aligned to four. The address and the length
  // are multiples of `write_bytes`.
  int32_t (*write)(void *context, uint32_t address, const uint8_t *bytes, size_t length);
  // Sets every byte of the page at `address` to 0xFF.
  int32_t (*erase)(void *context, uint32_t address);
  uint32_t start; // The address of the first page.
  uint32_t pages;
  uint32_t page_bytes;
  uint32_t write_bytes; // The smallest write: 1, 2, 4, 8, 16 or 32.
} wug_flash;

// What a word now seems to mean.
typedef struct {
  wug_status status;                  // WUG_OK, or why wug_lexicon_listen could not learn this word.
  char word[WUG_NAME_BYTES];          // The spelling that it is kept under: the shortest of its learned forms.
  char dropped[WUG_NAME_BYTES];       // The word that gave way in a full lexicon, or an empty string.
  uint32_t sentences;                 // How many it rests on.
  float confidence;                   // The chance that the first guess is right or close, or NaN.
  uint32_t guess_count;
  wug_guess guesses[WUG_MAX_GUESSES]; // Likeliest first.
} wug_learned;

// A word of a lexicon.
typedef struct {
  char word[WUG_NAME_BYTES];
  char meaning[WUG_MEANING_BYTES]; // What it was taught, or an empty string.
  uint32_t sentences;
  float confidence;
} wug_entry;

// A neighbour with its cosine, or a label with its probability.
typedef struct {
  char name[WUG_NAME_BYTES]; // A longer word of the space is cut short.
  float score;
} wug_scored;

// The bytes of memory that wug_lexicon_open needs for the space's best method, or 0 if the space is not open.
// Exact CWI needs more.
size_t wug_lexicon_memory(const wug_space *space, uint16_t capacity, uint16_t request_words);

// Opens the lexicon in `flash`, with room for `capacity` words and labels if the flash has, and for calls whose
// sentences hold `request_words` words in all.
//
// `memory` and the space's bytes belong to the lexicon for as long as it is used. Words that another space or
// network made are first learned again from their sentences. Pages that never held a lexicon are erased.
wug_status wug_lexicon_open(wug_lexicon **lexicon, const wug_space *space, const wug_flash *flash,
                            uint16_t capacity, uint16_t request_words, void *memory, size_t memory_bytes);

// The most words and labels that the lexicon holds, together, or 0 if it is null.
size_t wug_lexicon_capacity(const wug_lexicon *lexicon);

// If `make_room` is not 0, a new word in a full lexicon takes the place of the least useful one that was not
// taught. Otherwise, as after opening, it is refused with WUG_FULL.
wug_status wug_lexicon_make_room(wug_lexicon *lexicon, int32_t make_room);

// Learns `word` from sentences that each hold it, or `___` in its place, and keeps it. The methods `wug` and `bag`
// add to what the word has heard before.
wug_status wug_lexicon_learn(wug_lexicon *lexicon, const wug_options *options, const char *word,
                             const char *const *sentences, size_t sentence_count, wug_learned *learned);

// Learns or refines each word of `utterance` that the space lacks. Numbers, lone letters and regular inflections
// of known words are passed over. `words` and `count` may be null, and words past their room are still learned.
wug_status wug_lexicon_listen(wug_lexicon *lexicon, const wug_options *options, const char *utterance,
                              wug_learned *words, size_t *count);

// What a word of the lexicon may mean, from all that it has heard and been taught.
wug_status wug_lexicon_guess(wug_lexicon *lexicon, const char *word, wug_learned *learned);

// Says that `word` means `meaning`: a word or a few, each known to the space or the lexicon. It outlasts later
// sentences, and overrides a word of the space.
wug_status wug_lexicon_teach(wug_lexicon *lexicon, const char *word, const char *meaning, wug_learned *learned);

// Says that `word` does not mean `meaning`.
wug_status wug_lexicon_rule_out(wug_lexicon *lexicon, const char *word, const char *meaning, wug_learned *learned);

// Takes back what was said of one `meaning` of `word` or, if that is null, all that it was taught.
wug_status wug_lexicon_unteach(wug_lexicon *lexicon, const char *word, const char *meaning, wug_learned *learned);

// Lists the lexicon's words, less the first `skip`.
wug_status wug_lexicon_words(wug_lexicon *lexicon, size_t skip, wug_entry *entries, size_t *count);

// Copies the vector of a word of the lexicon, or else of the space. An inflection that neither has stands for its base.
wug_status wug_lexicon_vector(wug_lexicon *lexicon, const char *word, float *vector, size_t dimensions);

// Finds up to 20 of the words nearest to `word`, best first.
wug_status wug_lexicon_near(wug_lexicon *lexicon, const char *word, uint32_t among, wug_scored *found, size_t *count);

// wug_tokenise, with all that the lexicon knows. A taught word gives the tokens of its meaning, each with the
// place of the word as it was typed.
wug_status wug_lexicon_tokenise(wug_lexicon *lexicon, const char *utterance, wug_token *tokens, size_t *count);

// Removes a word with all that it was taught, and erases its text. That erases each page once.
wug_status wug_lexicon_forget(wug_lexicon *lexicon, const char *word);

// Takes one sentence back from a word and from any other that was heard in it, and erases its text.
wug_status wug_lexicon_forget_sentence(wug_lexicon *lexicon, const char *word, const char *sentence);

// Erases every word and every label that was added. A lexicon that is WUG_UNREADABLE is kept until this.
wug_status wug_lexicon_forget_all(wug_lexicon *lexicon);

/* ---- Labels. Choosing one stores nothing. ---- */

#define WUG_PICK 0   // The labels of words. An example is a word, or a sentence with `___`.
#define WUG_MATCH 1  // The labels of requests. An example is a request.
#define WUG_THINGS 2 // The values of requests' slots. A label is `slot:value`, and an example is a wording of it.

#define WUG_USUAL_THRESHOLD -1.0 // Stands for the usual threshold of a task.
#define WUG_RANKED_LABELS 5
#define WUG_COMMANDS 4
#define WUG_SLOTS 8

#define WUG_UNDERSTOOD 0  // There is something to do.
#define WUG_NEGATED 1     // The request forbids the action, or takes it back.
#define WUG_QUESTION 2    // It asks, and the label's examples do not.
#define WUG_STATEMENT 3   // It reports, and the label's examples do not.
#define WUG_UNEXPLAINED 4 // It has words that the label does not account for.
#define WUG_UNSURE 5      // No label is likely enough.

// The likeliest labels of a word or a request.
typedef struct {
  char label[WUG_NAME_BYTES];           // The likeliest if it is likely enough to act on, or else an empty string.
  uint32_t count;                       // Of `labels`: at least one.
  wug_scored labels[WUG_RANKED_LABELS]; // Likeliest first.
} wug_choice;

// A value that a request gives.
typedef struct {
  uint32_t command;               // Which of the commands it is of.
  uint32_t start;                 // The first byte of the request that says it.
  uint32_t length;                // How many bytes do.
  char slot[WUG_NAME_BYTES];
  char value[WUG_NAME_BYTES];     // A thing's, or a number in digits. It is empty for words that must be asked about.
  char likeliest[WUG_NAME_BYTES]; // If it is empty, the likeliest one.
} wug_slot;

// What a request asks for.
typedef struct {
  uint32_t reason;                           // WUG_UNDERSTOOD, or why there is nothing to do.
  uint32_t count;                            // Of `labels`.
  uint32_t slot_count;                       // An unexplained request has the slots of its likeliest label.
  char labels[WUG_COMMANDS][WUG_NAME_BYTES]; // Each thing to be done, in order.
  wug_slot slots[WUG_SLOTS];
} wug_commands;

// Gives `word` one of the labels of WUG_PICK, from all that is known of it and from `sentences`, which may be null
// if there are none. `flags` may hold WUG_NO_SPELLING.
wug_status wug_pick(wug_lexicon *lexicon, uint32_t flags, const char *word,
                    const char *const *sentences, size_t sentence_count, float threshold, wug_choice *choice);

// Gives `request` one of the labels of WUG_MATCH. `unknown` gets the places of the words that neither the space
// nor the lexicon knows. It and its count may be null.
wug_status wug_match(wug_lexicon *lexicon, const char *request, float threshold, wug_choice *choice,
                     wug_token *unknown, size_t *unknown_count);

// Finds each command of `request`, among the labels of WUG_MATCH, and its slots. With more slots than WUG_SLOTS it
// gives WUG_TOO_LONG, and no command.
wug_status wug_match_commands(wug_lexicon *lexicon, const char *request, float threshold, wug_commands *commands);

// Gives `label` one more example, unless it has that one. The first makes the label. `for_task` is WUG_PICK,
// WUG_MATCH or WUG_THINGS.
wug_status wug_label_add(wug_lexicon *lexicon, uint32_t for_task, const char *label, const char *example);

// Removes the examples that were added to `label` or, if that is null, to any label of the task. Those that are
// compiled into the space stay.
wug_status wug_label_remove(wug_lexicon *lexicon, uint32_t for_task, const char *label);

// Lists the task's labels, less the first `skip`, each with a score of 0.
wug_status wug_labels(wug_lexicon *lexicon, uint32_t for_task, size_t skip, wug_scored *labels, size_t *count);

#ifdef __cplusplus
}
#endif

#endif
