"""A copy of a workbook with some cells highlighted and commented, and nothing of the original lost.

The highlight is a conditional format, so no cell's own style is touched.
"""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from lxml import etree

from ..syntax.address import Place, Rect
from .package import Element, Package, local_name, parse_xml, relationship_id
from .rows import SheetStream
from .saving import escaped, repacked, serialised

_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_STRICT_RELATIONSHIPS = "http://purl.oclc.org/ooxml/officeDocument/relationships"
_SPREADSHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"
# The schema fixes the order of children. These are the ones that have to come after ours.
_AFTER_DRAWING = [
    "legacyDrawingHF",
    "drawingHF",
    "picture",
    "oleObjects",
    "controls",
    "webPublishItems",
    "tableParts",
    "extLst",
]
_AFTER_FORMATTING = [
    *[
        "dataValidations",
        "hyperlinks",
        "printOptions",
        "pageMargins",
        "pageSetup",
        "headerFooter",
        "rowBreaks",
        "colBreaks",
    ],
    *["customProperties", "cellWatches", "ignoredErrors", "smartTags", "drawing", "legacyDrawing", "AlternateContent"],
    *_AFTER_DRAWING,
]
_VML = (
    '<xml xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office" '
    'xmlns:x="urn:schemas-microsoft-com:office:excel"><o:shapelayout v:ext="edit"><o:idmap v:ext="edit" data="{}"/>'
    '</o:shapelayout><v:shapetype id="_x0000_t202" coordsize="21600,21600" o:spt="202" '
    'path="m,l,21600r21600,l21600,xe">'
    '<v:stroke joinstyle="miter"/><v:path gradientshapeok="t" o:connecttype="rect"/></v:shapetype></xml>'
)
_SHAPE = (
    '<v:shape xmlns:v="urn:schemas-microsoft-com:vml" xmlns:x="urn:schemas-microsoft-com:office:excel" '
    'id="_x0000_s{id}" '
    'type="#_x0000_t202" style="position:absolute;width:330pt;height:130pt;visibility:hidden" fillcolor="#ffffe1">'
    '<v:textbox/><x:ClientData ObjectType="Note"><x:MoveWithCells/><x:SizeWithCells/>'
    "<x:Anchor>{left},15,{row},2,{right},15,{bottom},2</x:Anchor><x:AutoFill>False</x:AutoFill>"
    "<x:Row>{row}</x:Row><x:Column>{column}</x:Column></x:ClientData></v:shape>"
)


class Remark(NamedTuple):
    places: Sequence[Place]
    """All are highlighted, and the first cell gets the comment."""
    text: str
    colour: str


def annotated(package: Package, remarks: Sequence[Remark]) -> bytes:
    editor = _Editor(package)
    styles = {colour: editor.highlight_style(colour) for colour in dict.fromkeys(remark.colour for remark in remarks)}
    for number, (sheet, part) in enumerate(package.sheet_parts().items(), 1):
        rects = [
            (place.rect, styles[remark.colour]) for remark in remarks for place in remark.places if place.sheet == sheet
        ]
        comments: dict[Rect, str] = {}
        for remark in (remark for remark in remarks if remark.places[0].sheet == sheet):
            cell = remark.places[0].rect.first
            comments[cell] = "\n\n".join(filter(None, [comments.get(cell), remark.text]))
        if part and rects:
            editor.mark(part, number, rects, comments)
    return repacked(package, editor.parts | {part: serialised(root) for part, root in editor.trees.items()})


def _child(parent: Element, name: str, before: Sequence[str] = (), **attributes: str) -> Element:
    child = parent.makeelement(str(parent.tag).removesuffix(local_name(parent)) + name, attributes)
    parent.insert(
        next((index for index, other in enumerate(parent) if local_name(other) in before), len(parent)), child
    )
    return child


def _section(parent: Element, name: str, before: Sequence[str] = ()) -> Element:
    found = parent.find("{*}" + name)
    return _child(parent, name, before) if found is None else found


