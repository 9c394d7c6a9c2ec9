/* gzip goes through zlib, since libarchive does not check its CRC, and zstd through libzstd where
 * there is one, since libarchive refuses long windows. The rest goes through libarchive. */
#include "config.h"

#include "base/sizes.h"
#include "formats/io/layer.h"

#include <limits.h>
#include <string.h>
#include <zlib.h>

#ifdef HAVE_LIBARCHIVE
#include <archive.h>
#include <errno.h>
#endif

#ifdef HAVE_LIBZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif

#define GZIP_ONLY (16 + MAX_WBITS)

struct gzip {
    struct layer layer;
    z_stream zlib;
    bool between_members;
};

static bool check_inflate(const struct gzip *gzip, int status, drove_error *error)
{
    if (status == Z_OK || status == Z_STREAM_END) {
        return true;
    }
    if (status == Z_MEM_ERROR) {
        return FAIL(error, DROVE_NO_MEMORY, "out of memory: cannot decompress %s",
                    gzip->layer.name);
    }
    if (status == Z_BUF_ERROR) {
        return FAIL_AT(error, gzip->layer.name, 0, "the gzip data is truncated");
    }
    return FAIL_AT(error, gzip->layer.name, 0, "the gzip data is damaged: %s",
                   gzip->zlib.msg != NULL ? gzip->zlib.msg : zError(status));
}

/* Tapes and block devices pad a file with zeros, which gzip itself ignores. */
static bool skip_padding(struct layer *file, drove_error *error)
{
    while (drove_layer_look_ahead(file, 1, error)) {
        if (file->count == 0 || layer_bytes(file)[0] != 0) {
            return true;
        }
        layer_use(file, 1);
    }
    return false;
}

static bool produce_gzip(struct layer *layer, char *buffer, size_t size, size_t *length,
                         drove_error *error)
{
    struct gzip *gzip = (struct gzip *)layer;
    struct layer *below = layer->below;

    for (*length = 0; *length == 0;) {
        if (!drove_layer_look_ahead(below, 1, error) ||
            (gzip->between_members && !skip_padding(below, error))) {
            return false;
        }
        if (gzip->between_members && below->count == 0) {
            return true;
        }

        gzip->zlib.next_in = (Bytef *)layer_bytes(below);
        gzip->zlib.avail_in = (uInt)below->count;
        gzip->zlib.next_out = (Bytef *)buffer;
        gzip->zlib.avail_out = (uInt)smaller(size, UINT_MAX);

        const int status = inflate(&gzip->zlib, Z_NO_FLUSH);

        if (!check_inflate(gzip, status, error)) {
            return false;
        }
        layer_use(below, below->count - gzip->zlib.avail_in);
        *length = (size_t)((char *)gzip->zlib.next_out - buffer);
        gzip->between_members = status == Z_STREAM_END;
        if (gzip->between_members) {
            inflateReset(&gzip->zlib);
        }
    }
    return true;
}

static void release_gzip(struct layer *layer)
{
    inflateEnd(&((struct gzip *)layer)->zlib);
}

static bool push_gzip(struct layer **top, drove_error *error)
{
    struct gzip *gzip = drove_layer_push(top, sizeof *gzip, error);

    if (gzip == NULL) {
        return false;
    }
    gzip->layer.produce = produce_gzip;
    gzip->layer.release = release_gzip;
    return check_inflate(gzip, inflateInit2(&gzip->zlib, GZIP_ONLY), error);
}

#ifdef HAVE_LIBARCHIVE

struct filter {
    struct layer layer;
    struct archive *archive;
    const char *method;
    bool empty;
    la_int64_t fed; /* compressed bytes handed to libarchive */
    drove_error failure_below;
};

static la_ssize_t feed_archive(struct archive *archive, void *context, const void **bytes)
{
    struct filter *filter = context;
    struct layer *below = filter->layer.below;

    (void)archive;
    if (!drove_layer_look_ahead(below, 1, &filter->failure_below)) {
        return ARCHIVE_FATAL;
    }

    const size_t count = below->count;

    *bytes = layer_bytes(below);
    layer_use(below, count);
    filter->fed += (la_int64_t)count;
    return (la_ssize_t)count;
}

static bool fail_archive(const struct filter *filter, drove_error *error)
{
    if (filter->failure_below.status != DROVE_OK) {
        *error = filter->failure_below;
        return false;
    }
    if (filter->archive == NULL || archive_errno(filter->archive) == ENOMEM) {
        return FAIL(error, DROVE_NO_MEMORY, "out of memory: cannot decompress %s",
                    filter->layer.name);
    }
    return FAIL_AT(error, filter->layer.name, 0, "the %s data is truncated or damaged",
                   filter->method);
}

static bool produce_filtered(struct layer *layer, char *buffer, size_t size, size_t *length,
                             drove_error *error)
{
    struct filter *filter = (struct filter *)layer;
    const la_ssize_t got = filter->empty ? 0 : archive_read_data(filter->archive, buffer, size);

    if (got < 0) {
        return fail_archive(filter, error);
    }
    *length = (size_t)got;

    /* libarchive stops quietly at a later part whose first bytes are damaged. */
    if (got == 0 && !drove_layer_look_ahead(layer->below, 1, error)) {
        return false;
    }
    if (got == 0 &&
        (layer->below->count > 0 || archive_filter_bytes(filter->archive, -1) != filter->fed)) {
        return fail_archive(filter, error);
    }
    return true;
}

