#include "formats/table/table.h"

#include "formats/labels/label_text.h"
#include "formats/table/parse/content.h"

/* Among numbers, whatever marks a missing number marks a missing label. Among words, the quotes in
 * "NA" make it a word, as R writes North America. */
bool drove_table_lacks_label(const struct table *table, const struct record *row, size_t place)
{
    const struct schema *schema = table->request->schema;
    const struct cell label = row->cells[place];
    const bool is_mark = label_is_missing(label.text, label.length);

    if (!is_mark && !drove_is_missing(label)) {
        return false;
    }

    const bool is_known_class =
        schema != NULL && drove_names_find(&schema->classes, label.text, label.length) != NO_NAME;

    if (table->frame.holds_numbers[place] && !is_known_class) {
        return true;
    }

    const bool is_quoted = table->request->columns != NULL || drove_record_quotes(row, label);

    return is_mark && (label.length == 0 || !is_quoted || (schema != NULL && !is_known_class));
}
