"""Runs the real binary on a pseudo-terminal."""

import contextlib
import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
import unicodedata
from dataclasses import dataclass

from support import BINARY


@dataclass
class Screen:
    returncode: int
    raw: str

    @property
    def text(self):
        """The output without its colours."""
        return re.sub(r"\x1b\[[0-9;]*m", "", self.raw)

    @property
    def lines(self):
        return self.text.splitlines()

    @property
    def words(self):
        """The output on one line, for finding a sentence that was wrapped."""
        return " ".join(self.text.split())

    @property
    def width(self):
        return max(
            sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line)
            for line in self.lines
        )


def at_terminal(*arguments, columns=100, env=None):
    """Standard output and standard error both go to the terminal."""
    reader, writer = pty.openpty()
    fcntl.ioctl(writer, termios.TIOCSWINSZ, struct.pack("HHHH", 40, columns, 0, 0))
    inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    output = b""
    with subprocess.Popen(
        [BINARY, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=writer,
        stderr=writer,
        env=inherited | {"TERM": "xterm"} | (env or {}),
    ) as process:
        os.close(writer)
        with contextlib.suppress(OSError):  # Linux gives EIO once the program has ended
            while chunk := os.read(reader, 65536):
                output += chunk
    os.close(reader)
    assert 0 <= process.returncode <= 4, output
    return Screen(process.returncode, output.decode().replace("\r\n", "\n"))
