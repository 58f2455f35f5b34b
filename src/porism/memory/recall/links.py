"""Where a link leads, by Obsidian's rules, and who links to whom."""

import posixpath
import sqlite3
from collections.abc import Iterable

from porism.markup.scan import split_wikilink
from porism.memory.recall.catalog import Catalog, Entry
from porism.memory.recall.results import Links, Outgoing
from porism.memory.recall.store import fold_path, link_name


def _without_extension(path: str) -> str:
    return path[:-3] if path[-3:].lower() == ".md" else path


class Resolver:
    """The files of a vault at one moment, by name and by alias. Letter case is ignored."""

    def __init__(self, entries: Iterable[Entry], others: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        self._by_alias: dict[str, list[str]] = {}
        for entry in entries:
            self._by_name.setdefault(link_name(entry.path), []).append(entry.path)
            for alias in entry.aliases.splitlines():
                self._by_alias.setdefault(fold_path(alias), []).append(entry.path)
        for path in others:
            self._by_name.setdefault(link_name(path), []).append(path)

    def resolve(self, target: str, source: str = "") -> str | None:
        """The path that `[[target]]` leads to from the note at `source`, or None."""
        if not target:
            return source or None
        written = _without_extension(target.replace("\\", "/"))
        folder, wanted = posixpath.dirname(source), fold_path(written)
        relative = posixpath.normpath(posixpath.join(fold_path(folder), wanted))
        paths = {path: fold_path(_without_extension(path)) for path in self._by_name.get(link_name(target), [])}
        fitting = [
            path for path, name in paths.items() if name == relative or f"/{name}".endswith(f"/{wanted.lstrip('/')}")
        ]

        def distance(path: str) -> tuple[object, ...]:
            name = paths.get(path)
            other_case = link_name(path) == link_name(target) and not _without_extension(path).endswith(written)
            return name != wanted.lstrip("/"), name != relative, other_case, path.startswith("."), path.count("/"), path

        return min(fitting or self._by_alias.get(wanted, []), key=distance, default=None)


def all_links(db: sqlite3.Connection, catalog: Catalog, resolver: Resolver) -> Links:
    sources: dict[str, set[str]] = {}
    for note, target in db.execute("SELECT DISTINCT note, target FROM links WHERE target != ''"):
        source = catalog.path_of(note)
        if (path := resolver.resolve(target, source) or target) != source:
            sources.setdefault(_without_extension(path), set()).add(_without_extension(source))
    backlinks = {target: sorted(sources[target]) for target in sorted(sources)}
    return Links(None, None, None, backlinks, sum(map(len, backlinks.values())))


def links_of(db: sqlite3.Connection, catalog: Catalog, resolver: Resolver, note: str) -> Links:
    """`note` is a path, a name, an alias or a `[[link]]`. One that does not exist can still have backlinks."""
    asked = note.strip()
    path = resolver.resolve(asked)
    if path is None:
        asked = split_wikilink(asked.removeprefix("!").removeprefix("[[").removesuffix("]]"))[0] or asked
        path = resolver.resolve(asked)
    entry = catalog.by_path.get(path or "")
    aliases = entry.aliases.splitlines() if entry else []
    sources = set()
    for name in {link_name(name) for name in (path or asked, *aliases)}:
        for number, target in db.execute("SELECT note, target FROM links WHERE name = ?", (name,)):
            source = catalog.path_of(number)
            if source != path and resolver.resolve(target, source) == path:
                sources.add(_without_extension(source))
    rows = db.execute(
        "SELECT target, anchor, label, embed, line FROM links WHERE note = ? ORDER BY rowid",
        (entry.id if entry else 0,),
    )
    outgoing = [
        Outgoing(target, resolver.resolve(target, path or ""), anchor, label, bool(embed), line)
        for target, anchor, label, embed, line in rows
    ]
    backlinks = {_without_extension(path or asked): sorted(sources)}
    return Links(note, path is not None, path, backlinks, len(sources), outgoing, aliases)
