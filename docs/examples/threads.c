/* One model serves many threads with no lock. Each has its own request and its own error.
 *
 *     ./threads MODEL      for a model that was trained on LIBSVM rows with classes
 */
#include <drove.h>
#include <pthread.h>
#include <stdio.h>

enum {
    REQUESTS = 8
};

struct request {
    pthread_t thread;
    const drove_model *model;
    uint32_t feature; /* the row holds this one, with the value 1 */
    float class;
    drove_error error;
};

static void *serve(void *context)
{
    struct request *request = context;
    const size_t starts[] = {0, 1};
    const float value = 1;
    drove_data *row = NULL;

    if (drove_data_from_csr(&row, 1, starts, &request->feature, &value, NULL, NULL,
                            &request->error) == DROVE_OK) {
        drove_model_predict(request->model, row, NULL, DROVE_CLASSES, &request->class, 1,
                            &request->error);
    }
    drove_data_destroy(row);
    return NULL;
}

int main(int argc, char **argv)
{
    struct request requests[REQUESTS];
    drove_model *model = NULL;
    drove_error error;
    size_t started = 0;
    size_t answered = 0;

    if (drove_model_load(&model, argc > 1 ? argv[1] : "model.drove", &error) != DROVE_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    for (; started < REQUESTS; started++) {
        requests[started] = (struct request){.model = model, .feature = (uint32_t)started + 1};
        if (pthread_create(&requests[started].thread, NULL, serve, &requests[started]) != 0) {
            break;
        }
    }
    for (size_t i = 0; i < started; i++) {
        pthread_join(requests[i].thread, NULL);
        if (requests[i].error.status == DROVE_OK) {
            puts(drove_model_label(model, (size_t)requests[i].class));
            answered++;
        } else {
            fprintf(stderr, "%s\n", requests[i].error.message);
        }
    }

    drove_model_destroy(model);
    return answered != REQUESTS;
}
