"""Cutting the terminal's bytes into whole keys and reports, however the link has split them.

Textual gives up on an escape sequence after 100 ms and passes the rest on as typed keys. Here
those would be commands, so Textual's parser is only ever shown complete sequences.
"""

import codecs
import re

ESC, CTRL_C = "\x1b", "\x03"
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
ESCAPE_SECONDS = 0.25  # a lone ESC is the escape key if nothing follows in this time
PATIENCE_SECONDS = 10.0  # for the rest of a sequence that has certainly begun

_WHOLE = re.compile(r"\x1b\[M[^\x1b]{3}|\x1b\[\[[A-E]|\x1b\[(?![M\[])[ -?]*[@-~]|\x1bO[ -~]")
_BEGUN = re.compile(r"\x1b(\[M[^\x1b]{0,2}|\[\[|\[[ -?]*|O)?")


class SequenceGuard:
    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="surrogateescape")
        self._pending = ""
        self._cut_off = ""  # the head of a sequence whose tail may still come
        self._heard_at = 0.0

    @property
    def holds_escape(self) -> bool:
        return self._pending == ESC

    def release_escape(self) -> list[str]:
        """The wait is over: it was the escape key. Should a tail come after all, it is no key."""
        if not self.holds_escape:
            return []
        self._pending, self._cut_off = "", ESC
        return [ESC]

    def feed(self, data: bytes, now: float) -> list[str]:
        """Returns single characters, whole sequences and whole pastes."""
        if now - self._heard_at > PATIENCE_SECONDS:
            self._pending = self._cut_off = ""
        self._heard_at = now
        text, self._pending = self._pending + self._decoder.decode(data), ""
        tokens: list[str] = []
        while text:
            if self._cut_off and text[0] != ESC:
                if self._cut_off != ESC or text[0] in "[O":
                    text = self._cut_off + text
                self._cut_off = ""
            length = self._next_length(text)
            if not length:
                self._pending = text
                break
            token, text = text[:length], text[length:]
            if token != ESC and _BEGUN.fullmatch(token):
                self._cut_off = token if text[0] == ESC else ""
            elif not "\ud800" <= token <= "\udfff":  # a byte that is not UTF-8
                tokens.append(token)
                self._cut_off = ESC if token == ESC and text[0] == ESC else self._cut_off
        return tokens

    @staticmethod
    def _next_length(text: str) -> int:
        """Of the first token, or 0 if more must arrive to tell."""
        if text.startswith(PASTE_START):
            if (end := text.find(PASTE_END)) >= 0:
                return end + len(PASTE_END)
            return max(text.find(CTRL_C), 0)  # the way out, should the paste's end be lost
        if whole := _WHOLE.match(text):
            return whole.end()
        if begun := _BEGUN.match(text):
            return 0 if begun.end() == len(text) else begun.end()
        return 1
