#!/bin/bash
# No folder of src/ includes a header from one above it, and nothing that takes steps sees the
# leader's control state.
set -euo pipefail
cd "$DROVE_SOURCE/src"

lowest_first=(base machine kernels data features formats optim models recommend store train api mpi study cli)
declare -A height
for i in "${!lowest_first[@]}"; do
    height[${lowest_first[i]}]=$i
done

status=0
checked=0
while IFS=: read -r file line directive; do
    layer=${file%%/*}
    header=${directive#*\"}
    used=${header%%/*}

    if [[ -z ${height[$layer]-} || -z ${height[$used]-} ]]; then
        echo "src/$file:$line: $layer or $used is not a known layer"
        status=1
    elif ((${height[$used]} > ${height[$layer]})); then
        echo "src/$file:$line: $layer includes $header, which lies above it"
        status=1
    fi
    checked=$((checked + 1))
done < <(grep -rnoE --include='*.[ch]' '^# *include *"[^"]+/[^"]+' -- */)

if grep -rn '"train/control/' train/{modes,options,plan,reduce,sampling,step}; then
    echo "only the leader's code may include train/control"
    status=1
fi

echo "$checked includes checked"
((checked > 0))
exit $status
