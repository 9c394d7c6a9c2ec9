/* Binary files that people take for data, and that would otherwise be blamed on their encoding. */
#ifndef DROVE_FORMATS_FOREIGN_H
#define DROVE_FORMATS_FOREIGN_H

#include "formats/io/stream.h"

/* Before the stream is put in text mode: fails if it is such a file, saying which. */
bool drove_refuse_foreign(struct stream *stream, drove_error *error);

#endif
