"""An SSH server that gives each guest the app, and nothing else.

The server (`server`, `door`, `relay`) holds the keys and the codes. It asks the `zygote`, which has
neither, to fork each `seat`. A seat is `confined` to its own folder before the guest types a key.
"""

from tui_nn.app.feature import Feature, Verb

FEATURE = Feature(
    verbs=[Verb("serve", f"{__name__}.verb:command", "[FOLDER]", "let a class join over SSH")]
)
