#include "formats/table/parse/cell.h"

/* Space, tab, no-break space, narrow no-break space, ideographic space, byte-order mark. */
#define PADDING " |\t|\u00A0|\u202F|\u3000|\uFEFF|"

static bool reads_as(const char *text, const char *entry, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if ((is_capital(text[i]) ? text[i] - 'A' + 'a' : text[i]) != entry[i]) {
            return false;
        }
    }
    return true;
}

/* Moves `list` past its first entry. */
static struct cell next_entry(const char **list)
{
    struct cell entry = {*list, 0};

    while (entry.text[entry.length] != '|') {
        entry.length++;
    }
    *list += entry.length + 1;
    return entry;
}

bool drove_cell_is_one_of(struct cell cell, const char *list)
{
    while (*list != '\0') {
        const struct cell entry = next_entry(&list);

        if (entry.length == cell.length && reads_as(cell.text, entry.text, entry.length)) {
            return true;
        }
    }
    return false;
}

bool drove_cell_strip_prefix(struct cell *cell, const char *list)
{
    while (*list != '\0') {
        const struct cell entry = next_entry(&list);

        if (entry.length <= cell->length && reads_as(cell->text, entry.text, entry.length)) {
            *cell = cell_from(*cell, entry.length);
            return true;
        }
    }
    return false;
}

bool drove_cell_strip_suffix(struct cell *cell, const char *list)
{
    while (*list != '\0') {
        const struct cell entry = next_entry(&list);

        if (entry.length <= cell->length &&
            reads_as(cell->text + cell->length - entry.length, entry.text, entry.length)) {
            cell->length -= entry.length;
            return true;
        }
    }
    return false;
}

struct cell drove_cell_trim(struct cell cell)
{
    while (cell.length > 0 && !is_visible_ascii(cell.text[0])) {
        if (!drove_cell_strip_prefix(&cell, PADDING)) {
            break;
        }
    }
    while (cell.length > 0 && !is_visible_ascii(cell.text[cell.length - 1])) {
        if (!drove_cell_strip_suffix(&cell, PADDING)) {
            break;
        }
    }
    return cell;
}

struct cell drove_cell_without_zero_fraction(struct cell cell)
{
    if (cell.length < 3 || cell.text[cell.length - 1] != '0') {
        return cell;
    }

    const size_t mark = cell.length - 2;

    if (cell.text[mark] != '.' && cell.text[mark] != ',') {
        return cell;
    }
    for (size_t i = cell.text[0] == '-'; i < mark; i++) {
        if (!is_digit(cell.text[i])) {
            return cell;
        }
    }
    return (struct cell){cell.text, mark};
}

int drove_cell_shown_length(struct cell cell)
{
    size_t length = 0;

    while (length < smaller(cell.length, MAX_SHOWN) && (unsigned char)cell.text[length] >= ' ') {
        length++;
    }
    while (length > 0 && length < cell.length && (cell.text[length] & 0xC0) == 0x80) {
        length--;
    }
    return (int)length;
}
