"""The boot loader. It is the board's `main.py`, and is never replaced over the air.

Its whole state is which folders exist. Each step is a rename, which littlefs does wholly or not at all,
so after a power cut it goes on from where it was.

    firmware   the code that runs
    next       checked code, to be tried at this start
    previous   the code to go back to. While it exists, `firmware` is on trial
    failed     code that was rolled back
    usb        a whole build that came by cable, to take the place of all these
"""

import os

import machine

TRIAL_MS = 180_000
HANG_MS = 30_000


def exists(path: str) -> bool:
    return path in os.listdir()


def clear(path: str) -> None:
    if os.stat(path)[0] & 0x4000:
        for name in os.listdir(path):
            clear(path + "/" + name)
        os.rmdir(path)
    else:
        os.remove(path)


def discard(*names: str) -> None:
    for name in names:
        if exists(name):
            clear(name)


def settle() -> None:
    """After a cut in a rename, littlefs leaves a name out of its listings until it is asked for a change."""
    try:  # noqa: SIM105 - MicroPython has no contextlib
        os.remove("no such file")
    except OSError:
        pass


def take_usb() -> None:
    """A waiting SOS lies in a file of its own, and so survives."""
    settle()
    if exists("usb"):
        discard("next", "previous", "failed", "spare", "download", "access_points.txt")
        for name in os.listdir("usb"):
            discard(name)
            os.rename("usb/" + name, name)
        os.rmdir("usb")


def before_copying() -> None:
    take_usb()
    discard("copying", "failed", "spare", "download")
    os.mkdir("copying")


def after_copying() -> None:
    os.rename("copying/main.py", "main.py")  # first, since only this loader knows `usb`
    os.rename("copying", "usb")
    take_usb()


def choose() -> None:
    take_usb()
    if exists("next"):
        if exists("firmware"):
            os.rename("firmware", "previous")
        os.rename("next", "firmware")
    elif exists("previous"):  # a trial gets one start
        if exists("firmware"):
            discard("failed")
            os.rename("firmware", "failed")
        os.rename("previous", "firmware")


def end_trial(timer: object = None) -> None:
    if exists("previous"):
        machine.reset()


def boot() -> None:
    try:
        choose()
    except OSError as error:  # a failing flash must not keep the tag from starting
        print("loader:", repr(error))
    timer = None
    if exists("previous"):  # nothing here counts on the new code
        machine.WDT(timeout=HANG_MS)
        timer = machine.Timer(0)
        timer.init(mode=machine.Timer.ONE_SHOT, period=TRIAL_MS, callback=end_trial)
    try:
        from firmware.start import start

        start()
    except Exception as error:
        print("loader:", repr(error))
        end_trial()
        machine.WDT(timeout=HANG_MS)  # or the board would wait at the prompt for good
        raise
    finally:
        if timer:
            timer.deinit()  # after Ctrl-C it must not interrupt a flashing
