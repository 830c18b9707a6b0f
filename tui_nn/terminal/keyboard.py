"""The terminal's bytes are cut into whole keys and reports, however the link has split them.

Textual gives up on an escape sequence after 100 ms and passes the rest on as typed keys. Here
those would be commands, so Textual's parser is only ever shown complete sequences.

A terminal sends Alt with a key as ESC and then that key. Only time tells this from escape and
then the key: the bytes of one key arrive together, and no hand is that quick.
"""

import codecs
import re

ESC, CTRL_C = "\x1b", "\x03"
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
TOGETHER_SECONDS = 0.03  # bytes that are further apart may be separate keys
ESCAPE_SECONDS = 0.25  # a lone ESC is the escape key if nothing follows in this time
PATIENCE_SECONDS = 10.0  # how long to wait for the rest of a sequence that has begun

_WHOLE = re.compile(
    r"""
      \x1b \[ M [^\x1b]{3}              # a mouse report in the old form
    | \x1b \[ \[ [A-E]                  # F1 to F5 on the Linux console
    | \x1b \[ [0-9]+ \$                 # shift with an editing key in rxvt
    | \x1b \[ (?![M\[]) [ -?]* [@-~]    # most keys and reports
    | \x1b O [0-9;]* (?![0-9;]) [ -~]   # F1 to F4, the keypad, and arrows in some terminals
    """,
    re.VERBOSE,
)
# A terminal answers questions about its colours and its name with a string, which ends in BEL or
# ESC \. Its first two characters are also Alt with a key, so the next ones have to fit as well.
_REPLY_HEAD = r"(?:\](?:\d+;|[lL])|P(?:[>!]\||\d*[$+!][a-z~])|_G)"
_REPLY = re.compile(rf"\x1b{_REPLY_HEAD}[^\x03\x07\x1b]*(?:\x07|\x1b\\|(?=\x03|\x1b[^\\]))")
_REPLY_BEGUN = re.compile(rf"\x1b(?:{_REPLY_HEAD}[^\x03\x07\x1b]*\x1b?|\]\d*|P\d*[>!$+]?|_)")
_BEGUN = re.compile(r"\x1b(\[M[^\x1b]{0,2}|\[\[|\[[ -?]*|O[0-9;]*)?")
# Alt goes with a character, or with a key's sequence, but never with a report, a paste or ctrl+c.
_WITH_ALT = re.compile(r"\x1b([^\x1b\x03\[O]|\x1b\[[0-9]{0,2}[~$^@A-DZa-d]|\x1bO[A-Za-z])")
# These heads are also whole keys (escape, and Alt with a key), so what follows may be no tail.
_TAIL_STARTS = {
    ESC: re.compile(rf"[\[O]|{_REPLY_HEAD}"),
    ESC + "]": re.compile(r"\d"),
    ESC + "P": re.compile(r"[\d>!$+]"),
    ESC + "_": re.compile("G"),
    ESC + "[": re.compile(r"[0-9A-Za-d<\[]"),
    ESC + "O": re.compile(r"[0-9A-Za-d]"),
}


def has_alt(token: str) -> bool:
    return _WITH_ALT.fullmatch(token) is not None


class SequenceGuard:
    """Holds input back until it makes a whole key, report or paste."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="surrogateescape")
        self._pending = ""
        self._cut_off = ""  # the head of a sequence whose tail may still come
        self._heard_at = 0.0

    @property
    def holds_escape(self) -> bool:
        return self._pending in (ESC, ESC + ESC)

    def is_ctrl_c(self, data: bytes) -> bool:
        """Say whether bytes that are yet to be fed hold that key. In a paste it is only text."""
        is_pasted = PASTE_START in self._pending or b"\x1b[20" in data
        return CTRL_C.encode() in data and not is_pasted

    def release_escape(self) -> list[str]:
        """Take a held ESC for the escape key. If a tail comes later, it is not read as typing."""
        if not self.holds_escape:
            return []
        escapes = list(self._pending)
        self._pending, self._cut_off = "", ESC
        return escapes

    def feed(self, data: bytes, now: float) -> list[str]:
        """Take in bytes, and return the characters, Alt keys, sequences and pastes now whole."""
        arrived = self._decoder.decode(data)
        tokens = self._after_pause(now - self._heard_at, arrived)
        self._heard_at = now
        text = self._pending + arrived
        while length := self._next_length(text := self._rejoin(text)):
            token, text = text[:length], text[length:]
            # A head is cut short only by something else that comes after it.
            is_head = _BEGUN.fullmatch(token) and not _WHOLE.fullmatch(token)
            if is_head and text[0] == ESC:
                self._cut_off = token
            is_stray_byte = "\ud800" <= token.removeprefix(ESC) <= "\udfff"
            is_reply = re.match(ESC + _REPLY_HEAD, token)
            if token == ESC or not (is_head or is_stray_byte or is_reply):
                tokens.append(token)
        self._pending = text
        return tokens

    def _after_pause(self, seconds: float, arrived: str) -> list[str]:
        """Decide what the pending input was, now that more has come. Return any escape keys."""
        if seconds <= TOGETHER_SECONDS or self._pending.startswith(PASTE_START):
            return []
        if seconds > PATIENCE_SECONDS:
            self._pending = self._cut_off = ""
        elif self.holds_escape:
            if not _can_continue(ESC, arrived):
                return self.release_escape()
        elif self._pending in _TAIL_STARTS:
            self._pending, self._cut_off = "", self._pending
        return []

    def _rejoin(self, text: str) -> str:
        """Put a cut-off head back before what can only be its tail."""
        if not self._cut_off or not text or text[0] == ESC:
            return text
        head, self._cut_off = self._cut_off, ""
        return head + text if _can_continue(head, text) else text

    @staticmethod
    def _next_length(text: str) -> int:
        """Return the length of the first token, or 0 if more must arrive to tell."""
        if text.startswith(PASTE_START):
            if (end := text.find(PASTE_END)) >= 0:
                return end + len(PASTE_END)
            return max(text.find(CTRL_C), 0)  # the way out, should the paste's end be lost
        if _REPLY_BEGUN.fullmatch(text):
            return 0
        if whole := _WHOLE.match(text) or _REPLY.match(text) or _WITH_ALT.match(text):
            return whole.end()
        if text.startswith(ESC) and _BEGUN.fullmatch(text, 1):
            return 0  # the first ESC may yet prove to be Alt
        if begun := _BEGUN.match(text):
            return 0 if begun.end() == len(text) else begun.end()
        return min(len(text), 1)


def _can_continue(head: str, text: str) -> bool:
    return head not in _TAIL_STARTS or _TAIL_STARTS[head].match(text) is not None
