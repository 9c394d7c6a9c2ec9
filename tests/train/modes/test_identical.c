/* In the default mode the number of threads changes nothing but the speed. */
#include "support/training.h"

#include <math.h>
#include <stdio.h>

struct trial {
    struct data_shape shape;
    const char *options;
};

#define SPARSE(classes)                                \
    {                                                  \
        LAYOUT_SPARSE, 101, 300, classes, .noise = 0.5 \
    }
#define DENSE(classes)                               \
    {                                                \
        LAYOUT_DENSE, 101, 37, classes, .noise = 0.5 \
    }
#define WIDE(classes)                                 \
    {                                                 \
        LAYOUT_DENSE, 47, 1100, classes, .noise = 0.5 \
    }
#define BYTES(classes)                               \
    {                                                \
        LAYOUT_BYTES, 101, 40, classes, .noise = 0.5 \
    }
#define RATINGS                             \
    {                                       \
        LAYOUT_PAIRS, 101, 70, .noise = 0.1 \
    }

#define EVERY_LAYER "--batch-norm --dropout 0.2 --activation gelu --weight-decay 0.01"

static const struct trial models[] = {
    {SPARSE(2), "--model logistic"},
    {SPARSE(5), "--model logistic"},
    {SPARSE(2), "--model svm"},
    {SPARSE(3), "--model svm"},
    {SPARSE(0), "--model linear"},
    {SPARSE(3), "--model mlp --hidden 19"},
    {SPARSE(0), "--model mlp --hidden 1,5 --activation tanh"},
    {SPARSE(0), "--model pca --rank 3"},
    {WIDE(2), "--model logistic"},
    {BYTES(17), "--model logistic"},
    {DENSE(2), "--model svm"},
    {DENSE(3), "--model svm"},
    {DENSE(0), "--model linear"},
    {BYTES(10), "--model mlp --hidden 70,9"},
    {DENSE(0), "--model mlp --hidden 33 --activation tanh"},
    {DENSE(2), "--model mlp --hidden 17"},
    {DENSE(0), "--model pca --rank 17"},
    {BYTES(0), "--model pca --rank 1"},
    {RATINGS, "--model mf --rank 1"},
    {RATINGS, "--model mf --rank 20"},
};

static const struct trial features[] = {
    {SPARSE(2), "--clip 0.05 --schedule cosine"},
    {SPARSE(4), "--clip 0.05 --noise 0.01 --l1 1e-3 --average"},
    {WIDE(0), "--clip 0.05 --noise 0.01 --schedule inverse"},
    {BYTES(3), "--model mlp --hidden 40 --clip 0.1 --average --l1 1e-3"},
    {SPARSE(3), "--model mlp --hidden 8 --noise 1e-3 --schedule sqrt"},
    {RATINGS, "--clip 0.1 --noise 1e-4 --average --l1 0.01"},
    {DENSE(0), "--model pca --clip 0.5 --noise 0.01 --holdout 0.2"},
    {SPARSE(0), "--precondition --l1 1e-2 --schedule exponential"},
    {WIDE(3), "--precondition --optimizer nesterov --warmup 1.5"},
    {SPARSE(2), "--sampling replace --scale maxabs --base-batch 16"},
    {SPARSE(3), "--sampling curriculum --epochs 4 --holdout 0.2"},
    {RATINGS, "--sampling curriculum --epochs 3"},
    {BYTES(3), "--sampling replace --scale standard --class-weight balanced"},
    {SPARSE(3), "--sampling file --class-weight balanced --schedule constant"},
    {SPARSE(2), "--holdout 0.3 --patience 1 --epochs 9 --batch all --lr 3 --l2 0"},
    {DENSE(2), "--holdout 0.3 --schedule plateau --epochs 6 --batch all --lr 3"},
    {DENSE(0), "--target-loss 0.2 --epochs 9 --optimizer sgd --lr 0.3"},
    {DENSE(3), "--isa scalar --model mlp --hidden 20"},
    {SPARSE(3), "--isa scalar"},
    {{LAYOUT_SPARSE, 101, 300, 2, .weighted = true}, "--batch all"},
    {{LAYOUT_DENSE, 101, 37, 0, .weighted = true}, "--batch 100"},
    {{LAYOUT_PAIRS, 101, 70, .weighted = true}, "--holdout 0.2 --patience 1"},
    {{LAYOUT_SPARSE, 5, 40, 2, .noise = 1}, "--batch 1"},
    {{LAYOUT_DENSE, 1, 3, .noise = 1}, "--model linear"},

    /* Networks that are shared by columns. */
    {{LAYOUT_BYTES, 45, 250, 3, .noise = 0.5}, "--hidden 70 --batch 19 --l1 1e-4 --average"},
    {{LAYOUT_DENSE, 30, 131, .noise = 0.5}, "--hidden 136,126,5 --batch 11 --activation tanh"},
    {{LAYOUT_DENSE, 23, 131, .noise = 0.5}, "--hidden 136,126,5 --batch 11 " EVERY_LAYER},

    /* Rounded operands, over depths that are odd and cut. */
    {{LAYOUT_DENSE, 30, 131, .noise = 0.5}, "--hidden 136,126,5 --batch 11 --precision bfloat16"},
    {{LAYOUT_BYTES, 101, 301, 3, .noise = 0.5}, "--hidden 65,1,7 --clip 1 --precision bfloat16"},
    {{LAYOUT_DENSE, 1031, 9, 3, .noise = 0.5}, "--hidden 5 --batch 512 --precision bfloat16"},
    {SPARSE(3), "--hidden 35,5 --precision bfloat16 " EVERY_LAYER},

    /* Layers that see the whole batch, or draw. */
    {SPARSE(3), "--hidden 35,5 --batch 20 --clip 0.1 " EVERY_LAYER},
    {{LAYOUT_DENSE, 4200, 3, .noise = 0.5}, "--hidden 5 --batch all --average --batch-norm"},
    {{LAYOUT_DENSE, 1031, 9, 3, .noise = 0.5}, "--hidden 5 --batch 512 --dropout 0.5"},

    /* Blocks of rows on a small model, and rounds of a batch. */
    {{LAYOUT_DENSE, 1031, 9, 3, .noise = 0.5}, "--batch 512"},
    {{LAYOUT_DENSE, 1031, 50, 2, .noise = 0.5, .weighted = true}, "--batch 256"},
    {{LAYOUT_DENSE, 1031, 50, 2, .noise = 0.5}, "--batch 200"},
    {{LAYOUT_BYTES, 1500, 20, 2, .noise = 0.5}, "--batch 700 --model mlp --hidden 5 --clip 0.1"},
    {{LAYOUT_DENSE, 1300, 9, .noise = 0.5}, "--batch 640 --model pca"},
    {{LAYOUT_DENSE, 4200, 3, .noise = 0.5}, "--batch all --average"},
    {{LAYOUT_SPARSE, 8300, 20, 2, .noise = 0.5}, "--batch all"},
    {{LAYOUT_SPARSE, 5000, 40, 3, .noise = 0.5}, "--batch 4500 --clip 0.1"},
    {{LAYOUT_PAIRS, 5000, 70, .noise = 0.5}, "--batch all --rank 2"},
    {{LAYOUT_SPARSE, 4200, 8, 2, .noise = 0.5}, "--batch all --model mlp --hidden 5,3"},
};

