#include "formats/io/stream.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "formats/io/layer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct stream {
    char *name;
    int descriptor;
    bool seekable;
    struct layer *top;

    /* What has to be done to the file's bytes. */
    bool compressed;
    bool decoded;
    const char *encoding;
};

struct file_layer {
    struct layer layer;
    int descriptor;
};

static bool produce_file(struct layer *layer, char *buffer, size_t size, size_t *length,
                         drove_error *error)
{
    const struct file_layer *file = (struct file_layer *)layer;
    ssize_t got = 0;

    do {
        got = read(file->descriptor, buffer, size);
    } while (got < 0 && errno == EINTR);

    if (got < 0) {
        return FAIL_SYSTEM(error, layer->name, "read");
    }
    *length = (size_t)got;
    return true;
}

static bool push_file(struct stream *stream, drove_error *error)
{
    struct file_layer *file = drove_layer_push(&stream->top, sizeof *file, error);

    if (file == NULL) {
        return false;
    }
    file->layer.produce = produce_file;
    file->layer.name = stream->name;
    file->descriptor = stream->descriptor;
    return true;
}

static void pop_all(struct stream *stream)
{
    while (stream->top != NULL) {
        drove_layer_pop(&stream->top);
    }
}

static bool open_file(struct stream *stream, const char *path, drove_error *error)
{
    const bool standard = strcmp(path, "-") == 0;
    const char *name = standard ? "standard input" : path;
    struct stat status;

    stream->name = drove_copy_text(name, strlen(name), error);
    if (stream->name == NULL) {
        return false;
    }

    stream->descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (stream->descriptor < 0 || fstat(stream->descriptor, &status) != 0) {
        return FAIL_SYSTEM(error, name, "open");
    }

    /* Standard input may be a file of which the caller has used a part. */
    stream->seekable = S_ISREG(status.st_mode) && lseek(stream->descriptor, 0, SEEK_CUR) == 0;
    return true;
}

struct stream *drove_stream_open(const char *path, drove_error *error)
{
    struct stream *stream = drove_allocate(1, sizeof *stream, error);

    if (stream == NULL) {
        return NULL;
    }
    stream->descriptor = -1;
    if (!open_file(stream, path, error) || !push_file(stream, error) ||
        !drove_push_decompressor(&stream->top, error)) {
        drove_stream_close(stream);
        return NULL;
    }
    stream->compressed = stream->top->below != NULL;
    return stream;
}

struct stream *drove_stream_of_nothing(const char *name, drove_error *error)
{
    struct stream *stream = drove_allocate(1, sizeof *stream, error);

    if (stream == NULL) {
        return NULL;
    }
    *stream = (struct stream){.descriptor = -1, .seekable = true};
    stream->name = drove_copy_text(name, strlen(name), error);
    if (stream->name == NULL) {
        free(stream);
        return NULL;
    }
    return stream;
}

void drove_stream_close(struct stream *stream)
{
    if (stream == NULL) {
        return;
    }
    pop_all(stream);
    if (stream->descriptor >= 0) {
        close(stream->descriptor);
    }
    free(stream->name);
    free(stream);
}

const char *drove_stream_name(const struct stream *stream)
{
    return stream->name;
}

bool drove_stream_as_text(struct stream *stream, const char *encoding, drove_error *error)
{
    if (stream->decoded) {
        return true;
    }
    stream->decoded = true;
    stream->encoding = encoding;
    return drove_push_decoder(&stream->top, encoding, error);
}

bool drove_stream_peek(struct stream *stream, size_t wanted, const char **bytes, size_t *length,
                       drove_error *error)
{
    if (!drove_layer_look_ahead(stream->top, larger(wanted, 1), error)) {
        return false;
    }
    *bytes = layer_bytes(stream->top);
    *length = smaller(wanted, stream->top->count);
    return true;
}

