# shellcheck shell=bash
# For the tests that start real ranks: skips them without MPI, and enters a scratch folder.
set -euo pipefail

if ! grep -q '^#define HAVE_MPI' "$DROVE_BUILD/config.h" || ! command -v mpirun >/dev/null; then
    echo "skipped: no MPI"
    exit 77
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

export PATH=$DROVE_BUILD:$PATH
export OMP_WAIT_POLICY=passive

# For Open MPI: any user, more ranks than cores, no search for network hardware, no time of grace
# after a failure, and no remarks of its own. Other launchers ignore these.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
export OMPI_MCA_odls_base_sigkill_timeout=0 OMPI_MCA_orte_execute_quiet=1

# on RANKS COMMAND...
on() {
    timeout --kill-after=5 120 mpirun -np "$1" --bind-to none "${@:2}" </dev/null
}

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# number KEY: from the JSON on standard input.
number() {
    grep -oP "\"$1\": \K[-+.e0-9]+"
}

# holds CONDITION: in awk's arithmetic.
holds() {
    awk "function abs(x) { return x < 0 ? -x : x } BEGIN { exit !($1) }" || fail "$1"
}