static bool same_number(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static void assert_same_figures(const struct outcome *a, const struct outcome *b)
{
    ck_assert_uint_eq(a->report.epochs, b->report.epochs);
    ck_assert_double_eq(a->report.objective, b->report.objective);
    for (size_t epoch = 1; epoch <= a->report.epochs; epoch++) {
        ck_assert_double_eq(a->epochs[epoch].loss, b->epochs[epoch].loss);
        ck_assert_double_eq(a->epochs[epoch].gradient_norm, b->epochs[epoch].gradient_norm);
        ck_assert(same_number(a->epochs[epoch].validation_loss, b->epochs[epoch].validation_loss));
    }
}

static void assert_any_team_agrees(struct job job, const size_t *teams, size_t count,
                                   const char *what)
{
    job.measures.gradient_norm = true;

    const struct outcome *alone = fit(job);

    for (size_t i = 0; i < count; i++) {
        job.settings.parallel.threads = teams[i];

        const struct outcome *together = fit(job);

        ck_assert_uint_eq(together->report.settings.parallel.threads, teams[i]);
        assert_same_bits(alone, together, what);
        assert_same_figures(alone, together);
    }
}

static const size_t all_teams[] = {2, 3, 7, 64};

static size_t count_optimizers(void)
{
    size_t count = 0;

    while (drove_optimizers[count] != NULL) {
        count++;
    }
    return count;
}

/* Each optimiser meets a team of 64 on some of the models. */
START_TEST(every_model_and_optimizer_gives_the_same_bits)
{
    const struct dataset *data = generate(models[_i].shape);
    const size_t count = count_optimizers();

    for (size_t i = 0; i < count; i++) {
        const bool meets_all = i == (size_t)_i % count;
        char options[256];

        snprintf(options, sizeof options, "%s --optimizer %s --batch 45 --epochs 2",
                 models[_i].options, drove_optimizers[i]->name);
        assert_any_team_agrees(job_of(data, "%s", options),
                               meets_all ? all_teams : all_teams + i % 3,
                               meets_all ? COUNT_OF(all_teams) : 1, options);
    }
}

START_TEST(every_option_keeps_the_same_bits)
{
    const struct trial *trial = &features[_i];

    assert_any_team_agrees(
        job_of(generate(trial->shape), "--batch 45 --epochs 2 %s", trial->options), all_teams,
        COUNT_OF(all_teams), trial->options);
}

START_TEST(a_callers_model_gives_the_same_bits)
{
    const struct bowl *bowl =
        bowl_of(generate((struct data_shape){LAYOUT_DENSE, 250, .features = 530}));

    assert_any_team_agrees(in_bowl(bowl, job_of(NULL, "--batch 230 --epochs 2 --clip 1")),
                           all_teams, COUNT_OF(all_teams), "a caller's model");
}

START_TEST(measuring_changes_no_bits_and_the_seed_does)
{
    const struct dataset *data = generate((struct data_shape)SPARSE(3));
    struct job measured = job_of(data, "--epochs 3 --batch 8 --threads 3");

    measured.measures = (struct measures){true, true, true};
    assert_same_bits(train(data, "--epochs 3 --batch 8"), fit(measured), "measured");
    ck_assert_double_gt(
        distance_between(fit(measured), train(data, "--epochs 3 --batch 8 --seed 2")), 1e-3);
}

TCase *identical_tests(void)
{
    TCase *tests = tcase_create("identical");

    tcase_add_loop_test(tests, every_model_and_optimizer_gives_the_same_bits, 0, COUNT_OF(models));
    tcase_add_loop_test(tests, every_option_keeps_the_same_bits, 0, COUNT_OF(features));
    tcase_add_test(tests, a_callers_model_gives_the_same_bits);
    tcase_add_test(tests, measuring_changes_no_bits_and_the_seed_does);
    return tests;
}