bool drove_stream_read(struct stream *stream, void *buffer, size_t size, size_t *length,
                       drove_error *error)
{
    struct layer *top = stream->top;

    for (*length = 0; *length < size && (top->count > 0 || !top->ended);) {
        char *next = (char *)buffer + *length;
        const size_t missing = size - *length;
        size_t got = 0;

        /* A large read goes straight into the caller's buffer. */
        if (top->count == 0 && missing >= LAYER_CHUNK) {
            if (!top->produce(top, next, missing, &got, error)) {
                return false;
            }
            top->ended = got == 0;
        } else {
            if (!drove_layer_look_ahead(top, 1, error)) {
                return false;
            }
            got = smaller(missing, top->count);
            memcpy(next, layer_bytes(top), got);
            layer_use(top, got);
        }
        *length += got;
    }
    return true;
}

/* Copies all that the layer produces into a file. */
static bool drain(struct layer *layer, int descriptor, const char *path, drove_error *error)
{
    while (drove_layer_look_ahead(layer, 1, error)) {
        if (layer->count == 0) {
            return true;
        }

        const ssize_t written = write(descriptor, layer_bytes(layer), layer->count);

        if (written < 0 && errno != EINTR) {
            return FAIL_SYSTEM(error, path, "write a temporary copy of the input");
        }
        layer_use(layer, written < 0 ? 0 : (size_t)written);
    }
    return false;
}

bool drove_stream_spool(struct stream *stream, drove_error *error)
{
    const char *chosen = getenv("TMPDIR");
    const char *folder = chosen != NULL && chosen[0] != '\0' ? chosen : "/tmp";
    char path[PATH_MAX];

    if (drove_stream_plain_file(stream) >= 0) {
        return true;
    }
    snprintf(path, sizeof path, "%s/drove-XXXXXX", folder);

    const int spool = mkostemp(path, O_CLOEXEC);

    if (spool < 0) {
        return FAIL_SYSTEM(error, folder, "make a temporary copy of the input");
    }
    unlink(path);
    if (!drain(stream->top, spool, folder, error)) {
        close(spool);
        return false;
    }

    /* The copy is already decompressed and decoded. */
    close(stream->descriptor);
    stream->descriptor = spool;
    stream->seekable = true;
    stream->compressed = false;
    stream->encoding = NULL;
    return drove_stream_rewind(stream, error);
}

bool drove_stream_keep(struct stream *stream, drove_error *error)
{
    return stream->seekable || drove_stream_spool(stream, error);
}

bool drove_stream_can_rewind(const struct stream *stream)
{
    return stream->seekable;
}

bool drove_stream_rewind(struct stream *stream, drove_error *error)
{
    if (stream->descriptor < 0) {
        return true;
    }
    if (lseek(stream->descriptor, 0, SEEK_SET) != 0) {
        return FAIL_SYSTEM(error, stream->name, "read a second time");
    }
    pop_all(stream);
    return push_file(stream, error) &&
           (!stream->compressed || drove_push_decompressor(&stream->top, error)) &&
           (!stream->decoded || drove_push_decoder(&stream->top, stream->encoding, error));
}

int drove_stream_plain_file(const struct stream *stream)
{
    const bool plain = stream->seekable && !stream->compressed && stream->encoding == NULL;

    return plain ? stream->descriptor : -1;
}

size_t drove_stream_size(const struct stream *stream)
{
    struct stat status;

    return fstat(stream->descriptor, &status) == 0 ? (size_t)status.st_size : 0;
}

bool drove_stream_read_at(const struct stream *stream, size_t offset, void *buffer, size_t size,
                          size_t *length, drove_error *error)
{
    for (*length = 0; *length < size;) {
        const ssize_t got = pread(stream->descriptor, (char *)buffer + *length, size - *length,
                                  (off_t)(offset + *length));

        if (got == 0) {
            break;
        }
        if (got < 0 && errno != EINTR) {
            return FAIL_SYSTEM(error, stream->name, "read");
        }
        *length += got < 0 ? 0 : (size_t)got;
    }
    return true;
}
