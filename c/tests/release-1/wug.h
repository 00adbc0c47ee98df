/* wug: learn a word from one sentence. See docs/c.md.
 *
 * Nothing here allocates or keeps state of its own, so threads may share a space. Text is UTF-8
 * and ends in a zero byte. A pointer that is not null must be valid for the length given with it,
 * buffers must not overlap, and a wug_space must be zeroed or have been given to wug_space_open.
 * `memory` is working memory of any alignment and contents.
 *
 * cbindgen writes this file from c/src: WUG_WRITE_HEADER=1 cargo test -p wug-c
 */

#ifndef WUG_H
#define WUG_H

#include <stddef.h>
#include <stdint.h>

// Keeps the method `wug` to context, without evidence from words spelled alike.
#define WUG_NO_SPELLING 1

// Removes the mean vector from the rows that a method sums.
#define WUG_CENTER 2

// Computes CWI to first order.
#define WUG_FAST_CWI 4

// Scans quantised tables in integers, which is much cheaper on a microcontroller.
#define WUG_INTEGER 8

// The most sentences in one call of `wug_learn`.
#define WUG_MAX_SENTENCES 16

// An open space. It points into the space's bytes, may be copied, and needs no closing.
typedef struct {
  size_t opaque[64];
} wug_space;

// How to learn. All zeros, or a null pointer in its place, gives the space's best method.
typedef struct {
  // A name that `wug learn --method` takes, or null.
  const char *method;
  // Any of `WUG_NO_SPELLING`, `WUG_CENTER`, `WUG_FAST_CWI` and `WUG_INTEGER`.
  uint32_t flags;
  // Seeds the methods that draw at random.
  uint32_t seed;
} wug_options;

// `WUG_OK`, or why a call was refused. Later releases may add reasons.
typedef int32_t wug_status;

// A known word of a sentence.
typedef struct {
  // The word's row.
  uint32_t row;
  // Its informativeness.
  float cwi;
} wug_context_word;

// A word of a space, and its cosine with a vector.
typedef struct {
  // The word's row.
  uint32_t row;
  // The cosine.
  float similarity;
} wug_neighbour;

// The call succeeded.
#define WUG_OK 0

// A pointer is null, a length is not the space's dimensions, or a flag or row does not exist.
#define WUG_BAD_ARGUMENT 1

// Text is not UTF-8.
#define WUG_NOT_UTF8 2

// The bytes do not start as a space does.
#define WUG_NOT_A_SPACE 3

// The space needs a newer wug.
#define WUG_NEWER_SPACE 4

// The space is cut short or damaged.
#define WUG_DAMAGED_SPACE 5

// The space's bytes are not aligned to four.
#define WUG_MISALIGNED 6

// This build has no method of that name.
#define WUG_UNKNOWN_METHOD 7

// The space lacks a table or a model that the method needs.
#define WUG_NOT_IN_SPACE 8

// The space lacks the word.
#define WUG_UNKNOWN_WORD 9

// A sentence holds neither the word nor `___`.
#define WUG_NO_SLOT 10

// The sentences hold no word that the space knows.
#define WUG_NO_CONTEXT 11

// A word, a sentence or the number of sentences is over its limit.
#define WUG_TOO_LONG 12

// The memory that was given is too small.
#define WUG_NO_MEMORY 13

// The vector overflowed.
#define WUG_DIVERGED 14

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The bytes of memory that `wug_learn` and `wug_refine` need for sentences of `words` words in all,
// or 0 if they would refuse the space or the options.
size_t wug_learn_memory(const wug_space *space, const wug_options *options, size_t words);

// Learns `word` from sentences that each hold it, or `___` in its place.
//
// `confidence` may be null. It gets a number from 0 to 1, or NaN from a method that gives none.
wug_status wug_learn(const wug_space *space,
                     const wug_options *options,
                     const char *word,
                     const char *const *sentences,
                     size_t sentence_count,
                     void *memory,
                     size_t memory_bytes,
                     float *vector,
                     size_t dimensions,
                     float *confidence);

// `wug_learn` by the method `wug`, a sentence at a time and in any order.
//
// The word's running state is `evidence`, of `dimensions` floats, and `sentence_count`. Both start
// as zeros, and a refused call leaves them as they were.
wug_status wug_refine(const wug_space *space,
                      uint32_t flags,
                      const char *word,
                      const char *sentence,
                      void *memory,
                      size_t memory_bytes,
                      float *evidence,
                      uint32_t *sentence_count,
                      float *vector,
                      size_t dimensions,
                      float *confidence);

// Measures how informative `sentence` (`ci`, which may be null) and each of its known words are
// about `word`. `*count` is the room in `words`, and becomes the number of known words.
//
// It needs the memory of the method "sum-cwi".
wug_status wug_informativeness(const wug_space *space,
                               uint32_t flags,
                               const char *word,
                               const char *sentence,
                               void *memory,
                               size_t memory_bytes,
                               float *ci,
                               wug_context_word *words,
                               size_t *count);

// Opens the `.wug` file in `bytes`, reading only its headers.
//
// The bytes must be aligned to four, and stay unchanged for as long as `space` is used.
wug_status wug_space_open(wug_space *space, const void *bytes, size_t length);

// Checks every byte of the space against its checksums.
wug_status wug_space_verify(const wug_space *space);

// The number of words, or 0 if the space is not open.
size_t wug_space_words(const wug_space *space);

// The length of a vector, or 0 if the space is not open.
size_t wug_space_dimensions(const wug_space *space);

// Store this beside learned vectors: they mean something only under the same fingerprint.
uint64_t wug_space_fingerprint(const wug_space *space);

// Finds the row of the word with exactly this spelling. `row` may be null.
wug_status wug_space_find(const wug_space *space, const char *word, uint32_t *row);

// The word at `row`, which does NOT end in a zero byte: print it with "%.*s". Without such a row,
// its length is 0.
const char *wug_space_word(const wug_space *space, uint32_t row, size_t *length);

// Copies the vector of the word at `row`.
wug_status wug_space_vector(const wug_space *space, uint32_t row, float *vector, size_t dimensions);

// The bytes of memory that `wug_nearest` needs to find `count` words.
size_t wug_nearest_memory(const wug_space *space, size_t count);

// Finds the words nearest to `vector`, best first. `*count` is the room in `found`, and becomes the
// number found.
//
// `flags` may hold `WUG_INTEGER`, which also searches only the nearest groups of a space that has
// them, and then misses about one neighbour in a hundred.
wug_status wug_nearest(const wug_space *space,
                       uint32_t flags,
                       const float *vector,
                       size_t dimensions,
                       void *memory,
                       size_t memory_bytes,
                       wug_neighbour *found,
                       size_t *count);

// A status in words. The text is static.
const char *wug_status_message(wug_status status);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WUG_H */
