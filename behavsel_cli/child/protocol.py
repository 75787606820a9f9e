"""What the parent, the fork server and its children agree on.

    parent --requests--> server --fork--> child
    parent <--replies--- server <--shared memory, made anew for each child

Requests are marshalled, since the parent is trusted. A child's report is a line of JSON per call,
which the server passes on unread and the parent only parses.
"""

from struct import Struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    # A function and its arguments. It fails by raising or, as C does, by returning -1.
    Step = tuple[Callable[..., Any], tuple[Any, ...]]

PROGRAM_FILE = "solution.py"  # In the working folder, for a program that may look for it.
LOAD_ONLY = "<load>"  # As the entry: the program is loaded, and none of its functions is called.

# Operation, first call, end of calls, number of turns, whether the child reads its own /proc entry, and
# then the sizes of the body, of the text for the program's file and of the limits, which follow.
REQUEST = Struct("=BIII?QQI")
SET_UP, PRELOAD, SET_CALLS, RUN = range(4)

RESULTS, DETAILS, BRANCHES = range(3)  # What a child is asked to report of each call.

# Status, exit code, last step, then the sizes of the report, the output and the timings that follow.
REPLY = Struct("=BiqQQI")
TIMING = Struct("=qd")  # A step that was slow enough to be sampled, and its seconds.
STEPS_PER_TURN = 1 << 32  # In a timing, the steps of each later turn are numbered this much higher.
OK, TIMED_OUT, DISK_FULL, TOO_MANY_THREADS, FAULT, NO_BOUNDARY, BAD_HARNESS, OUT_OF_MEMORY = range(8)

# A child counts steps in the first word of the shared memory. Call n is step 2n + 2, and encoding
# its result is step 2n + 3. The second word counts turns, where programs share the child.
LOADING = 1

# The first character of a line that is not a bare value.
FAILURE, WITH_EFFECTS, LOAD_FAILURE = "!", "+", "?"

# Names of the records that stand for an image or a table whose content is not sent.
IMAGE_DIGEST, TABLE_DIGEST = "<image>", "<table>"

MOST_YIELDED = 10_000  # Items of an iterator that are compared.
LARGEST_REPORT = 256 << 20
LARGEST_OUTPUT = 64 << 20
DISK_QUOTA = 256 << 20
MOST_THREADS = 128
MOST_DESCRIPTORS = 256

STOPPED = "stopped by behavsel's sandbox"  # Marks the message of a failure that is our doing.
IMPORTING = "while importing"  # Comes before the name of the installed package in which a failure arose.
