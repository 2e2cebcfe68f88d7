# Shared by the end-to-end tests.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
PATH=$ROOT/build:$PATH
export SAMPLES=$ROOT/tests/samples

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# holds FILE FILTER: the jq filter, given all the records, is true. Helpers: results, result(name), clock(name), head.
holds() {
    jq -es '
        def results: map(select(.type == "result"));
        def result($name): results | map(select(.name == $name)) | first // error("no result \($name)");
        def clock($name): map(select(.type == "clock" and .name == $name)) | first // error("no clock \($name)");
        def chosen: map(select(.chosen)) | if length == 1 then first else error("\(length) clocks chosen") end;
        def head: first;
        def ppm($truth): (.tsc_hz / $truth - 1) * 1e6 | fabs;
        '"$2" "$1" >/dev/null || {
        echo "does not hold: $2"
        jq -c 'del(.histogram)' "$1"
        return 1
    }
}

# says TEXT: the output of the last `run` holds the text, wherever its lines were folded.
says() {
    # shellcheck disable=SC2154 # bats sets it.
    [[ $(tr -s ' \r\n' ' ' <<<"$output") == *"$1"* ]] || {
        echo "expected '$1' in: $output"
        return 1
    }
}

# await COMMAND...: tries for a minute.
await() {
    for _ in {1..1200}; do
        "$@" && return
        sleep 0.05
    done
    return 1
}

# edit IN OUT FILTER: applies a jq filter to every record.
edit() {
    jq -c "$3" "$1" >"$2"
}
