#!/usr/bin/env bats
# The workflow of docs/ci.md and the action that it uses, as actionlint reads them.
load ../e2e/common

@test "actionlint accepts the workflow, and refuses an input that the action lacks" {
    command -v actionlint || skip "actionlint is not installed; conda-forge has it"
    git init -q project
    cd project
    mkdir -p .github/workflows third_party/baretick
    cp "$ROOT/action.yml" third_party/baretick
    awk '/^```/ { inside = /yaml/; next } inside' "$ROOT/docs/ci.md" >.github/workflows/baretick.yml
    actionlint
    sed -i 's/fail-above:/fail-below:/' .github/workflows/baretick.yml
    run -1 actionlint
    says '"fail-below" is not defined'
}
