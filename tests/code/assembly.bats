#!/usr/bin/env bats
# Assembly as it is found, and sweeps. Real timings are not asserted here.
load ../e2e/common

# measure ARGUMENT...: a few samples into r.jsonl.
measure() {
    run -0 baretick run --samples 4 -o r.jsonl "$@"
}

code_of() {
    rm -f hash.jsonl
    baretick run --samples 4 -o hash.jsonl "$@" >hash.log 2>&1 || cat hash.log >&2
    jq -ers 'map(select(.type == "result" and .status != "failed"))[0].code' hash.jsonl
}

# same_code TEXT...: each, given to --asm, has the hash of the first.
same_code() {
    local first other
    first=$(code_of --asm "$1")
    for other in "${@:2}"; do
        [[ $(code_of --asm "$other") == "$first" ]] || {
            echo "another hash for: $other"
            return 1
        }
    done
}

@test "each syntax gives the bytes that its author meant" {
    local count=0 expected=
    while IFS='|' read -r code bytes; do
        printf 'BENCH n%d\nmov [r14], r14; mov rax, r14\nBODY\n%b\nEND\n' $((count++)) "$code" >>all.S
        expected+=$bytes,
    done <<'CASES'
movq (%rax), %rax|488b00
addq $010, %rbx; cltq|4883c3084898
pushq $1; addq $8, %rsp|6a014883c408
mov qword [r14+52], rax|49894634
MOV RBX, QWORD[R14]|498b1e
movaps xmm0, oword [r14]|410f2806
add byte [r14+0Ah], 0FFh|4180460aff
jmp near .on\n.on:|e900000000
times 2 db 90h|9090
ten equ 10\nadd ebx, ten|83c30a
add dword [r14], 1;\nnop;|4183060190
fld1; fstp st0|d9e8ddd8
lea rbx, [rel here]\nhere:|488d1d00000000
add dword [r14], 1 ; inc eax\nnop ; "it's one"|4183060190
add ebx,\xc2\xa0\xe2\x88\x921 // a comment|83c3ff
\033[33madd\033[0m \033[38;5;27mebx\033[0m, 2|83c302
.att_syntax\nincl %ebx\n.intel_syntax noprefix\ninc ebx|ffc3ffc3
f:\n.cfi_startproc\nimull %ebx, %ebx\nret\n.cfi_endproc|0fafdb
f:\nimul ebx, ebx\nrep ret|0fafdb
nop; .subsection 1; inc eax; .previous; dec eax|90ffc8ffc0
.irp r, rax, rbx; mov qword [r14], \\r; .endr|49890649891e
  4:\t48 8b c3             \tmov    %rbx,%rax|488bc3
CASES
    measure --snippets all.S
    says "its bytes are measured, and its text assembles to others"
    holds r.jsonl "results | map(.bytes + \",\") | add == \"$expected\""
    measure --asm $'\xef\xbb\xbfmovq (%rax), %rax\r\n' --init 'movq %r14, (%r14); movq %r14, %rax'
    holds r.jsonl 'result("asm") | .bytes == "488b00" and .init_bytes == "4d89364c89f0"'
    run -0 baretick nano -asm '2*|movq (%rax), %rax|' -asm_init 'mov qword [r14], r14; mov rax, r14' --budget 0.002 --output r.jsonl
    holds r.jsonl 'result("asm") | .bytes == "488b00488b00" and .init_bytes == "4d89364c89f0"'
    echo 'movq (%r14), %rax' >included.s
    measure --asm '.include "included.s"'
    holds r.jsonl 'result("asm").bytes == "498b06"'
    run -2 baretick run --asm '.include "included.s"' -o included.s
    [[ $(<included.s) == movq* ]]
    measure --syntax nasm --asm 'nop; ud2'
    holds r.jsonl 'result("asm").bytes == "90"'
}

@test "NASM's text has NASM's meaning, in a flag, a snippet file and a .asm file" {
    local count=0 expected=
    while IFS='|' read -r code bytes; do
        printf 'BENCH n%d\nBODY\n%b\nEND\n' $((count++)) "$code" >>all.S
        expected+=$bytes,
    done <<'CASES'
mov byte [r14], -9 % 5|41c60602
mov dword [r14], 90 // 4|41c70616000000
mov byte [r14], 5 > 1|41c60601
mov byte [r14], 1 << 1 + 2|41c60608
offset equ 6\nadd ebx, offset|83c306
lea ebx, [rcx*5]|8d1c89
lea rbx, [gs:rax]|65488d18
mov bl, 1100b|b30c
mov bx, 'xy'|66bb7879
times 1 + 2 nop|909090
a:\n.l: jc .l\nb:\n.l: jc .l|72fe72fe
%rep 2\ninc ebx;inc ecx\n%endrep|ffc3ffc3
%macro twice 1\n%1\n%1\n%endmacro\ntwice cmc|f5f5
jmp short over\nc: db 'abc'\nover:|eb03616263
jmp short over\ndd 1, 2.0\nover:|eb080100000000000040
CASES
    printf '%%define five 5\nBENCH last\nBODY\nmov bl, five ; nop\nEND\n' >>all.S
    expected+=b305,
    measure --snippets all.S
    holds r.jsonl "results | map(.bytes + \",\") | add == \"$expected\""
    measure --syntax nasm --asm "mov bl, '\\' ; N of them"$'\ntimes N nop' --sweep N=1,2
    holds r.jsonl 'results | map(.bytes) == ["b35c90", "b35c9090"]'
    # Its constants lie among the code, and one has no colon.
    measure --asm $'default rel\nf: mov eax, [k]\nadd eax, [j + 4]\ncmp eax, 7 + size\nje .ok\nud2\n.ok: ret\nk dd 6\nj: times 2 dd 9\nsize equ $ - j'
    printf '\xef\xbb\xbfimul rax, rax ; ud2\r\n' >old.asm
    echo 'imul rax, qword ptr [r14];ud2' >new.ASM
    run -0 baretick versus old.asm new.ASM --budget 0.002
    printf 'BENCH a\nBODY\ncmc ; pause\nEND\nBENCH b\nBODY\nincl %%ebx ; pause\nEND\n' >two.asm
    measure --snippets two.asm
    holds r.jsonl 'results | map(.bytes) == ["f5", "ffc3"]'
    mkdir bin && ln -s "$(command -v as)" bin
    run -2 env PATH="$PWD/bin" "$ROOT/build/baretick" run --asm 'times 2 nop'
    says "in the package nasm"
    printf 'db 90h' >long.s && printf ', 90h%.0s' {1..40000} >>long.s
    run -0 timeout 20 "$ROOT/build/baretick" versus long.s old.asm --budget 0.002
}

@test "what the assembler would read as something else is refused with the cause" {
    touch hot.s
    while IFS='|' read -r code expected; do
        run -2 baretick run --asm "$(printf %b "$code")"
        says "$expected"
    done <<'CASES'
movq (rax), rax|is the register itself
movq rax, rbx|which operand is the destination
add 1, %rax|1 is a memory address; write $1
mov %rax, %rbx; add rax, 1|keep to one syntax
add $1, (%rax)|does not assemble as it is written
add $1, rax|keep to one syntax
add al, 300|shortened
1: add rax, byte -1|'byte' with no 'ptr' is a number
call far [rax]|'far' with no 'ptr'
.irp s, dword, qword; mov \\s [r14], rax; .endr|'\s' with no 'ptr'
mov eax, 010|octal
mov eax, N; N = 5|define it first
si: jmp si|cannot name a label
fs: mov eax, [rax]|for a label
bits 32\ninc eax|64-bit mode
bits 64\npasue|line 2, 'pasue': nasm: warning: label alone
times 2000000000 nop|more repeats than the limit
mov qword [r14], 1;inc eax\nnop|a comment to NASM and a statement to GNU as
x$ = 8\ntwice PROC ; COMDAT\nlea eax, DWORD PTR [rcx+rcx]\nret 0\ntwice ENDP|MSVC's output
twice(int):\n8d 04 3f\nlea eax,[rdi+rdi*1]\nc3\nret|Compiler Explorer's binary view
twice(int):\n401106 lea eax,[rdi+rdi*1]\n401109 ret|Compiler Explorer's binary view
bump():\nadd DWORD PTR hits[rip], 1\nret\nhits:\n.zero 4|'hits' is a variable
bump:\nmovl %edi, hits(%rip)\nret\n.comm hits,4,4|'hits' is a variable
nop; .section .text.cold; inc eax|would never run
add rax, 1 ; count them|start a comment with #
nop\n/* open\nnop|not closed
inc dword ptr [rip + n]; .data; n: .long 0|'n' is a variable
nop; .section .rodata; nop|would never run
f: ret\ng: nop\nret|several functions (f, g)
f(int):\nret\nmain:\ncall f(int)\nret|several functions (f, main)
f: jmp puts@PLT|undefined symbol 'puts'
0: e8 00 00 00 00 call 5 <f+0x5>|has yet to fill in
1129: f2 0f 59 05 d7 0e 00 00 mulsd 0xed7(%rip),%xmm0 # 2008 <x>|data that is not in the listing
10: 75 ee jne 0 <f>|code that is not in the listing
0: 90 nop\n4: 75 fa jne 0 <f>|does not follow on
0: 90 nop\nadd rax, 1|none of its lines
f.o: file format elf32-i386\n0: 40 inc %eax|not x86-64
.rept 2; .rept 2000000000; nop; .endr; .endr|more repeats than the limit
hot.s|not the name of a file
CASES
    run -2 baretick run --syntax intel --asm 'mov %rax, %rbx'
    says "is AT&T syntax"
    run -2 baretick run --syntax att --asm 'mov rax, rbx'
    says "has no %"
}

@test "a compiler's output in either syntax and objdump's give one code hash" {
    cat >f.c <<'C'
#ifdef STRAIGHT
long cube(long x) { return x * x * x + 0x123456789abc; }
#else
static __attribute__((noinline)) long mix(long x) { return x * 33 ^ x >> 3; }
long walk(const long *p) {
    long sum = 0;
    for (int i = 0; i < 40; i++) {
        if (p[i] == 77)
            return -1;
        sum += mix(p[i] + i);
    }
    return sum;
}
#endif
C
    for macro in STRAIGHT BRANCHING; do
        gcc -D$macro -O2 -fno-stack-protector -c f.c
        same_code "$(gcc -D$macro -O2 -fno-stack-protector -g -S f.c -o -)" \
            "$(gcc -D$macro -O2 -fno-stack-protector -S -masm=intel f.c -o -)" "$(objdump -d f.o)" \
            "$(objdump -d -M intel f.o)" "$(objdump -dr --no-show-raw-insn f.o)" \
            "$(objdump -dw --no-show-raw-insn -M intel f.o)"
    done
    # Between the two that it needs lies one that it does not.
    measure --function f --asm '0000000000001000 <g>:
        1000: c3                   ret
        1001: 90                   nop
        0000000000001002 <unused>:
        1002: e9 f9 00 00 00       jmp 1100 <puts@plt>
        0000000000001007 <f>:
        1007: /-> e8 f4 ff ff ff   call 1000 <g>
        100c: |   c3               ret'
    same_code 'imul rax, rax; 1: dec ebx; jz 1b' 'imulq %rax, %rax; 1: decl %ebx; jz 1b' \
        $'=> 0x0000000000401126 <+0>:\timul   %rax,%rax\n   0x000000000040112a <+4>:\tdec    %ebx\n   0x000000000040112c <+6>:\tje     0x40112a <f+4>'
}

@test "every copy finds its constants, its arguments and its alignment" {
    cat >f.c <<'C'
#include <stdio.h>
static double pick(unsigned n, double x) {
    switch (n) {
    case 0: return x + 1.5;
    case 1: return x * 2.5;
    case 2: return x - 3.5;
    case 3: return x / 4;
    case 4: return x * x;
    default: return 0;
    }
}
void check(const unsigned *p, const unsigned *end) {
    double x = 0;
    while (p < end)
        x = pick(*p++, x);
    if (x != 3.75)
        __builtin_abort();
}
int main(void) { return puts("not measured"); }
C
    local init='mov dword ptr [rdi + 4], 1; lea rsi, [rdi + 8]'
    measure --asm "$(gcc -O2 -fpie -fno-stack-protector -S f.c -o -)" --function check --init "$init"
    run -1 baretick run --asm "$(gcc -O2 -fpie -fno-stack-protector -S f.c -o -)" --function check
    says "of the function"
    # As Compiler Explorer shows it, with the constants before and after the code.
    measure --asm '.LCPI0_0:
        .long 7
"is<int>(int, char const*)":
        call one(int)
        movaps xmm0, XMMWORD PTR .LC1[rip]
        movd ecx, xmm0
        sub ecx, dword ptr [rip + .LCPI0_0]
        cmp ecx, eax
        jne .L2
        ret
.L2:
        ud2
one(int):                                # @one(int)
        mov eax, 1
        ret
.LC1:
        .quad 8, 0'
    # A table of pointers is a constant, and a function gets its vector arguments back as well as its integers.
    cat >g.c <<'C'
static const char *const words[] = {"one", "two", "six"};
int initial(long i) { return *words[i] == 't' ? 0 : (__builtin_trap(), 1); }
double drain(double x, double step) {
    if (x != 4)
        __builtin_trap();
    while (x > 0)
        x -= step;
    return x;
}
C
    measure --asm "$(gcc -O2 -fpie -S g.c -o -)" --function initial --init 'mov edi, 1'
    measure --asm "$(gcc -O2 -fpie -S g.c -o -)" --function drain \
        --init 'mov eax, 4; cvtsi2sd xmm0, eax; mov eax, 1; cvtsi2sd xmm1, eax'
    run -1 baretick run --asm 'lea rax, [rip + n]; inc dword ptr [rax]; n: .long 0'
    [[ $(tr -s ' \n' ' ' <<<"$output") == *"own data is constant"* ]]
    local aligned='.p2align 8; 1: lea rax, [rip + 1b]; test al, al; jnz 3f; cmp dword ptr [rip + .LC0], 5; jz 2f; 3: ud2; 2:
        .section .rodata; .LC0: .long 5'
    measure --asm "$aligned" --init "$aligned" --late-init "$aligned" --one-time-init "$aligned"
    says "bytes of padding end each copy"
    run -0 baretick nano -asm '.p2align 3; 1: lea rax, [rip+1b]; test al, 7; jz 2f; ud2; 2:' -asm_init "$aligned" \
        -asm_late_init "$aligned" -df -align 8 -unroll 3 -loop 2 --budget 0.002
    run -2 baretick nano -asm '.p2align 4; nop' -align 8
    says "must be a multiple"
    [[ $(code_of --asm 'addsd xmm0, [rip + c]; c: .double 1') != "$(code_of --asm 'addsd xmm0, [rip + c]; c: .double 2')" ]]
}

@test "a snippet file's comments and names are its own, and a missing END is placed" {
    cat >f.S <<'S'
# if the value is odd, it's rounded
# define the loop
#ifdef __x86_64__
#  define TWICE(x) x; x
#else
#  error "not here"
#endif
# 5 of them
BENCH sys.linux, "x"
BODY
    # else nothing
again: TWICE(nop)
END
BENCH sys.unix; BODY; jmp again; again: incl %eax; END
S
    measure --snippets f.S
    holds r.jsonl 'results | map([.name, .bytes]) == [["sys.linux", "9090"], ["sys.unix", "eb00ffc0"]]'
    while IFS='|' read -r source expected; do
        tr / '\n' <<<"$source" >f.S
        run -2 baretick run --snippets f.S
        says "$expected"
        [[ $output != *macros* ]]
    done <<'CASES'
/BENCH a/BODY/nop/BENCH b/BODY/nop/END|f.S:2: this BENCH has no END
BENCH a/BODY/nop/END/BENCH b/BODY/nop|f.S:5: Error: this BENCH has no END
BENCH my loop, "x"/BODY/nop/END|f.S:1: 'my loop' cannot name a snippet
BENCH a, Chain of adds/BODY/nop/END|f.S:1: put the summary in
CASES
}

@test "a sweep gives one result for each value, here and from a stick" {
    measure --asm 'again: .rept N; nop; .endr; jc again' --init 'mov eax, N; clc' --sweep N=0..2:1,8..16
    holds r.jsonl 'results | map([.params.N, .init_bytes[2:4], (.bytes | length / 2 - 2)]) ==
        [[0, "00", 0], [1, "01", 1], [2, "02", 2], [8, "08", 8], [16, "10", 16]]'
    # shellcheck disable=SC2016 # The dollar sign is the assembler's.
    measure --asm '.macro m; addq $step, %rax; .endm; m' --sweep step=-1,1K
    holds r.jsonl 'results | map([.params.step, .bytes]) == [[-1, "4883c0ff"], [1024, "480500040000"]]'
    printf 'BENCH a, "", instructions=N\nBODY\n.fill N, 1, 0x90\nEND\nBENCH b\nBODY\nnop\nEND\n' >f.S
    run -0 baretick image stick.img --snippets f.S --sweep N=1,1M --samples 4
    mtype -i stick.img@@1M ::baretick.cfg >baretick.cfg
    run -0 env PATH=/nowhere "$ROOT/build/baretick" run --plan baretick.cfg -o r.jsonl
    holds r.jsonl 'results | map([.name, .params.N, .status != "failed"]) == [["a", 1, true], ["a", 1048576, true], ["b", null, true]]'
    run -2 baretick run --plan baretick.cfg --sweep N=2,3
    says "assembled for another sweep"
    while IFS='|' read -r code sweep expected; do
        run -2 baretick run --asm "$code" --sweep "$sweep"
        says "$expected"
    done <<'CASES'
add al, N|N=1,300|with N=300
add al, N|N=0.5|a whole number
add al, N|1..4|NAME=LIST
add al, N|N=1..1001:1|1000
add al, si|si=1|another name
add al, 1|N=1,2|nothing that is measured
CASES
}

@test "the image runs a sweep with constants and alignment, and a large snippet, exactly" {
    # Five instructions and one NOP of padding, after N NOPs of eight bytes.
    local code='.p2align 3; .rept N; .nops 8; .endr; 1: lea rax, [rip + 1b]; test al, 7; jnz 2f; cmp dword ptr [rip + c], 5
        2: jnz 1b; .section .rodata; c: .long 5'
    run -0 baretick run --on qemu --icount 3 --samples 4 --asm "$code" --sweep N=1,2,1K -o r.jsonl
    holds r.jsonl 'results | map(.ticks / 8 - .params.N) == [6, 6, 6 + 5]' # The last runs in a loop of five more.
    holds r.jsonl "results[0].code == \"$(code_of --asm "${code/N/1}")\""
}
