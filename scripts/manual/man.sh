#!/usr/bin/env bash
# Writes the man page from the command's own help. Usage: man.sh BARETICK
set -euo pipefail
overview=$("$1" --help)

# Keeps roff from turning what a reader would paste into typography.
escape() {
    sed -e 's/\\/\\e/g; s/-/\\-/g; s/\^/\\(ha/g; s/|/|\\:/g' -e "s/'/\\\\(aq/g"
}

cat <<END
.TH BARETICK 1 "" "$("$1" --version)" "User Commands"
.nh
.ad l
.SH NAME
$(sed '1!d; s/ / \\- /' <<<"$overview")
.SH DESCRIPTION
baretick measures machine code in core cycles, under Linux or in a UEFI application that it carries, which boots with
no OS. A result that it cannot trust is marked noisy, with the reason. The manual is in share/doc/baretick, under the
prefix where baretick is installed.
.SH COMMANDS
Each flag is explained once, under the first command that takes it.
END
# Two blanks or more part a flag from its meaning. \& keeps a line from being taken for a request.
sed -n '1,/^Examples/s/^  baretick \([a-z]*\).*/\1/p' <<<"$overview" | xargs -I NAME "$1" NAME --help-all | escape |
    awk -F '  +' '
    sub(/^Usage: /, "") { split($0, word, " "); print ".SS " word[2] "\n" $0; repeated = 0; usage = 1; next }
    usage && /^[^ ]/ { print ".PP"; usage = 0 }
    /^  \\-/ { repeated = seen[$2]++; if (!repeated) print ".TP\n\\fB" $2 "\\fR\n\\&" $3; next }
    NF && !repeated { print "\\&" $NF }'
printf '.SH EXAMPLES\n.nf\n'
sed '1,/^Examples/d; /^$/,$d; s/^  //; s/^\(.*[^ ]\)   *\(.*\)/# \2\n\1/' <<<"$overview" | escape
printf '.fi\n.SH EXIT STATUS\n'
sed '/^Exit status: /,$!d; s/^Exit status: //' <<<"$overview" | escape
