"""Jobs that worker processes import by name."""

import os
import time


def square_or_misbehave(number):
    if number == 3:
        os._exit(1)
    if number == 5:
        raise ValueError("five")
    return number**2


def slow_pid(seconds):
    time.sleep(seconds)
    return os.getpid()
