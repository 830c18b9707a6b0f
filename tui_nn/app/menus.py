"""The commands that lead to all the others: the views, the palette and the help."""

from collections.abc import Sequence
from functools import partial
from pkgutil import resolve_name
from typing import Protocol

from tui_nn.app.commands.files import OpenCommands, SaveCommands
from tui_nn.app.commands.training import PlayCommands, RunCommands
from tui_nn.app.context import Context, Extension, HelpGroup
from tui_nn.app.dialogs.chooser import Choice, Chooser
from tui_nn.app.dialogs.dialog import Section, TextPage
from tui_nn.app.feature import Needs, ViewEntry
from tui_nn.app.keymap import Command, Declaration, command
from tui_nn.draw import marks
from tui_nn.draw.theme import Theme

KeyList = tuple[str, Sequence[Declaration]]  # a heading in the help, and the commands under it


FIRST_VIEW = "n"  # the one that the footer offers as well


class ViewCommands(Extension):
    """Opens each view that can be shown, and closes it again."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.openers = {
            entry: Declaration(
                (entry.key,),
                entry.title,
                partial(ViewCommands.open, entry=entry),
                control="views",
                hint=partial(ViewCommands.word_for, entry=entry),
                rank=45,
            )
            for entry in context.other_views
        }

    def word_for(self, entry: ViewEntry) -> str:
        is_at_home = self.context.view is self.context.home
        return entry.word if is_at_home and entry.key == FIRST_VIEW else ""

    def open(self, entry: ViewEntry) -> None:
        self.context.open(entry)

    def commands(self) -> list[Command]:
        offered = (
            opener for entry, opener in self.openers.items() if self.context.has(entry.needs)
        )
        return [*(Command(opener, self) for opener in offered), *super().commands()]

    def _is_away(self) -> bool:
        return self.context.view is not self.context.home and self.context.guide is None

    @command("escape", "Back to the plane", hint="back", rank=9, when=_is_away)
    def go_home(self) -> None:
        self.context.show(self.context.view.way_back())

    way_home: Declaration = vars(go_home)["declared"]


class Dispatcher(Protocol):
    """What the menus need of the workbench."""

    def commands(self) -> list[Command]: ...
    def available(self) -> list[Command]: ...
    def perform(self, declared: Declaration) -> None: ...


class Menus(Extension):
    """The palette and the help are made from the other commands."""

    def __init__(self, context: Context, bench: Dispatcher, terminal: Extension) -> None:
        super().__init__(context)
        self._bench, self.views = bench, ViewCommands(context)
        files = OpenCommands(context), SaveCommands(context)
        self.everywhere = [self.views, *files, *context.extensions, self, terminal]

    @command("ctrl+p :", "Command palette", hint="more", rank=65)
    def show_palette(self) -> None:
        commands = [c for c in self._bench.available() if not c.declared.needs_key]
        commands.sort(key=lambda c: bool(c.declared.keys))  # those without a key live only here
        choices = [
            Choice(declared.title, partial(self._bench.perform, declared), declared.shown_keys)
            for declared, _ in commands
            if declared.method is not Menus.show_palette
        ]
        choices += [choice for owner in self.everywhere for choice in owner.unlisted()]
        choices += self.context.view.unlisted()
        self.context.prompts.open(Chooser("Commands", choices))

    @command("? f1", "Help", hint="help", rank=98)
    def show_help(self) -> None:
        theme = self.context.theme
        sections: list[Section] = [
            (heading, [(theme.spell(d.shown_keys), d.title) for d in declared if d.keys])
            for heading, declared in self.key_lists()
        ]
        is_at_home = self.context.view is self.context.home and self.context.guide is None
        if self.context.has(Needs.PICTURES):
            self.context.prompts.open(TextPage("Help", sections))
        elif is_at_home and self.has_network():
            self.context.prompts.open(TextPage("Help", sections, _first_page(theme)))
        else:
            self.context.prompts.open(TextPage("Help", [*sections, _key_to_plane(theme)]))

    def key_lists(self) -> list[KeyList]:
        """List every command under its heading. The keys that work now come first."""
        context, active = self.context, {type(command.owner) for command in self._bench.commands()}
        entries = [entry for entry in context.other_views if context.has(entry.needs)]
        kinds = [context.view_for(resolve_name(entry.place)) for entry in entries]
        views = [kind for kind in kinds if kind is not type(context.home)]
        groups: list[HelpGroup] = [g for each in context.extensions for g in each.help_groups()]
        groups += [[panel] for view in (type(context.home), *views) for panel in view.panels]
        groups += [[view, *view.tools] for view in views]
        groups += [[PlayCommands, RunCommands], [*context.home.tools, type(context.home)]]
        lists = [
            (group[0] not in active, group[0].heading, [d for c in group for d in c.declarations])
            for group in groups
        ]
        openers = [self.views.openers[entry] for entry in entries]
        lists.insert(len(lists) - 2, (False, "Ways to look inside", openers))
        others = [owner for owner in self.everywhere if [type(owner)] not in groups]
        lists.append((False, "Everywhere", [d for owner in others for d in owner.declarations]))
        working = {command.declared for command in self._bench.available()}
        possible = (  # of the many commands that are for a board, a log has few
            (heading, [d for d in declared if self.has_network() or d in working])
            for _, heading, declared in sorted(lists, key=lambda entry: entry[0])
        )
        return [(heading, declared) for heading, declared in possible if declared]


def _key_to_plane(theme: Theme) -> Section:
    return "What you see", [
        (f"{theme.mark(0)} {theme.mark(1)}", "The points to be learnt, with a mark for each class"),
        ("shading", "The network's guess at each spot; it fades where it is unsure"),
        (marks.mistake(theme, 0, 0)[0], "A point that the network gets wrong"),
        ("loss", "How wrong the network is; learning brings it down"),
        ("epoch", "One pass over all the points"),
    ]


def _first_page(theme: Theme) -> list[Section]:
    """It fits the smallest screen."""
    keys = [
        ("space", "Pause, or go on; r starts again"),
        ("d", "Switch to another dataset; o lists them all"),
        ("arrows", "Move a cursor: enter adds a point, x deletes one, u undoes"),
        ("tab", "Change the network and how it learns"),
        ("n", "Look inside the network; escape comes back"),
        ("t", "Take a lesson"),
        ("ctrl+p", "Search every command"),
        ("q", "Quit"),
    ]
    return [_key_to_plane(theme), ("What to try", keys)]
