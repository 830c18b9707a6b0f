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
        if now - self._heard_at > PATIENCE_SECONDS and not self._pending.startswith(PASTE_START):
            self._pending = self._cut_off = ""
        self._heard_at = now
        text, tokens = self._pending + self._decoder.decode(data), list[str]()
        while length := self._next_length(text := self._rejoin(text)):
            token, text = text[:length], text[length:]
            is_head = _BEGUN.fullmatch(token) is not None  # so something else comes after it
            if is_head and text[0] == ESC:
                self._cut_off = token
            is_stray_byte = "\ud800" <= token <= "\udfff"
            if token == ESC or not (is_head or is_stray_byte):
                tokens.append(token)
        self._pending = text
        return tokens

    def _rejoin(self, text: str) -> str:
        """Put a cut-off head back before what can only be its tail."""
        if not self._cut_off or not text or text[0] == ESC:
            return text
        head, self._cut_off = self._cut_off, ""
        return head + text if head != ESC or text[0] in "[O" else text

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
        return min(len(text), 1)
