"""The built-in lessons of earlier versions, as far as a learner's saved place needs them.

A record of one of those is never changed. Its answers belong to the questions in its own outline.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tui_nn.features.lessons.lesson import Lesson


class Edition(NamedTuple):
    """An earlier edition of a lesson."""

    digest: str  # that its records are filed under
    places: Sequence[int]  # for each of its steps, the index of the one that teaches that now

    def moved_place(self, done: int, lesson: Lesson) -> int:
        """Turn a count of steps done then into one of today. A finished lesson stays finished."""
        return self.places[done] if done < len(self.places) else len(lesson.steps)


# Each lesson's editions, oldest first.
EARLIER = {
    "xor": [
        Edition("30d578c549829377da125ca11d7d3978", (0, 1, 2, 3, 3, 4, 5, 7, 7)),
        Edition("cb23fa83a269f8f1949b3eda69c9d5d8", range(10)),
    ],
    "loop": [Edition("cdae82f29891bda781cd0a175481bc80", (0, 1, 5, 6, 7, 9, 10))],
    "moons": [Edition("05163f6ca0c4e48b3eab1becb61c94a5", (0, 1, 3, 4, 5, 6, 7))],
    "landscape": [Edition("aaa772802a9cb9d90a247be44485dd76", (0, 1, 2, 3, 4, 6, 7, 8, 9))],
    "optimizers": [Edition("537e5ab484aef319a266b1f345f6f985", (0, 1, 2, 3, 4, 6, 7, 8))],
    "depth": [
        Edition("c21896752bd467563eb08f851e687935", (0, 1, 2, 3, 4, 5, 7, 8)),
        Edition("4496bc6dd6d7fe70f43a682601655f0c", range(11)),
    ],
    "curves": [Edition("3c595850a30b084e9ada56f46593f2ab", (0, 1, 2, 3, 4, 5, 6, 7, 8))],
    "overfitting": [
        Edition("3358cab7f7bfdc20fd197781ad44160a", (0, 1, 2, 3, 4, 5, 6)),
        Edition("01f7d55ddd2bd61ac80bc314fc125176", range(7)),
    ],
    "noise": [Edition("0ad0ad2427fb68e95b3ba9a4862c5350", (0, 1, 2, 3, 4, 5, 6, 7, 8))],
    "tables": [Edition("f2e510dfe9718dd39442dffa7a5ced36", (0, 1, 2, 3, 4, 5, 6, 10))],
    "models": [Edition("02754e412e455d82cecf9e25053a87bd", range(7))],
}