static void release_filter(struct layer *layer)
{
    archive_read_free(((struct filter *)layer)->archive);
}

static int support_method(struct archive *archive, const char *method)
{
    if (strcmp(method, "bzip2") == 0) {
        return archive_read_support_filter_bzip2(archive);
    }
    if (strcmp(method, "xz") == 0) {
        return archive_read_support_filter_xz(archive);
    }
    return archive_read_support_filter_zstd(archive);
}

static bool push_filter(struct layer **top, const char *method, drove_error *error)
{
    struct filter *filter = drove_layer_push(top, sizeof *filter, error);
    struct archive_entry *entry = NULL;

    if (filter == NULL) {
        return false;
    }
    filter->layer.produce = produce_filtered;
    filter->layer.release = release_filter;
    filter->method = method;
    filter->archive = archive_read_new();
    if (filter->archive == NULL) {
        return fail_archive(filter, error);
    }

    /* A warning here means that libarchive would start an outside program. */
    if (support_method(filter->archive, method) != ARCHIVE_OK) {
        return FAIL_AT(error, filter->layer.name, 0,
                       "this system's libarchive cannot read %s: decompress the file first",
                       method);
    }
    if (archive_read_support_format_raw(filter->archive) != ARCHIVE_OK ||
        archive_read_support_format_empty(filter->archive) != ARCHIVE_OK ||
        archive_read_open(filter->archive, filter, NULL, feed_archive, NULL) != ARCHIVE_OK ||
        archive_filter_code(filter->archive, 0) == ARCHIVE_FILTER_NONE) {
        return fail_archive(filter, error);
    }

    const int status = archive_read_next_header(filter->archive, &entry);

    filter->empty = status == ARCHIVE_EOF;
    return status == ARCHIVE_OK || filter->empty || fail_archive(filter, error);
}

#else

static bool push_filter(struct layer **top, const char *method, drove_error *error)
{
    return FAIL_AT(
        error, (*top)->name, 0,
        "drove was built without libarchive and cannot read %s: decompress the file first", method);
}

#endif

#ifdef HAVE_LIBZSTD

struct zstd {
    struct layer layer;
    ZSTD_DCtx *context;
    bool between_frames;
};

static bool fail_zstd(const struct layer *layer, ZSTD_ErrorCode code, drove_error *error)
{
    if (code == ZSTD_error_memory_allocation) {
        return FAIL(error, DROVE_NO_MEMORY, "out of memory: cannot decompress %s", layer->name);
    }
    return FAIL_AT(error, layer->name, 0, "the zstd data is truncated or damaged");
}

static bool produce_zstd(struct layer *layer, char *buffer, size_t size, size_t *length,
                         drove_error *error)
{
    struct zstd *zstd = (struct zstd *)layer;
    struct layer *below = layer->below;
    ZSTD_outBuffer out = {.size = size};

    out.dst = buffer;
    for (*length = 0; *length == 0; *length = out.pos) {
        if (!drove_layer_look_ahead(below, 1, error)) {
            return false;
        }
        if (zstd->between_frames && below->count == 0) {
            return true;
        }

        ZSTD_inBuffer in = {layer_bytes(below), below->count, 0};
        const size_t status = ZSTD_decompressStream(zstd->context, &out, &in);

        if (ZSTD_isError(status) || (in.size == 0 && out.pos == 0 && status != 0)) {
            return fail_zstd(layer, ZSTD_getErrorCode(status), error);
        }
        layer_use(below, in.pos);
        zstd->between_frames = status == 0;
    }
    return true;
}

static void release_zstd(struct layer *layer)
{
    ZSTD_freeDCtx(((struct zstd *)layer)->context);
}

static bool push_zstd(struct layer **top, drove_error *error)
{
    struct zstd *zstd = drove_layer_push(top, sizeof *zstd, error);

    if (zstd == NULL) {
        return false;
    }
    zstd->layer.produce = produce_zstd;
    zstd->layer.release = release_zstd;
    zstd->context = ZSTD_createDCtx();
    if (zstd->context == NULL) {
        return fail_zstd(*top, ZSTD_error_memory_allocation, error);
    }
    ZSTD_DCtx_setParameter(zstd->context, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return true;
}

#else

static bool push_zstd(struct layer **top, drove_error *error)
{
    return push_filter(top, "zstd", error);
}

#endif

static bool starts_with(const struct layer *layer, size_t offset, const char *magic)
{
    return layer->count >= offset + strlen(magic) &&
           memcmp(layer_bytes(layer) + offset, magic, strlen(magic)) == 0;
}

bool drove_push_decompressor(struct layer **top, drove_error *error)
{
    const struct layer *file = *top;

    if (!drove_layer_look_ahead(*top, 10, error)) {
        return false;
    }
    if (starts_with(file, 0, "\x1F\x8B\x08")) {
        return push_gzip(top, error);
    }

    /* "BZh" could begin a text, so the mark of a first block, or of the end, must follow. */
    if (starts_with(file, 0, "BZh") &&
        (starts_with(file, 4, "1AY&SY") || starts_with(file, 4, "\x17rE8P\x90"))) {
        return push_filter(top, "bzip2", error);
    }
    if (starts_with(file, 0, "\3757zXZ")) {
        return push_filter(top, "xz", error);
    }

    /* pzstd begins with a frame that is to be skipped. */
    if (starts_with(file, 0, "\x28\xB5\x2F\xFD") || starts_with(file, 0, "P*M\x18")) {
        return push_zstd(top, error);
    }
    return true;
}
