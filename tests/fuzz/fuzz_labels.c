/* The input is the file of labels, text or an array, for four rows. */
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const uint8_t four_rows[] = {0, 0, 8, 1, 0, 0, 0, 4, 10, 20, 30, 40};
    static const enum task tasks[] = {TASK_AUTO, TASK_CLASSIFY, TASK_REGRESS};
    static struct memory_file data;
    static struct memory_file labels;

    fill_file(&data, four_rows, sizeof four_rows);
    fill_file(&labels, bytes, size);
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        read_twice(data.path,
                   &(struct read_settings){.labels_path = labels.path, .task = tasks[i]});
    }
    return 0;
}
