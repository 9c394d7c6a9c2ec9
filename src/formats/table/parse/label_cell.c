#include "formats/table/parse/label_cell.h"

#include "data/classes.h"
#include "formats/io/decimal.h"

/* Replaces a word by the first spelling that has its key. */
static bool meet_word(struct label_speller *speller, struct cell *word, drove_error *error)
{
    uint32_t *slot = drove_folded_slot(&speller->index, *word, error);

    if (slot == NULL) {
        return false;
    }
    if (*slot == NO_NAME) {
        *slot = drove_names_add(&speller->words, word->text, word->length, error);
        return *slot != NO_NAME;
    }
    *word = cell_of(name_at(&speller->words, *slot));
    return true;
}

bool drove_speller_adopt(struct label_speller *speller, const struct names *classes,
                         drove_error *error)
{
    for (size_t i = 0; i < classes->count; i++) {
        struct cell word = cell_of(name_at(classes, i));

        if (!meet_word(speller, &word, error)) {
            return false;
        }
    }
    return true;
}

/* One character keeps its case: where letters are the classes, "a" is not "A". */
static bool is_one_character(struct cell cell)
{
    return cell.length == 1 || (cell.length == 2 && (unsigned char)cell.text[0] >= 0xC0);
}

static bool spell_word(struct label_speller *speller, const struct table *table, size_t line,
                       struct cell *label, drove_error *error)
{
    const struct cell given = *label;

    if (given.length == 0 || is_one_character(given) || speller->words.count > MAX_CLASSES ||
        drove_names_find(&speller->words, given.text, given.length) != NO_NAME) {
        return true;
    }
    if (!meet_word(speller, label, error)) {
        return false;
    }
    if (!speller->has_warned && !cells_equal(*label, given)) {
        drove_warn(warnings_of(table), "%s:%zu: the label \"%.*s\" is read as \"%.*s\"",
                   table->path, line, SHOW(given), SHOW(*label));
        speller->has_warned = true;
    }
    return true;
}

bool drove_speller_spell(struct label_speller *speller, struct table *table,
                         const struct record *row, size_t place, struct cell *label,
                         drove_error *error)
{
    struct number number;
    unsigned mark = 0;
    float value = 0;

    *label = row->cells[place];
    if (!drove_number_read(*label, &number)) {
        return spell_word(speller, table, row->line, label, error);
    }
    if (!drove_table_settle_mark(table, row, place, &number, &mark, error)) {
        return false;
    }

    const char *end = label->text + label->length;

    if (mark == MARK_COMMA || drove_parse_decimal(label->text, end, &value) != end) {
        *label = drove_number_plain(*label, mark, speller->plain);
    }
    return true;
}

void drove_speller_free(struct label_speller *speller)
{
    drove_folded_free(&speller->index);
    drove_names_free(&speller->words);
}
