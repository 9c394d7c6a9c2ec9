#!/bin/bash
# Which processes take themselves for ranks, and what the ranks inherit.
# shellcheck source=tests/mpi/common.sh
source "$DROVE_SOURCE/tests/mpi/common.sh"

drove generate sparse --rows 200 --features 20 -o rows --quiet
train=(drove train rows --epochs 1 --json --quiet)

# OpenMP binds drove to one place before it hands over. Each rank must get them all back.
if (($(nproc) > 1)); then
    for binding in OMP_PLACES=threads OMP_PROC_BIND=true; do
        on 2 env "$binding" "${train[@]}" --threads 2 >result
        read -r first second < <(grep -oP '"cpus": \[\K\d+, \d+' result | tr -d ,)
        holds "$first != $second"
    done
fi

# As from a script that is task 2 of a Slurm step without MPI.
step=(env SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=2)

[[ $("${step[@]}" drove --version </dev/null 2>&1) == "drove "[0-9]* ]] || fail "no version"

# works_alone [WRAPPER...]
works_alone() {
    "${step[@]}" "$@" "${train[@]}" </dev/null >result 2>messages
    holds "$(number ranks <result) == 1"
    grep -q 'each task works alone' messages || fail "no warning: $(cat messages)"
}

works_alone

# In a container the session's leader is out of sight, and its id reads as 0.
container=(unshare --map-root-user --pid --fork --mount-proc)
if "${container[@]}" true 2>/dev/null; then
    works_alone "${container[@]}"
fi

# shellcheck disable=SC2016
# As from srun --pty, where the shell leads a session. Its commands are no ranks, even with PMIx.
"${step[@]}" PMIX_RANK=0 setsid --wait bash -c 'SLURM_TASK_PID=$$ "$@"; exit $?' bash "${train[@]}" \
    </dev/null >result 2>messages
holds "$(number ranks <result) == 1 && $(wc -c <messages) == 0"

# Of the tasks themselves, the first answers, and none needs MPI for that.
# shellcheck disable=SC2016
for task in 0 1; do
    "${step[@]}" SLURM_PROCID=$task bash -c 'SLURM_TASK_PID=$$ exec drove --version' >"said-$task"
done
[[ -s said-0 && ! -s said-1 ]] || fail "not just the first task printed the version"
