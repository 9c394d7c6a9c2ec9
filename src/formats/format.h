/* What a data format provides. read.c holds the table of them. */
#ifndef DROVE_FORMATS_FORMAT_H
#define DROVE_FORMATS_FORMAT_H

#include "formats/io/stream.h"
#include "formats/read.h"

struct format {
    const char *name;
    bool is_text; /* the stream is put in text mode before `recognises` and `read` */

    /* Whether the first bytes of a file look like this format. */
    bool (*recognises)(const char *head, size_t length, const struct read_request *request);

    /* As drove_read. The caller frees what a failure leaves in `dataset`. */
    bool (*read)(struct stream *stream, const struct read_request *request, struct dataset *dataset,
                 drove_error *error);
};

/* As drove_read, from a stream that stands at its start. */
bool drove_read_stream(struct stream *stream, const struct read_request *request,
                       struct dataset *dataset, drove_error *error);

extern const struct format drove_packed_format;
extern const struct format drove_idx_format;
extern const struct format drove_npy_format;
extern const struct format drove_libsvm_format;
extern const struct format drove_ratings_format;
extern const struct format drove_table_format;

#endif
