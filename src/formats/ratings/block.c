/* Nearly every line is two known numbers and a decimal, and takes the quick way. The others are
 * cut into cells as a table's are. */
#include "formats/ratings/block.h"

#include "base/memory.h"
#include "formats/io/decimal.h"
#include "formats/io/text.h"
#include "formats/table/content.h"

#include <math.h>

/* ---- The quick way: each step returns where it stopped, or NULL to give up on the line ---- */

static inline const char *pass_separator(const char *at, char separator)
{
    if (*at != separator) {
        return NULL;
    }
    if (separator == SEPARATOR_COLONS) {
        return at[1] == ':' ? at + 2 : NULL;
    }
    return at + 1;
}

static inline const char *pass_id(const struct ratings_block *block, enum side side, const char *at,
                                  const char *end, uint32_t *entity)
{
    uint64_t id = 0;
    const char *stop = append_digits(at, end, &id);

    if (stop == at || stop - at > MAX_ID_DIGITS || (*at == '0' && stop - at > 1)) {
        return NULL;
    }
    *entity = entities_find_number(block->entities, side, (uint32_t)id);
    if (*entity == UNSEEN_ENTITY) {
        return NULL;
    }
    return pass_separator(stop, block->shape->frame.sample.separator);
}

static inline const char *pass_line(const struct ratings_block *block, const char *at,
                                    const char *end, struct rating *rating)
{
    const struct frame *frame = &block->shape->frame;

    for (enum side side = 0; side < SIDES && at != NULL; side++) {
        at = pass_id(block, side, at, end, &rating->pair[side]);
    }
    at = at != NULL ? drove_parse_decimal(at, end, &rating->value) : NULL;
    if (at == NULL || !isfinite(rating->value)) {
        return NULL;
    }
    if (frame->width > FIELDS) {
        const char *timestamp = pass_separator(at, frame->sample.separator);
        uint64_t unused = 0;

        at = timestamp != NULL ? append_digits(timestamp, end, &unused) : NULL;
        at = at != timestamp ? at : NULL;
    }
    return at != NULL && is_line_end(*at) ? at : NULL;
}

static bool suits_quick_way(const struct ratings_shape *shape)
{
    const char separator = shape->frame.sample.separator;

    return shape->frame.width <= FIELDS + 1 && shape->places[FIELD_USER] == 0 &&
           shape->places[FIELD_ITEM] == 1 && shape->places[FIELD_RATING] == 2 &&
           strchr(" \t,;|:", separator) != NULL;
}

/* ---- The general way ---- */

static bool read_id(struct ratings_block *block, enum side side, uint32_t *entity,
                    drove_error *error)
{
    const struct record *record = &block->records.record;
    const size_t place = block->shape->places[side == SIDE_USER ? FIELD_USER : FIELD_ITEM];
    const struct cell id = drove_cell_without_zero_fraction(record->cells[place]);
    const char *whose = side == SIDE_USER ? "user" : "item";

    if (id.length == 0) {
        return FAIL_AT(error, drove_stream_name(block->stream), record->line, "the %s is missing",
                       whose);
    }
    if (id.length > MAX_ID_BYTES) {
        return FAIL_AT(error, drove_stream_name(block->stream), record->line,
                       "the id of the %s is longer than the limit of %d bytes", whose,
                       MAX_ID_BYTES);
    }
    *entity = drove_entities_find(block->entities, side, id);
    if (*entity != UNSEEN_ENTITY) {
        return true;
    }

    if (!drove_reserve(&block->unseen, &block->unseen_capacity, block->unseen_size + id.length + 1,
                       1, error)) {
        return false;
    }
    memcpy(block->unseen + block->unseen_size, id.text, id.length);
    block->unseen[block->unseen_size + id.length] = '\0';
    block->unseen_size += id.length + 1;
    return true;
}

static bool read_value(const struct ratings_block *block, float *value, drove_error *error)
{
    const struct ratings_shape *shape = block->shape;
    const struct record *record = &block->records.record;
    const struct cell cell = cell_at(record, shape->places[FIELD_RATING]);
    const char *path = drove_stream_name(block->stream);
    struct number number;
    const enum content content = drove_content_of(cell, &number);
    const bool is_usable =
        (content == CONTENT_NUMBER || content == CONTENT_BOOLEAN) && isfinite(number.value);
    const bool is_doubtful = number.doubtful == MARK_COMMA && shape->frame.sample.separator != ';';

    *value = is_usable && !is_doubtful ? number.value : NAN;
    if (!isnan(*value) || shape->ratings_optional) {
        return true;
    }
    if (cell.length == 0) {
        return FAIL_AT(error, path, record->line, "the rating is missing");
    }
    if (is_doubtful) {
        return FAIL_AT(error, path, record->line,
                       "cannot tell whether the comma in the rating \"%.*s\" is decimal or groups "
                       "thousands: save the file with decimal points and no grouping",
                       SHOW(cell));
    }
    return FAIL_AT(error, path, record->line, "the rating \"%.*s\" is not a finite number",
                   SHOW(cell));
}

static bool read_line(struct ratings_block *block, struct cell line, size_t number,
                      drove_error *error)
{
    const struct frame *frame = &block->shape->frame;
    const struct record *record = &block->records.record;
    struct rating *rating = &block->ratings[block->count];

    if (!drove_records_cut(&block->records, line, number, error)) {
        return false;
    }
    if (record->extent == 0 || drove_frame_passes_over(frame, record)) {
        return true;
    }
    if (!record_fits(record, frame->width)) {
        drove_frame_fail_width(frame, record, drove_stream_name(block->stream), error);
        return false;
    }
    if (!read_id(block, SIDE_USER, &rating->pair[SIDE_USER], error) ||
        !read_id(block, SIDE_ITEM, &rating->pair[SIDE_ITEM], error) ||
        !read_value(block, &rating->value, error)) {
        return false;
    }
    block->count++;
    return true;
}

bool drove_ratings_parse(struct ratings_block *block, struct cell text, size_t lines_before,
                         drove_error *error)
{
    const bool may_be_quick = suits_quick_way(block->shape);
    const char *end = text.text + text.length;

    /* With no lines of its own, it refuses a quoted cell that goes on in the next line. */
    drove_records_close(&block->records);
    drove_records_open(&block->records, (struct lines){.stream = block->stream, .drained = true},
                       block->shape->frame.sample.separator);
    block->count = 0;
    block->lines = 0;
    block->unseen_size = 0;

    for (const char *at = text.text; at < end; block->lines++) {
        if (block->count == block->capacity &&
            !drove_reserve(&block->ratings, &block->capacity, block->count + 1,
                           sizeof *block->ratings, error)) {
            return false;
        }

        const char *stop =
            may_be_quick ? pass_line(block, at, end, &block->ratings[block->count]) : NULL;

        if (stop != NULL) {
            block->count++;
        } else {
            for (stop = at; !is_line_end(*stop);) {
                stop++;
            }
            if (!read_line(block, (struct cell){at, (size_t)(stop - at)},
                           lines_before + block->lines + 1, error)) {
                return false;
            }
        }
        at = stop + 1 + (stop[0] == '\r' && stop + 1 < end && stop[1] == '\n');
    }
    return true;
}

void drove_ratings_block_free(struct ratings_block *block)
{
    drove_records_close(&block->records);
    free(block->ratings);
    free(block->unseen);
}
