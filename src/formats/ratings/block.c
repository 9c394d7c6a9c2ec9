/* Nearly every line is two whole numbers and a decimal, and takes the fast path. The others are cut
 * into cells as a table's are. */
#include "formats/ratings/block.h"

#include "base/memory.h"
#include "formats/io/decimal.h"
#include "formats/io/text.h"
#include "formats/table/parse/content.h"

#include <math.h>

/* A line's fields, before its ids are looked up. */
struct rating {
    struct cell ids[SIDES];
    uint32_t entities[SIDES]; /* UNSEEN_ENTITY for an id that is not known */
    float value;
};

/* ---- The fast path: each step returns where it stopped, or NULL to give up on the line ---- */

static inline const char *scan_separator(const char *at, char separator)
{
    if (*at != separator) {
        return NULL;
    }
    if (separator == SEPARATOR_COLONS) {
        return at[1] == ':' ? at + 2 : NULL;
    }
    return at + 1;
}

static inline const char *scan_id(const struct ratings_block *block, enum side side, const char *at,
                                  const char *end, struct rating *rating)
{
    uint64_t id = 0;
    const char *stop = append_digits(at, end, &id);

    if (stop == at || stop - at > MAX_ID_DIGITS || (*at == '0' && stop - at > 1)) {
        return NULL;
    }
    rating->ids[side] = (struct cell){at, (size_t)(stop - at)};
    rating->entities[side] = entities_find_number(block->known, side, (uint32_t)id);
    return stop;
}

static inline const char *scan_line(const struct ratings_block *block, const char *at,
                                    const char *end, struct rating *rating)
{
    const struct frame *frame = &block->fields->frame;

    at = scan_id(block, SIDE_USER, at, end, rating);
    at = at != NULL ? scan_separator(at, frame->sample.separator) : NULL;
    at = at != NULL ? scan_id(block, SIDE_ITEM, at, end, rating) : NULL;
    if (frame->width == SIDES) {
        rating->value = NAN;
        return at != NULL && is_line_end(*at) ? at : NULL;
    }
    at = at != NULL ? scan_separator(at, frame->sample.separator) : NULL;
    at = at != NULL ? drove_parse_decimal(at, end, &rating->value) : NULL;
    if (at == NULL || !isfinite(rating->value) ||
        (block->fields->has_counts && rating->value < 0)) {
        return NULL;
    }
    if (frame->width > FIELDS) {
        const char *timestamp = scan_separator(at, frame->sample.separator);
        uint64_t unused = 0;

        at = timestamp != NULL ? append_digits(timestamp, end, &unused) : NULL;
        at = at != timestamp ? at : NULL;
    }
    return at != NULL && is_line_end(*at) ? at : NULL;
}

static bool suits_fast_path(const struct ratings_fields *fields)
{
    const char separator = fields->frame.sample.separator;

    return fields->frame.width <= FIELDS + 1 && fields->places[FIELD_USER] == 0 &&
           fields->places[FIELD_ITEM] == 1 &&
           (fields->places[FIELD_RATING] == 2 || fields->frame.width == SIDES) &&
           strchr(" \t,;|:", separator) != NULL;
}

/* ---- Any line ---- */

static bool read_id(const struct ratings_block *block, enum side side, struct rating *rating,
                    drove_error *error)
{
    const struct record *record = &block->records.record;
    const size_t place = block->fields->places[side == SIDE_USER ? FIELD_USER : FIELD_ITEM];
    const struct cell id = drove_cell_without_zero_fraction(record->cells[place]);
    const char *whose = side == SIDE_USER ? "user" : "item";

    if (id.length == 0) {
        return FAIL_AT(error, block->path, record->line, "the %s is missing", whose);
    }
    if (id.length > MAX_ID_BYTES) {
        return FAIL_AT(error, block->path, record->line,
                       "the id of the %s is longer than the limit of %d bytes", whose,
                       MAX_ID_BYTES);
    }
    rating->ids[side] = id;
    rating->entities[side] = drove_entities_find(block->known, side, id);
    return true;
}

