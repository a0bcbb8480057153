"""The tutorial's lessons. The person plays White, who joins row 1 to the last row."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


class Join(NamedTuple):
    """A white stone that cannot be cut off from another, or from the far edge, while these cells are empty."""

    stone: str
    to: str
    cells: str


@dataclass(frozen=True)
class Step:
    task: str
    right: str
    """The cells that do it."""
    reply: str = ""
    """Black's answer."""
    correction: str = ""
    """What is said after any other cell. Without it, the right ones are marked from the start."""
    joins: tuple[Join, ...] = ()


@dataclass(frozen=True)
class Lesson:
    title: str
    text: tuple[str, ...]
    size: int
    white: str
    black: str
    moral: str
    steps: tuple[Step, ...]
    kind: Literal["script", "both_colours", "against_engine"] = "script"
    """Unless it is a script, it has one step, which lasts until somebody wins."""


EDGE = "edge"
_UPPER_BRIDGE, _LOWER_BRIDGE = Join("d2", "c4", "c3 d3"), Join("c4", "b6", "b5 c5")
_SECOND_ROW = Join("c4", EDGE, "b5 c5")
_ZIGGURAT = Join("d5", EDGE, "e5 c6 d6 e6 b7 c7 d7 e7")
_LEAP = Join("d5", "e6", "e5 d6"), Join("e6", EDGE, "d7 e7")

LESSONS = (
    Lesson(
        "The goal",
        (
            "White and Black take turns to put a stone on any empty cell. Stones never move and are never taken.",
            "You are White. You win by joining the two white edges with an unbroken chain. Black wants to join the "
            "black edges. A corner belongs to both.",
            "A cell is named by its letter and its number: the left corner is a1.",
        ),
        5,
        white="c1 c2 b4 e4",
        black="a3 b3 d3 e2",
        steps=(
            Step("Close the gap in your chain: click the marked cell.", "c3", reply="b5"),
            Step(
                "Black is in your way. Find the other cell that reaches the white edge.",
                "a5",
                correction="The cell must touch both your stone at b4 and the white edge.",
            ),
        ),
        moral="Your chain runs from edge to edge. You win!",
    ),
    Lesson(
        "No draws",
        (
            "Hex cannot end in a draw. The only way to wall your opponent off is to finish a chain of your own.",
            "So every good defence is also an attack.",
        ),
        4,
        white="a1 c1 d2 a3 c4",
        black="b1 a2 d3 b4 d4",
        kind="both_colours",
        steps=(Step("Play both colours, and try to fill the board so that nobody wins.", ""),),
        moral="Somebody has won. However the cells are filled, exactly one colour joins its edges.",
    ),
    Lesson(
        "Bridges",
        (
            "Two stones that share two empty neighbours make a bridge. If Black takes one of those cells, you take "
            "the other.",
            "A bridge is as safe as a solid chain, and crosses the board twice as fast.",
        ),
        7,
        white="d2",
        black="f4",
        steps=(
            Step("Make a bridge from d2: click the marked cell.", "c4", reply="c3", joins=(_UPPER_BRIDGE,)),
            Step(
                "Black steps into your bridge. Keep your two stones joined.",
                "d3",
                reply="e5",
                correction="Black would take the bridge's other cell and cut you in two.",
                joins=(_UPPER_BRIDGE,),
            ),
            Step(
                "Now make a bridge of your own, from c4 to row 6.",
                "b6",
                reply="c5",
                correction="Look in row 6 for the cell that shares two empty neighbours with c4.",
            ),
            Step(
                "Black tries again. Answer.",
                "b5",
                correction="Take the bridge's other cell before Black does.",
                joins=(_LOWER_BRIDGE,),
            ),
        ),
        moral="Both bridges held. You need not fill one in until it is attacked.",
    ),
    Lesson(
        "Edge templates",
        (
            "An edge template is a pattern of empty cells that joins a stone to its edge, even if the opponent moves "
            "first.",
            "The smallest is a stone one row from the edge, with two empty cells between.",
        ),
        5,
        white="c1 c2 c3",
        black="b3 d3 e2",
        steps=(
            Step("Play on the marked cell, one row from your edge.", "c4", reply="c5", joins=(_SECOND_ROW,)),
            Step(
                "Black takes one of the two cells. Reach the edge.",
                "b5",
                correction="Your stone at c4 touches two cells on the edge, and one is still free.",
                joins=(_SECOND_ROW,),
            ),
        ),
        moral="Black could not take both. A stone like that is as good as on the edge.",
    ),
    Lesson(
        "The ziggurat",
        (
            "A stone two rows from its edge is joined to it too, if the eight blue cells are empty. The template is "
            "called the ziggurat.",
            "It holds two ways down that share no cell: a step to c6, and a bridge to e6. Whichever Black spoils, "
            "you take the other.",
        ),
        7,
        white="e1 e2 d3 d4",
        black="c4 c5 f4 f5",
        steps=(
            Step("Play on the marked cell, two rows from your edge.", "d5", reply="c7", joins=(_ZIGGURAT,)),
            Step(
                "Black spoils the way through c6. Take the other one.",
                "e6",
                reply="d6",
                correction="The sure way is a bridge from d5, to a cell that touches two free cells on the edge.",
                joins=(_ZIGGURAT,),
            ),
            Step(
                "Black steps into the bridge. Save it.",
                "e5",
                reply="d7",
                correction="Take the bridge's other cell before Black does.",
                joins=_LEAP,
            ),
            Step(
                "One last try by Black. Finish.", "e7", correction="One cell on the edge touches e6.", joins=_LEAP[1:]
            ),
        ),
        moral="A bridge and a small template made a large one. You win!",
    ),
    Lesson(
        "Blocking too close",
        (
            "Black's stone at b3 is joined to the black edge behind it, and is heading for the other.",
            "It is natural to put a stone right in front of it. But a hexagon has two ways forward, and you can "
            "cover only one.",
        ),
        5,
        white="d5",
        black="b3",
        steps=(
            Step("Try it: block on the marked cell.", "c2", reply="c3"),
            Step("Black steps round you. Block again.", "d3", reply="d2"),
        ),
        moral="Black has slipped past, and cannot be stopped. Blocking up close only pushes a stone along.",
    ),
    Lesson(
        "Blocking from afar",
        (
            "Here is the same position. Stand back, a bridge's length from the stone, so that you have time to "
            "answer on whichever side it comes.",
            "A good block also helps your own chain: look for a cell that is joined to a white edge.",
        ),
        5,
        white="d5",
        black="b3",
        steps=(
            Step(
                "Only one cell stops Black. Find it.",
                "d2",
                reply="d3",
                correction="Black would get through. Look a bridge ahead of b3, one row from a white edge.",
            ),
            Step("Black jumps ahead, and leaves a gap. Cut.", "c3", correction="Black would join b3 to d3 and win."),
        ),
        moral="Black is cut in two, and with best play you now win.",
    ),
    Lesson(
        "Your first win",
        (
            "Now the engine defends as well as it can. You hold the centre, and can force a win.",
            "Use bridges to advance and templates to reach the edges. A move that would throw the win away is "
            "taken back.",
        ),
        5,
        white="c3",
        black="c4",
        kind="against_engine",
        steps=(Step("Join the two white edges. Ask for a hint if you are stuck.", ""),),
        moral="You have beaten the engine, and finished the tutorial. On to a real game!",
    ),
)
