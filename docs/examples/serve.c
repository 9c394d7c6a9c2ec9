/* A scoring loop: loads a model once, and answers each line of standard input as it comes.
 *
 *     ./serve MODEL      for a model of two classes that was trained on LIBSVM rows
 *
 * A request is "id:value id:value ...", and its answer is the chance of the second class. */
#include <drove.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_ENTRIES = 4096
};

struct request {
    size_t count;
    uint32_t ids[MOST_ENTRIES];
    float values[MOST_ENTRIES];
};

/* Whether the whole line is made of entries. */
static int parse(struct request *request, const char *line)
{
    int used = 0;
    char rest = 0;

    request->count = 0;
    while (request->count < MOST_ENTRIES &&
           sscanf(line, "%" SCNu32 ":%f%n", &request->ids[request->count],
                  &request->values[request->count], &used) == 2) {
        request->count++;
        line += used;
    }
    return sscanf(line, " %c", &rest) != 1;
}

/* The handle and the score both cost time in proportion to the request, whatever the model's size.
 */
static void answer(const drove_model *model, const struct request *request)
{
    const size_t starts[] = {0, request->count};
    float chances[2];
    drove_data *row = NULL;
    drove_error error;

    if (drove_data_from_csr(&row, 1, starts, request->ids, request->values, NULL, NULL, &error) ||
        drove_model_predict(model, row, NULL, DROVE_PROBABILITIES, chances, 2, &error)) {
        printf("error: %s\n", error.message);
    } else {
        printf("%.9g\n", chances[1]);
    }
    drove_data_destroy(row);
}

int main(int argc, char **argv)
{
    static struct request request;
    static char line[1 << 20];
    drove_model *model = NULL;
    drove_error error;

    if (drove_model_load(&model, argc > 1 ? argv[1] : "model.drove", &error) != DROVE_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    while (fgets(line, sizeof line, stdin) != NULL) {
        if (parse(&request, line)) {
            answer(model, &request);
        } else {
            printf("error: a request is up to %d of id:value\n", MOST_ENTRIES);
        }
        fflush(stdout);
    }
    drove_model_destroy(model);
    return 0;
}
