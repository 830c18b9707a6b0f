"""Digits as one might draw them on the pad. Each is a starting cell and the pen's moves from it."""

import numpy as np

# The letters are those around s on a keyboard: w is up, c is down and to the right, and so on.
MOVES = dict(
    zip("qweadzxc", [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x], strict=True)
)
KEYS = {"q": "home", "w": "up", "e": "pageup", "a": "left", "d": "right"}
KEYS |= {"z": "/", "x": "down", "c": "\\"}
DIGITS = {
    "0": ((1, 6), "azzxxxxxccdeewwwwwqq"),
    "1": ((1, 6), "xxxxxxxxx"),
    "2": ((3, 3), "eeddcxxzzzzzxddddddd"),
    "3": ((1, 3), "dddcxzzdccxzaaaa"),
    "4": ((1, 6), "zzxzxzddddddqwxxxxxxx"),
    "5": ((1, 8), "aaaaxxxdddcxxxzaaa"),
    "6": ((1, 7), "azzxxxxxcdddewwqaaa"),
    "7": ((1, 3), "dddddxxzxzxzxx"),
    "8": ((1, 5), "dcxzzzzxcddewqqqqwe"),
    "9": ((4, 8), "zaaqwwedddxxxxxxxzzaa"),
}
SQUARE = {
    "2": ((1, 4), "ddddxxxxaaaaxxxxdddd"),
    "6": ((1, 8), "aaaaxxxxxxxxddddwwwwaaaa"),
    "7": ((1, 4), "ddddxxxxxxxx"),
}


def sketch_of(start, moves):
    sketch, (y, x) = np.zeros((12, 12)), start
    sketch[y, x] = 1
    for move in moves:
        y, x = np.clip((y + MOVES[move][0], x + MOVES[move][1]), 0, 11)
        sketch[y, x] = 1
    return sketch


def draw(ui, start, moves):
    """Draw with the keys, on a pad that has just been cleared, and lift the pen."""
    ui.press(*"k" * 11, *"h" * 11, *"j" * start[0], *"l" * start[1])
    ui.press("a", *(KEYS[move] for move in moves), "a")
