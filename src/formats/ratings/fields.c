/* A header's names decide where they are the usual ones. The other columns are taken in order. */
#include "formats/ratings/fields.h"

#include "formats/table/parse/content.h"

#define NOWHERE SIZE_MAX

/* No rating is so large, and any date as 19991231 or in seconds is. */
#define LEAST_TIMESTAMP 1e7F

/* Each may be followed by "id", with or without a space or an underscore. */
static const char *const field_names[FIELDS] = {
    [FIELD_USER] = "user|u|uid|customer|member|reviewer|username|",
    [FIELD_ITEM] = "item|i|iid|movie|film|product|book|isbn|asin|song|track|artist|business|",
    [FIELD_RATING] = "rating|ratings|r|score|stars|overall|book-rating|label|target|",
};

#define TIME_NAMES "timestamp|time|date|datetime|ts|"
#define INDEX_NAMES "|id|index|row|unnamed: 0|"

static bool names_field(struct cell name, enum field field)
{
    return drove_cell_is_one_of(name, field_names[field]) ||
           (field != FIELD_RATING && drove_cell_strip_suffix(&name, "_id|-id| id|id|") &&
            drove_cell_is_one_of(name, field_names[field]));
}

static bool expect_names(struct header_hints *hints, drove_error *error)
{
    static const char *const names[] = {"user", "userid", "item", "itemid", "movieid", "rating"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!drove_hints_add(hints, cell_of(names[i]), error)) {
            return false;
        }
    }
    return true;
}

static size_t find_named(const struct frame *frame, enum field field)
{
    for (size_t place = 0; place < frame->width; place++) {
        if (names_field(drove_frame_name(frame, place), field)) {
            return place;
        }
    }
    return NOWHERE;
}

static bool holds_times(const struct frame *frame, size_t place)
{
    size_t rows = 0;
    size_t times = 0;

    for (size_t i = frame->first_record; i < frame->sample.count; i++) {
        struct number number;
        const enum content content =
            drove_content_of(cell_at(&frame->sample.records[i], place), &number);

        rows++;
        times += content == CONTENT_DATE ||
                 (content == CONTENT_NUMBER && number.value > LEAST_TIMESTAMP);
    }
    return 2 * times > rows;
}

static bool is_spare(const struct ratings_fields *fields, size_t place, enum field field)
{
    const struct frame *frame = &fields->frame;
    const struct cell name = drove_frame_name(frame, place);
    const bool is_index = frame->header != NULL && place == 0 && frame->width > FIELDS &&
                          drove_cell_is_one_of(name, INDEX_NAMES);

    for (size_t other = 0; other < FIELDS; other++) {
        if (fields->places[other] == place) {
            return false;
        }
    }
    return !is_index && !drove_cell_is_one_of(name, TIME_NAMES) &&
           (field != FIELD_RATING ||
            (!holds_times(frame, place) && !drove_frame_is_empty(frame, place)));
}

static void place_fields(struct ratings_fields *fields)
{
    for (enum field field = 0; field < FIELDS; field++) {
        fields->places[field] = find_named(&fields->frame, field);
    }
    for (enum field field = 0; field < FIELDS; field++) {
        for (size_t place = 0; place < fields->frame.width; place++) {
            if (fields->places[field] == NOWHERE && is_spare(fields, place, field)) {
                fields->places[field] = place;
            }
        }
    }
}

/* Of more than three columns, the user should know which were used unless the rest are times. */
static void warn_of_choice(const struct ratings_fields *fields, const char *path,
                           const struct warnings *warnings)
{
    const struct frame *frame = &fields->frame;
    bool all_named = true;
    bool has_others = false;

    for (enum field field = 0; field < FIELDS; field++) {
        all_named = all_named && find_named(frame, field) != NOWHERE;
    }
    for (size_t place = 0; place < frame->width && !has_others; place++) {
        has_others = is_spare(fields, place, FIELD_RATING);
    }
    if (has_others && !all_named && (fields->has_ratings || fields->has_counts)) {
        drove_warn(warnings, "%s: the columns %zu, %zu and %zu are read as user, item and %s", path,
                   fields->places[FIELD_USER] + 1, fields->places[FIELD_ITEM] + 1,
                   fields->places[FIELD_RATING] + 1, fields->has_counts ? "count" : "rating");
    }
}

static void choose_third_field(struct ratings_fields *fields, const struct read_request *request)
{
    const struct schema *schema = request->schema;
    const bool is_there = fields->places[FIELD_RATING] != NOWHERE;
    const bool only_predicts = request->labels_optional && request->sink != NULL;

    if ((schema != NULL ? schema->task : request->settings->task) == TASK_NONE) {
        fields->has_counts = is_there && !only_predicts && !request->settings->only_pairs;
        fields->ratings_optional = !fields->has_counts;
    } else {
        fields->has_ratings = is_there;
        fields->ratings_optional = schema != NULL && request->labels_optional;
    }
}

bool drove_ratings_find_fields(struct ratings_fields *fields, struct stream *stream,
                               const struct read_request *request, drove_error *error)
{
    const char *path = drove_stream_name(stream);
    struct header_hints hints = {.names = {.folding = FOLD_NAME}};
    const bool framed = expect_names(&hints, error) &&
                        drove_frame_open(&fields->frame, stream, (struct prose){0}, error) &&
                        drove_frame_find(&fields->frame, &hints, error);

    drove_folded_free(&hints.names);
    if (!framed) {
        return false;
    }
    place_fields(fields);
    choose_third_field(fields, request);

    if (fields->places[FIELD_USER] == NOWHERE || fields->places[FIELD_ITEM] == NOWHERE ||
        (fields->places[FIELD_RATING] == NOWHERE && !fields->ratings_optional)) {
        return FAIL_AT(error, path, fields->frame.first_line,
                       "expected \"user item rating\", but there is no column for the %s",
                       fields->places[FIELD_ITEM] == NOWHERE ? "item"
                                                             : "rating (--implicit needs none)");
    }
    drove_frame_warn_of_top(&fields->frame, path, &request->settings->warnings);
    warn_of_choice(fields, path, &request->settings->warnings);
    return true;
}
