/* The loop over full-batch passes, which is the same for every solver. All members of the team run
 * it. */
#include "train/finish.h"

#include "train/control/evaluate.h"
#include "train/control/finish_checkpoint.h"
#include "train/control/passes.h"
#include "train/plan/finishing.h"
#include "train/solve/convex/audit.h"
#include "train/solve/convex/convex.h"

#include <string.h>

/* The model's parameters are brought up to date only when somebody will read them. */
static void review_pass(struct control *control, struct worker *worker, void *state)
{
    const struct problem *problem = control->plan.problem;
    float *parameters = problem->model.parameters;

    let_leader(control, worker->member, drove_end_pass);
    if (control->halt != HALT_FAILED && problem->validates) {
        problem->solver->write(state, parameters);
        drove_measure(control, worker, parameters, false);
    }
    let_leader(control, worker->member, drove_judge_pass);

    if (control->finish.must_save) {
        problem->solver->write(state, parameters);
        let_leader(control, worker->member, drove_save_finish);
    }
}

static void conclude(struct control *control, struct worker *worker, void *state)
{
    const struct problem *problem = control->plan.problem;

    if (problem->solver->conclude != NULL) {
        problem->solver->conclude(state);
    }
    problem->solver->write(state, problem->model.parameters);
    drove_measure(control, worker, problem->model.parameters, false);
    if (problem->measured.diagonal != NULL) {
        problem->solver->measure_curvature(state, NULL, &problem->measured);
    }
    let_leader(control, worker->member, drove_report_finish);
}

static void settle_prior(struct control *control)
{
    const struct problem *problem = control->plan.problem;

    drove_prior_settle(&problem->prior, &problem->measured);
}

static void find_prior(struct control *control, const struct member *member, void *state)
{
    const struct problem *problem = control->plan.problem;

    if (problem->prior.is_assumed) {
        problem->solver->measure_curvature(state, problem->inheritance.parameters,
                                           &problem->measured);
    }
    let_leader(control, member, settle_prior);
}

void drove_run_finish(struct control *control, struct worker *worker)
{
    const struct member *member = worker->member;
    const struct solver *solver = control->plan.problem->solver;

    let_leader(control, member, drove_begin_finish);
    if (control->halt == HALT_FAILED) {
        return;
    }

    void *state = solver_state(control, member->index);

    drove_pool_touch(&control->finish.pool, member->index, member->count);
    drove_team_wait(member);
    memcpy(state, control->finish.first_state, solver->state_size);
    solver->join(state, member, &worker->error);
    if (has_prior(control->plan.problem)) {
        find_prior(control, member, state);
    }
    if (control->finish.is_resumed) {
        solver->resume(state);
    } else {
        solver->start(state, control->plan.model->parameters);
    }

    let_leader(control, member, drove_announce_finish);
    while (control->halt == HALT_NONE && !control->finish.has_ended) {
        solver->pass(state);
        review_pass(control, worker, state);
    }

    if (control->halt == HALT_INTERRUPTED) {
        solver->write(state, control->plan.model->parameters);
        let_leader(control, member, drove_save_finish);
    } else if (control->halt != HALT_FAILED) {
        conclude(control, worker, state);
    }
}

/* Going without a gap is better than failing a run that has its model. */
static void take_audit(struct control *control)
{
    struct finish *finish = &control->finish;
    const struct crew crew = crew_of(control);

    finish->task = drove_solve_task(control->plan.problem);
    finish->pool.error = &finish->pool_error;
    finish->audit = drove_audit_take(&finish->task, &crew, &finish->pool);
    if (!ranks_agree(crew.ranks, finish->audit != NULL, &finish->pool_error)) {
        finish->audit = NULL;
    }
}

void drove_find_gap(struct control *control, struct worker *worker)
{
    const struct problem *problem = control->plan.problem;

    if (!drove_convex_solver.suits(&problem->model) || control->job->update != NULL) {
        return;
    }
    let_leader(control, worker->member, take_audit);
    if (control->finish.audit == NULL) {
        return;
    }

    const double claimed = control->report->objective / loss_unit(problem);
    const double gap =
        drove_audit_gap(control->finish.audit, worker->member, problem->model.parameters, claimed);

    if (leads(worker)) {
        control->report->gap = gap;
        control->report->converged = gap <= control->finish.task.tolerance;
    }
}
