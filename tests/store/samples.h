/* Small data sets and models of every kind, and the means to damage a file. */
#ifndef DROVE_TESTS_STORE_SAMPLES_H
#define DROVE_TESTS_STORE_SAMPLES_H

#include "formats/read.h"
#include "models/predictor.h"
#include "support/support.h"

/* Seeded files. Sparse rows have ids from 1 to 40, and whole labels from -1; 0 classes gives real
 * targets. The table has numbers, some of them missing, a category, a weight and words for labels.
 */
void write_sparse(const char *path, size_t rows, size_t classes, uint64_t seed);
void write_table(const char *path, size_t rows);
void write_ratings(const char *path, size_t rows);

/* IDX images of 2 x 3 bytes. */
void write_images(const char *path, const char *labels_path, size_t rows);

/* `schema` may be NULL. */
struct dataset read_data(const char *path, struct read_settings settings,
                         const struct schema *schema);

/* A model of this kind for the data, scaled as training would, with random weights. */
struct predictor *random_predictor(const struct dataset *data, const char *kind,
                                   enum scale_method scale);
void free_predictor(struct predictor *predictor);

/* [rows x outputs] in the model's scaled units, for the caller to free. */
float *scores_of(const struct predictor *predictor, const struct dataset *data);

/* Where a tensor's bytes lie in a file; {0} if the header does not say. */
struct range find_tensor(const char *file, size_t size, const char *name);

/* Gives an altered file the checksum that docs/file-formats.md defines. */
void sign_again(char *file, size_t size);

/* Replaces text in the header by text of the same length. */
void replace_text(char *file, size_t size, const char *old, const char *new);

#endif
