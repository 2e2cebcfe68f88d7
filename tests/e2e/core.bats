#!/usr/bin/env bats
# core.* and cores.latency on this machine. Their figures are for `make bench`.
load common

@test "a sweep of the user's own gives the curve at those values, and no size without a knee" {
    run -0 baretick run core.reorder-buffer --sweep fillers=4..32:4 --budget 0.002 -o r.jsonl
    holds r.jsonl 'result("core.reorder-buffer") | .kind == "size" and [.series[][0]] == [range(4; 33; 4)]
        and [.series_low[][0]] == [.series[][0]] and ([.series_low, .series, .series_high] | transpose | all(map(.[1]) | . == sort))
        and .status == "noisy" and .metrics == null'
    says "no clear knee"
    run -1 baretick run core.misprediction --sweep random=60..70:5
    says "random must be whole numbers from 0 to 64, not 65"
}

@test "cores.latency takes the CPUs that the process may use, however it is pinned" {
    (($(nproc) >= 2)) || skip "needs the right to two CPUs"
    # On a crowded machine the two threads may not meet at the first try.
    for _ in 1 2 3 4 5; do
        run -0 baretick run cores.latency --isolation pinned -o r.jsonl
        [[ $output == *"did not run at the same time"* ]] || break
    done
    holds r.jsonl "result(\"cores.latency\") | .status != \"skipped\" and ((.cpus | length) as \$n
        | \$n == ([$(nproc), 128] | min) and (.pair_ns | length == \$n * (\$n - 1) / 2 and min > 0))"
    run -1 baretick run cores.latency --sweep cpus=1022,1023
    says "there is no CPU 1022"
}
