#!/usr/bin/env bats
# No slip, failure or interrupt loses a file.
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir work
    cd work || return
    tee r1.jsonl r2.jsonl <"$SAMPLES/host.jsonl" >r3.jsonl
    cat "$SAMPLES/serial.log" >old.log
}

# The names, modes and contents of everything here.
state() {
    find . -mindepth 1 -printf '%p %m %l\n' -type f -exec cksum '{}' ';' | sort
}

@test "no output replaces an input, another output or a file that is not of its own kind" {
    baretick show r1.jsonl --html page.html --csv table.csv >/dev/null
    { yes chatter | head -n 20000; cat old.log; } >late.log
    echo 'run = timer.lfence' >plan.img
    echo '#define N 1' >header.h
    gzip -k r1.jsonl
    { echo 'As measured:'; cat r1.jsonl; } >notes.txt
    { head -c 510 /dev/zero; printf '\x55\xaa'; } >disk.img
    ln -s x link
    ln r1.jsonl hard
    local before
    before=$(state)
    while IFS='|' read -r words message; do
        # shellcheck disable=SC2086 # They are several words.
        run -2 baretick $words <r2.jsonl
        says "$message"
    done <<'END'
compare --html r1.jsonl r2.jsonl r3.jsonl|r1.jsonl, which is a result file, with a page
compare r2.jsonl r3.jsonl --html new.html --csv late.log|which is a serial log
show -o old.log r1.jsonl|which is a serial log
show r1.jsonl --csv page.html|which is a page
show r1.jsonl -o table.csv|which is a CSV table
show r1.jsonl -o hard|the input r1.jsonl
show - -o r2.jsonl|the input -
show r1.jsonl --html x --csv ./x|name the same file
show r1.jsonl --html x --csv link|name the same file
show r1.jsonl --html - --csv -|name the same file
show r1.jsonl --html new.html --csv missing/t.csv|cannot write missing/t.csv
show r1.jsonl -o .|Is a directory
run --on qemu --log r1.jsonl|which is a result file, with a serial log
run --on qemu --ovmf-vars plan.img --log plan.img|the input plan.img
run --on qemu --qemu /nonexistent --log old.log -o r1.jsonl|cannot run /nonexistent
run timer.lfence -o header.h|header.h, which is no file of baretick's
compare --html r1.jsonl.gz r2.jsonl r3.jsonl|which is no file of baretick's
show r1.jsonl -o notes.txt|which is no file of baretick's
image disk.img|which is no file of baretick's
image plan.img --plan plan.img|the input plan.img
END
    diff <(echo "$before") <(state)
}

@test "a file that is replaced keeps its mode and the links to it" {
    chmod 600 r1.jsonl
    ln -s r1.jsonl link
    baretick show old.log -o link >/dev/null
    holds r1.jsonl 'first.target == "bare"'
    baretick run timer.lfence -o link >/dev/null
    holds r1.jsonl 'first.target == "linux" and (results | length) == 1 and last.type == "end"'
    [[ -L link && $(stat -c %a r1.jsonl) == 600 ]]
}

@test "- is standard output, which then holds nothing else" {
    baretick show r1.jsonl -o - 2>report | cmp - r1.jsonl
    grep -q imul.r64.latency report
    baretick run --asm nop --samples 16 --disassemble -o - 2>report | cat >piped.jsonl
    holds piped.jsonl 'first.type == "run" and last.type == "end"'
    baretick compare r1.jsonl r2.jsonl --csv /dev/stdout 2>report >table.csv
    [[ $(wc -l <table.csv) == 9 && ! -e ./- ]]
}

@test "an interrupt before the first result, or a full disk, leaves the old file and nothing else" {
    local before
    before=$(state)
    run -124 timeout -s INT 0.5 baretick run noise.gaps --duration 60 -o r1.jsonl
    run -1 bash -c 'ulimit -f 1; baretick show old.log -o r1.jsonl'
    says "cannot write r1.jsonl: File too large"
    diff <(echo "$before") <(state)
}

@test "each output replaces a file of its own kind, or an empty one" {
    touch page.html table.csv new.jsonl stick.img
    for _ in 1 2; do
        baretick show r1.jsonl --html page.html --csv table.csv -o new.jsonl >/dev/null
        baretick image stick.img
        baretick image cd.iso
    done
    cmp new.jsonl r1.jsonl
}

@test "a run that is killed leaves the old file whole, and its own results beside it" {
    for partial in r1.jsonl.partial r1.jsonl.partial2; do
        baretick run timer.lfence noise.gaps --duration 100 -o r1.jsonl >/dev/null 3>&- &
        await grep -qs '"type":"result"' $partial
        kill -KILL $!
        cmp r1.jsonl r2.jsonl
    done
    run -1 baretick show r1.jsonl.partial
    says "those after timer.lfence are lost"
}