static bool read_value(const struct ratings_block *block, float *value, drove_error *error)
{
    const struct ratings_fields *fields = block->fields;
    const struct record *record = &block->records.record;
    const struct cell cell = cell_at(record, fields->places[FIELD_RATING]);
    const char *path = block->path;
    struct number number;
    const enum content content = drove_content_of(cell, &number);
    const bool is_usable =
        (content == CONTENT_NUMBER || content == CONTENT_BOOLEAN) && isfinite(number.value);
    const bool is_doubtful = number.doubtful == MARK_COMMA && fields->frame.sample.separator != ';';

    *value = is_usable && !is_doubtful ? number.value : NAN;
    if (fields->has_counts && *value < 0) {
        return FAIL_AT(error, path, record->line, "the count \"%.*s\" is negative", SHOW(cell));
    }
    if (!isnan(*value) || fields->ratings_optional) {
        return true;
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

static inline bool add_rating(struct ratings_block *block, const struct rating *rating,
                              drove_error *error)
{
    struct rows *rows = &block->builder.rows;

    if (rows->count == block->builder.row_capacity &&
        !drove_builder_reserve(&block->builder, rows->count + 1, 0, error)) {
        return false;
    }
    for (enum side side = 0; side < SIDES; side++) {
        uint32_t entity = rating->entities[side];

        if (entity == UNSEEN_ENTITY) {
            entity = drove_add_entity_name(&block->new_names, side, rating->ids[side], error);
            if (entity == NO_NAME) {
                return false;
            }
            entity |= NEW_ENTITY;
        }
        rows->columns[SIDES * rows->count + side] = entity;
    }
    if (block->builder.has_weights) {
        rows->weights[rows->count] = weight_of_count(rating->value);
    }
    rows->targets[rows->count++] = rating->value;
    return true;
}

static bool is_unrated(struct cell rating)
{
    struct number number;

    if (rating.length > 0 && is_digit(rating.text[0])) {
        return false;
    }

    const enum content content = drove_content_of(rating, &number);

    return content == CONTENT_MISSING || content == CONTENT_PLACEHOLDER;
}

static bool is_last_line(const struct text_block *text, struct cell line)
{
    const char *after = line.text + line.length;

    return text->is_last && after + strspn(after, " \t\r\n,;") >= text->text + text->length;
}

static bool read_line(struct ratings_block *block, const struct text_block *text, struct cell line,
                      size_t number, drove_error *error)
{
    const struct frame *frame = &block->fields->frame;
    const struct record *record = &block->records.record;
    struct rating rating;

    if (!drove_records_cut(&block->records, line, number, error)) {
        return false;
    }
    if (record->extent == 0 || drove_frame_skips(frame, record)) {
        return true;
    }
    if (!block->fields->ratings_optional && names_totals(record->cells[0]) &&
        is_last_line(text, line)) {
        block->totals_line = number;
        return true;
    }
    if (!record_fits(record, frame->width)) {
        drove_frame_fail_width(frame, record, block->path, error);
        return false;
    }
    if (!block->fields->ratings_optional &&
        is_unrated(cell_at(record, block->fields->places[FIELD_RATING]))) {
        drove_unlabelled_add(&block->unrated, (struct unlabelled_rows){1, number});
        return true;
    }
    return read_id(block, SIDE_USER, &rating, error) && read_id(block, SIDE_ITEM, &rating, error) &&
           read_value(block, &rating.value, error) && add_rating(block, &rating, error);
}

bool drove_ratings_parse(struct ratings_block *block, const struct text_block *text,
                         drove_error *error)
{
    const struct frame *frame = &block->fields->frame;
    const bool may_be_fast = suits_fast_path(block->fields);
    const char *end = text->text + text->length;
    const char *at = text->text;
    size_t line = text->first_line;
    bool done = true;

    /* With no lines of its own, it refuses a quoted cell that goes on in the next line. */
    drove_records_close(&block->records);
    drove_records_open(&block->records, block->path, frame->sample.separator, cell_of(""), 0);
    drove_names_free(&block->new_names);
    block->builder.rows.count = 0;

    for (; at < end && line < frame->first_line; line++) {
        at = next_line(at, end);
    }
    for (; done && at < end; line++) {
        struct rating rating;
        const char *stop = may_be_fast ? scan_line(block, at, end, &rating) : NULL;

        if (stop != NULL) {
            done = add_rating(block, &rating, error);
        } else {
            stop = at + strcspn(at, "\r\n");
            done = read_line(block, text, (struct cell){at, (size_t)(stop - at)}, line, error);
        }
        at = next_line(stop, end);
    }
    return done;
}

void drove_ratings_block_free(struct ratings_block *block)
{
    drove_records_close(&block->records);
    drove_rows_free(&block->builder.rows);
    drove_names_free(&block->new_names);
}
