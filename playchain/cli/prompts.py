"""Reading what a person types, in every game."""

import sys

PEOPLE = ("human", "person", "you", "me")
"""In an agent's place, each of these means a person."""
QUIT = ("q", "quit", "exit")


def read_line(prompt: str) -> str:
    """The next line that is not blank. Raises EOFError at the end of the input."""
    while True:
        try:
            # Windows puts a byte order mark before piped text.
            line = input(prompt).strip("\ufeff \t\r")
        except UnicodeDecodeError:
            continue
        except EOFError:
            print()
            raise
        if not sys.stdin.isatty():  # nothing else would echo it
            print(line)
        if line:
            return line


def read_command(label: str) -> str:
    """Every way to leave, the end of the input included, gives "quit"."""
    try:
        line = read_line(f"{label}> ")
    except EOFError:
        return "quit"
    return "quit" if line.lower() in QUIT else line
