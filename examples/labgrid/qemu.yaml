# A place that is a virtual machine, with stick.img beside this file. For a board, name its RemotePlace under
# `resources`, and its power driver and a SerialDriver under `drivers`.
targets:
  main:
    drivers:
      QEMUDriver:
        qemu_bin: qemu
        machine: pc
        cpu: max
        memory: 512M
        bios: firmware
        disk: stick
        extra_args: -nic none
tools:
  qemu: /usr/bin/qemu-system-x86_64
images:
  firmware: /usr/share/ovmf/OVMF.fd
  stick: stick.img
