/* Telling LIBSVM text from a table. */
#ifndef DROVE_FORMATS_LIBSVM_RECOGNISE_H
#define DROVE_FORMATS_LIBSVM_RECOGNISE_H

#include "formats/read.h"

/* Whether most words of the text are index:value pairs. For a model that was trained on LIBSVM,
 * lines that hold only labels are enough. */
bool drove_libsvm_recognises(const char *text, size_t length, const struct read_request *request);

#endif
