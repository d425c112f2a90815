"""Usage: screenshot.py PICTURE COMMAND...

Runs a command on a terminal of 100 columns, and saves what it shows as a PNG.
"""

import contextlib
import fcntl
import os
import pty
import re
import struct
import subprocess
import sys
import termios

from PIL import Image, ImageDraw, ImageFont

COLUMNS = 100
FONT_SIZE = 15
LINE_HEIGHT = 20
MARGIN = 16
BACKGROUND = "#0d1117"
# By the escape code that selects each.
COLOURS = {"0": "#d5dce3", "1": "#ffffff", "2": "#8b949e", "36": "#56d4dd"}
COLOURS |= {"1;31": "#ff7b72", "1;32": "#56d364", "1;33": "#e3b341"}


def run_at_terminal(command: list[str]) -> str:
    reader, writer = pty.openpty()
    fcntl.ioctl(writer, termios.TIOCSWINSZ, struct.pack("HHHH", 40, COLUMNS, 0, 0))
    output = b""
    with subprocess.Popen(command, stdout=writer, env={"TERM": "xterm"}):
        os.close(writer)
        with contextlib.suppress(OSError):  # Linux gives EIO once the command has ended
            while chunk := os.read(reader, 65536):
                output += chunk
    return output.decode()


def draw(lines: list[str]) -> Image.Image:
    regular = ImageFont.truetype("DejaVuSansMono.ttf", FONT_SIZE)
    bold = ImageFont.truetype("DejaVuSansMono-Bold.ttf", FONT_SIZE)
    character_width = regular.getlength("0")
    size = round(COLUMNS * character_width) + 2 * MARGIN, len(lines) * LINE_HEIGHT + 2 * MARGIN
    picture = Image.new("RGB", size, BACKGROUND)
    canvas = ImageDraw.Draw(picture)
    for number, line in enumerate(lines):
        column = 0
        for code, text in re.findall(r"\x1b\[([\d;]+)m([^\x1b]*)", "\x1b[0m" + line):
            position = MARGIN + column * character_width, MARGIN + number * LINE_HEIGHT
            canvas.text(position, text, COLOURS[code], bold if code.startswith("1") else regular)
            column += len(text)
    return picture


if __name__ == "__main__":
    draw(run_at_terminal(sys.argv[2:]).splitlines()).quantize(64).save(sys.argv[1], optimize=True)
