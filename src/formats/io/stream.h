/* The bytes of a file, a pipe or standard input, decompressed. */
#ifndef DROVE_FORMATS_IO_STREAM_H
#define DROVE_FORMATS_IO_STREAM_H

#include "base/error.h"

struct stream;

struct stream *drove_stream_open(const char *path, drove_error *error);

/* Stands for data that is already in memory: it has a name and can be rewound, but not read. */
struct stream *drove_stream_of_nothing(const char *name, drove_error *error);

void drove_stream_close(struct stream *stream);

/* For messages: the path, or "standard input". */
const char *drove_stream_name(const struct stream *stream);

/* Before the first read: from here on the stream is text, turned from `encoding` (NULL is UTF-8)
 * into valid UTF-8 with no byte-order mark and no zero byte. Line ends are left as they are. */
bool drove_stream_as_text(struct stream *stream, const char *encoding, drove_error *error);

/* The next `wanted` bytes, fewer at the end, without using them up. */
bool drove_stream_peek(struct stream *stream, size_t wanted, const char **bytes, size_t *length,
                       drove_error *error);

/* Fills the buffer. `*length` is less than `size` only at the end. */
bool drove_stream_read(struct stream *stream, void *buffer, size_t size, size_t *length,
                       drove_error *error);

/* Before the first read: allows rewinding. A pipe is then spooled to a temporary file. */
bool drove_stream_keep(struct stream *stream, drove_error *error);
bool drove_stream_can_rewind(const struct stream *stream);
bool drove_stream_rewind(struct stream *stream, drove_error *error);

/* Before the first read: makes the stream a plain file, by a temporary copy if it is not one. */
bool drove_stream_spool(struct stream *stream, drove_error *error);

/* The descriptor of a regular file that needs no decompressing or converting, else -1. It stays
 * the stream's. */
int drove_stream_plain_file(const struct stream *stream);

/* Of a plain file only. Any thread may read, and `*length` is less than `size` only at the end. */
size_t drove_stream_size(const struct stream *stream);
bool drove_stream_read_at(const struct stream *stream, size_t offset, void *buffer, size_t size,
                          size_t *length, drove_error *error);

#endif
