#include "data/dataset.h"

#include <stdlib.h>

void drove_rows_free(struct rows *rows)
{
    if (rows->mapping != NULL) {
        rows->mapping->close(rows->mapping, rows);
    }
    free(rows->starts);
    free(rows->columns);
    if (!rows->values_are_lent) {
        free(rows->values);
    }
    free(rows->bytes);
    free(rows->targets);
    free(rows->weights);
    free(rows->difficulties);
    drove_texts_free(&rows->texts);
    *rows = (struct rows){0};
}

void drove_dataset_free(struct dataset *dataset)
{
    drove_schema_free(&dataset->schema);
    drove_rows_free(&dataset->rows);
    free(dataset->frequencies);
    *dataset = (struct dataset){0};
}
