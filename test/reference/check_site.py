"""Usage: check_site.py DOXYGEN DOXYFILE, from the root of the source.

Builds the site afresh. It fails if Doxygen warns, if a public declaration has no comment or a header no topic,
or if a link or a picture leads nowhere.
"""

import functools
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree


def is_described(element: ElementTree.Element) -> bool:
    return any("".join(part.itertext()).strip() for part in element if part.tag.endswith("description"))


def declarations(xml: Path) -> dict[str, bool]:
    """Whether each public declaration has a comment, by its place and name."""
    found = {}
    for file in xml.glob("*.xml"):
        for element in ElementTree.parse(file).iter():
            location = element.find("location")
            if location is None or element.get("prot") == "private":
                continue
            if element.get("kind") in ("namespace", "dir", "page", "example") or not location.attrib[
                "file"
            ].endswith((".h", ".hpp")):
                continue
            name = element.findtext("name") or element.findtext("compoundname") or ""
            is_friend_class = element.get("kind") == "friend" and not element.findtext("argsstring")
            if (
                is_friend_class or "detail::" in name or name.startswith("@")
            ):  # That marks a type with no name.
                continue
            place = f"include/{location.get('file')}:{location.get('line', 1)}"
            found[f"{place}: {name}{element.findtext('argsstring', '')}"] = is_described(element)
            for value in element.iter("enumvalue") if element.tag == "memberdef" else ():
                found[f"{place}: {value.findtext('name')}"] = is_described(value)
    return found


def headers_without_topic() -> Iterator[str]:
    for header in Path("include/af").iterdir():
        if header.name not in ("callback.h", "scalar.h") and "\\ingroup" not in header.read_text("utf-8"):
            yield f"{header} names no topic of docs/reference.dox with \\ingroup"


@functools.cache
def anchors(page: Path) -> set[str]:
    return set(re.findall(r'\b(?:id|name)="([^"]+)"', page.read_text("utf-8")))


def broken_links(html: Path) -> Iterator[str]:
    for page in html.glob("*.html"):
        for file, anchor in set(
            re.findall(r'\b(?:href|src)="([^"#:]+)(?:#([^"]+))?"', page.read_text("utf-8"))
        ):
            if not (html / file).exists() or (anchor and anchor not in anchors(html / file)):
                yield f"{page.name} links to {file}#{anchor}, which is not there"


def main(doxygen: str, doxyfile: str) -> int:
    with tempfile.TemporaryDirectory() as site:
        settings = f'@INCLUDE = "{doxyfile}"\nOUTPUT_DIRECTORY = "{site}"\nWARN_AS_ERROR = NO\n'
        run = subprocess.run([doxygen, "-"], input=settings, stderr=subprocess.PIPE, text=True, check=True)
        found = declarations(Path(site, "xml"))
        bare = sorted(f"{name} has no comment" for name, has_comment in found.items() if not has_comment)
        faults = [
            *run.stderr.splitlines(),
            *bare,
            *headers_without_topic(),
            *broken_links(Path(site, "html")),
        ]
    print(*faults, f"{len(found)} declarations, of which {len(bare)} have no comment", sep="\n")
    return 1 if faults or not found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
