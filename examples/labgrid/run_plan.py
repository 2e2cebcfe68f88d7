#!/usr/bin/python3
"""Boots a labgrid place whose stick holds `baretick image stick.img --serve`, and runs one plan on it.

Usage: run_plan.py PLACE.yaml ARGUMENT...
The arguments are those of `baretick run`, such as 'lea.*' -o bare.jsonl. So is the exit status.
"""
import os
import select
import subprocess
import sys
import tty

import pexpect
from labgrid import Environment
from labgrid.protocol import ConsoleProtocol, PowerProtocol

BOOT_SECONDS = 180


def relay(console: ConsoleProtocol, arguments: list[str]) -> int:
    """Lends the console to baretick as a terminal device, however labgrid reaches it."""
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    with subprocess.Popen(["baretick", "run", "--on", os.ttyname(theirs), *arguments]) as command:
        while command.poll() is None:
            if select.select([ours], [], [], 0)[0]:
                console.write(os.read(ours, 4096))
            try:
                os.write(ours, console.read(size=1, timeout=0.01))
            except pexpect.TIMEOUT:
                pass
    return command.returncode


def main(place: str, *arguments: str) -> int:
    target = Environment(place).get_target()
    power = target.get_driver(PowerProtocol)
    console = target.get_driver(ConsoleProtocol)
    power.cycle()
    try:
        console.expect("can run any code on this machine", timeout=BOOT_SECONDS)
        return relay(console, list(arguments))
    finally:
        power.off()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
