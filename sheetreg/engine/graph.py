"""Which cells each block reads, as far as its formula shows."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from math import inf
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from ..book import Block, Book
from ..book.names import definition
from ..errors import FormulaSyntaxError
from ..functions import FUNCTIONS
from ..syntax.address import WHOLE_SHEET, Place, Rect
from ..syntax.tree import Binary, Call, Coordinate, Name, Node, Reference, TableReference, children
from ..values import Array

_Vertex = TypeVar("_Vertex", bound=Hashable)

# These look at where their first argument is, and not at what it holds.
_POSITIONAL = {"ROW", "COLUMN", "ROWS", "COLUMNS", "OFFSET", "AREAS", "ISREF", "ISFORMULA", "FORMULATEXT"}
_COMPUTES_REFERENCES = {"OFFSET", "INDIRECT", "SUMIF", "AVERAGEIF"}


class Source(NamedTuple):
    sheet: str
    reference: Reference


Reader: TypeAlias = tuple[Block, Source]


class Reads(NamedTuple):
    sources: list[Source]
    computed: bool
    """It also reads cells that are known only once it is evaluated."""
    opaque: bool
    """Part of it cannot be evaluated, and so might read anything."""


class Graph:
    def __init__(self, book: Book) -> None:
        self.book = book
        self._reads: dict[Block, Reads] = {}
        self._precedents: dict[Block, list[Block]] = {}

    def reads(self, block: Block) -> Reads:
        if block not in self._reads:
            self._reads[block] = self.reads_of(block.formula.parsed, block.place)
        return self._reads[block]

    def reads_of(self, tree: Node | FormulaSyntaxError, place: Place) -> Reads:
        sources, waiting, expanded, calls, opaque = [], [tree], set(), set(), False
        while waiting:
            node = waiting.pop()
            if type(node) is Reference:
                if node.sheet is None:
                    sources.append(Source(place.sheet, node))
                else:
                    sources += [
                        Source(s, node) for s in self.book.sheets_between(node.sheet, node.last_sheet or node.sheet)
                    ]
            elif type(node) is Call:
                calls.add(node.name)
                skipped = node.name in _POSITIONAL and node.arguments and type(node.arguments[0]) is Reference
                waiting += node.arguments[bool(skipped) :]
            elif isinstance(node, FormulaSyntaxError):
                opaque = True
            elif type(node) is Name or type(node) is TableReference:
                if node not in expanded:
                    expanded.add(node)
                    waiting.append(definition(self.book, node, place))
            else:
                if type(node) is Binary and node.operator == ":":
                    calls.add("OFFSET")
                waiting += children(node)
        computed = not calls.isdisjoint(_COMPUTES_REFERENCES)
        return Reads(sources, computed, opaque or (computed and not calls <= FUNCTIONS.keys()))

    def precedents(self, block: Block) -> list[Block]:
        if block not in self._precedents:
            self._precedents[block] = list(
                dict.fromkeys(b for s in self.reads(block).sources for b in self._behind(block, s))
            )
        return self._precedents[block]

    def _behind(self, block: Block, source: Source) -> list[Block]:
        return self.book.sheets[source.sheet].blocks_in(source.reference.swept(block.origins))

    def untangled(self, blocks: list[Block]) -> list[tuple[Block, Rect]] | None:
        """An order for blocks that read each other only as wholes, or None.

        A row of totals is one block, yet one total feeds a column that the next adds up. Cut into
        columns (or rows, if the blocks mostly run across), such a knot often comes undone.
        """
        tall = sum(block.rect.height - block.rect.width for block in blocks) >= 0
        lines = {block: _lines(block, tall) for block in blocks}
        if all(len(own) == 1 for own in lines.values()) or sum(map(len, lines.values())) > 20 * len(blocks):
            return None

        def needs(piece: tuple[Block, Rect]) -> list[tuple[Block, Rect]]:
            origins = piece[1] if piece[0].kind == "filled" else piece[0].origins
            read = [Place(sheet, reference.swept(origins)) for sheet, reference in self.reads(piece[0]).sources]
            return [
                (b, r)
                for place in read
                for b in self.book.blocks_in(place)
                for r in lines.get(b, ())
                if r.overlap(place.rect)
            ]

        order = []
        for piece, *others in components([(block, rect) for block in blocks for rect in lines[block]], needs):
            if others or piece in needs(piece) or self.reads(piece[0]).computed:
                return None
            order.append(piece)
        return order

    @cached_property
    def _readers(self) -> dict[Block, list[Reader]]:
        readers: dict[Block, list[Reader]] = {}
        for on_sheet, _ in self._readers_by_sheet.values():
            for reader in on_sheet:
                for block in self._behind(*reader):
                    readers.setdefault(block, []).append(reader)
        return readers

    @cached_property
    def _readers_by_sheet(self) -> dict[str, tuple[list[Reader], Array]]:
        """With the rectangle that each sweeps, as rows of tops, lefts, bottoms and rights."""
        readers: dict[str, list[Reader]] = {sheet: [] for sheet in self.book.sheets}
        for block in self.book.blocks:
            for source in self.reads(block).sources:
                readers[source.sheet].append((block, source))
        return {
            sheet: (
                own,
                np.array([source.reference.swept(block.origins) for block, source in own]).reshape(-1, 4).T.copy(),
            )
            for sheet, own in readers.items()
        }

    @cached_property
    def _opaque(self) -> list[Reader]:
        blocks = (block for block in self.book.blocks if self.reads(block).opaque)
        return [(block, Source(sheet, Reference.to(WHOLE_SHEET))) for block in blocks for sheet in self.book.sheets]

    def readers_of(self, place: Place) -> list[Reader]:
        """The references that reach into a place."""
        readers, (tops, lefts, bottoms, rights) = self._readers_by_sheet[place.sheet]
        top, left, bottom, right = place.rect
        hits = np.flatnonzero((tops <= bottom) & (bottoms >= top) & (lefts <= right) & (rights >= left))
        return [readers[index] for index in hits.tolist()]

    def affected(
        self, changed: Iterable[Place], visited: Mapping[Block, Mapping[str, Rect]], most: float = inf
    ) -> dict[Block, Rect]:
        """For each block downstream of some cells, a rectangle that holds its cells that are.

        `visited` has what blocks were seen to read through computed references. The search stops at `most` blocks.
        """
        unseen = [
            (b, Source(sheet, Reference.to(rect))) for b, rects in visited.items() for sheet, rect in rects.items()
        ]
        unseen += self._opaque
        found: dict[Block, Rect] = {}
        growths: dict[Block, int] = {}
        waiting = deque((place, self.readers_of(place)) for place in changed)
        while waiting and len(found) < most:
            place, readers = waiting.popleft()
            for block, (sheet, reference) in (*readers, *unseen):
                reached = _cells_that_read(block, reference, place.rect) if sheet == place.sheet else None
                known = found.get(block)
                if reached and not (known and known.covers(reached)):
                    growths[block] = growths.get(block, 0) + 1
                    if known:
                        reached = _widened(known, reached, block.rect) if growths[block] > 3 else known.hull(reached)
                    found[block] = reached
                    waiting.append((Place(block.sheet, reached), self._readers.get(block, [])))
        return found


def _lines(block: Block, tall: bool) -> list[Rect]:
    top, left, bottom, right = block.rect
    if block.kind != "filled":
        return [block.rect]
    return (
        [Rect(top, n, bottom, n) for n in range(left, right + 1)]
        if tall
        else [Rect(n, left, n, right) for n in range(top, bottom + 1)]
    )


def _widened(known: Rect, reached: Rect, whole: Rect) -> Rect:
    """A change that keeps creeping along a block, as down a running total, will reach its end."""
    grown = known.hull(reached)
    return Rect(*(old if new == old else edge for old, new, edge in zip(known, grown, whole)))


def _cells_that_read(block: Block, reference: Reference, changed: Rect) -> Rect | None:
    origins = block.origins
    if not reference.swept(origins).overlap(changed):
        return None
    if origins.size == 1:
        return block.rect
    top, bottom = _span(reference.top, reference.bottom, changed.top, changed.bottom, origins.top, origins.bottom)
    left, right = _span(reference.left, reference.right, changed.left, changed.right, origins.left, origins.right)
    return Rect(top, left, bottom, right) if top <= bottom and left <= right else origins


def _span(one: Coordinate, other: Coordinate, low: int, high: int, first: int, last: int) -> tuple[int, int]:
    """The rows from first to last at which the stretch between two coordinates meets low to high."""
    fixed, moving = ([c.number for c in (one, other) if c.fixed == wanted] for wanted in (True, False))
    if moving and not any(number >= low for number in fixed):
        first = max(first, low - max(moving))
    if moving and not any(number <= high for number in fixed):
        last = min(last, high - min(moving))
    return first, last


def components(roots: Iterable[_Vertex], needs: Callable[[_Vertex], Iterable[_Vertex]]) -> Iterator[list[_Vertex]]:
    """Strongly connected components, each after those that it needs: Tarjan's method without recursion."""
    lowest: dict[_Vertex, float] = {}
    open_vertices: list[_Vertex] = []
    for root in roots:
        if root in lowest:
            continue
        path = [(root, 0, iter(needs(root)))]
        lowest[root], open_vertices = 0, [root]
        while path:
            vertex, position, remaining = path[-1]
            for other in remaining:
                if other not in lowest:
                    lowest[other] = len(open_vertices)
                    path.append((other, len(open_vertices), iter(needs(other))))
                    open_vertices.append(other)
                    break
                lowest[vertex] = min(lowest[vertex], lowest[other])
            else:
                path.pop()
                if lowest[vertex] == position:
                    component, open_vertices[position:] = open_vertices[position:], []
                    lowest.update(dict.fromkeys(component, inf))
                    yield component
                else:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[vertex])
