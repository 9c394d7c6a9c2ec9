/* Trains on arrays, and predicts a new row. */
#include <drove.h>
#include <stdio.h>

int main(void)
{
    const float hours[] = {1, 8, 2, 5, 3, 6, 6, 7, 7, 5, 9, 8}; /* of study and of sleep, 6 rows */
    const float passed[] = {0, 0, 0, 1, 1, 1};
    float chances[2]; /* of failing and of passing */
    drove_data *known = NULL;
    drove_data *fresh = NULL;
    drove_trainer *trainer = NULL;
    drove_model *model = NULL;
    drove_error error;

    if (drove_data_from_dense(&known, 6, 2, hours, passed, NULL, &error) ||
        drove_data_from_dense(&fresh, 1, 2, (float[]){8, 7}, NULL, NULL, &error) ||
        drove_trainer_new(&trainer, NULL, &error) ||
        drove_trainer_fit(&model, trainer, known, NULL, &error) ||
        drove_model_predict(model, fresh, NULL, DROVE_PROBABILITIES, chances, 2, &error)) {
        fprintf(stderr, "%s\n", error.message);
    } else {
        printf("chance of passing %.2f\n", chances[1]);
    }
    drove_model_destroy(model);
    drove_trainer_destroy(trainer);
    drove_data_destroy(fresh);
    drove_data_destroy(known);
    return error.status != DROVE_OK;
}