class _Editor:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._namespace = etree.QName(package.xml(package.workbook_part)).namespace
        self._links = _STRICT_RELATIONSHIPS if "purl.oclc.org" in self._namespace else _RELATIONSHIPS
        self.trees: dict[str, Element] = {}
        self.parts: dict[str, Iterable[bytes] | None] = {}

    def _tree(self, part: str, empty: str = "") -> Element:
        if part not in self.trees:
            self.trees[part] = self._package.xml(part) if part in self._package else parse_xml(empty.encode())
        return self.trees[part]

    def _new_part(self, owner: str, kind: str, part: str, content_type: str) -> str:
        """Registers a part, and returns the id by which its owner knows it."""
        _child(self._tree("[Content_Types].xml"), "Override", PartName=f"/{part}", ContentType=content_type)
        empty = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'
        target, link = posixpath.relpath(part, posixpath.dirname(owner)), f"sheetreg-{kind}"
        _child(
            self._tree(self._package.listing_of(owner), empty),
            "Relationship",
            Id=link,
            Type=f"{self._links}/{kind}",
            Target=target,
        )
        return link

    def _related(self, owner: str, kind: str, part: str, empty: str) -> Element:
        """The owner's part of some kind, made if there is none."""
        if not (found := self._package.related(owner, kind)) and part not in self.trees:
            self._new_part(owner, kind, part, _SPREADSHEET_TYPE.format(kind))
        return self._tree(found[0] if found else part, empty.format(self._namespace))

    def highlight_style(self, colour: str) -> int:
        plain = (
            '<styleSheet xmlns="{}"><fonts><font/></fonts><fills><fill><patternFill patternType="none"/></fill>'
            "</fills><borders><border/>"
            "</borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/></cellXfs></styleSheet>"
        )
        styles = self._related(self._package.workbook_part, "styles", "xl/styles.xml", plain)
        formats = _section(styles, "dxfs", ["tableStyles", "colors", "extLst"])
        _child(
            _child(_child(_child(formats, "dxf"), "fill"), "patternFill", patternType="solid"),
            "bgColor",
            rgb=f"FF{colour}",
        )
        formats.set("count", str(len(formats)))
        return len(formats) - 1

    def mark(self, part: str, number: int, rects: list[tuple[Rect, int]], comments: Mapping[Rect, str]) -> None:
        stream = SheetStream(self._package.pieces(part))
        rows, sheet = list(stream), stream.without_rows()
        priority = max((int(rule.get("priority", "0")) for rule in sheet.iter("{*}cfRule")), default=0)
        for rank, (rect, style) in enumerate(rects, priority + 1):
            block = _child(sheet, "conditionalFormatting", _AFTER_FORMATTING, sqref=str(rect))
            _child(
                _child(block, "cfRule", type="expression", dxfId=str(style), priority=str(rank)), "formula"
            ).text = "TRUE"
        if comments:
            self._draw(part, sheet, number, self._comment(part, number, comments))
        _section(sheet, "sheetData").text = "\ufdd0"
        head, tail = serialised(sheet)[0].split("\ufdd0".encode(), 1)
        self.parts[part] = [head, *rows, tail]

    def _comment(self, part: str, number: int, comments: Mapping[Rect, str]) -> list[Rect]:
        """Adds to a cell's comment if it has one. Returns the cells that had none."""
        root = self._related(
            part,
            "comments",
            f"xl/comments-sheetreg{number}.xml",
            '<comments xmlns="{}"><authors/><commentList/></comments>',
        )
        authors, listing, new = _section(root, "authors"), _section(root, "commentList"), []
        _child(authors, "author").text = "sheetreg"
        existing = {comment.get("ref"): comment for comment in listing}
        for cell, text in comments.items():
            if (comment := existing.get(str(cell))) is None:
                comment = _child(listing, "comment", ref=str(cell), authorId=str(len(authors) - 1))
                new.append(cell)
            body = _section(comment, "text")
            old = "".join(run.text or "" for run in body.findall("{*}t"))
            body[:] = [child for child in body if local_name(child) != "t"]
            run = _child(_child(body, "r", ["rPh", "phoneticPr"]), "t")
            run.text = old + "\n\n" * (cell not in new) + escaped(text)
            run.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        return new

    def _draw(self, part: str, sheet: Element, number: int, cells: list[Rect]) -> None:
        """Excel shows a comment only if it has a shape. That drawing is often ill-formed, so it is edited as text."""
        if (link := sheet.find("{*}legacyDrawing")) is not None:
            drawing = self._package.relationships(part)[relationship_id(link)].part
            markup = self._package.read(drawing)
        else:
            drawing, markup = f"xl/drawings/sheetreg{number}.vml", _VML.format(500 + number).encode()
            name = self._new_part(
                part, "vmlDrawing", drawing, "application/vnd.openxmlformats-officedocument.vmlDrawing"
            )
            _child(sheet, "legacyDrawing", [*_AFTER_DRAWING, "AlternateContent"]).set(f"{{{self._links}}}id", name)
        first = max(map(int, re.findall(rb"_x0000_s(\d+)", markup)), default=1024 * (500 + number)) + 1
        shapes = (
            _SHAPE.format(
                id=shape,
                row=cell.top - 1,
                column=cell.left - 1,
                left=cell.left,
                right=cell.left + 5,
                bottom=cell.top + 8,
            )
            for shape, cell in enumerate(cells, first)
        )
        before, closing, after = markup.rpartition(b"</xml>")
        self.parts[drawing] = [before, "".join(shapes).encode(), closing, after]
