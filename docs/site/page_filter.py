"""Prints a page of the manual as Doxygen should read it. Run it from the root of the source.

The pages are written for a repository's browser, where a link names a file and a heading. Doxygen needs a
label on each heading, and links to those labels.
"""

import os
import re
import sys
from pathlib import Path

CODE = re.compile(r"(?<!`)`[^`]+`(?!`)")
LINK = re.compile(r"(?<!!)\[([^\]]+)\]\((?!\w+:)([^)#\s]*)(?:#([^)]+))?\)")


def label(page: Path, heading: str | None = None) -> str:
    name = "index" if page.name == "README.md" else f"manual-{page.stem.lower()}"
    return f"{name}--{heading}" if heading else name


def slug(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def converted_link(page: Path, link: re.Match[str]) -> str:
    text, path, heading = link.groups()
    target = Path(os.path.relpath(page.parent / path)) if path else page
    if not target.exists():
        return f"\\ref {target}"  # Doxygen reports it, with its line.
    if target.suffix == ".md" and str(target.parent) in (".", "docs"):
        # The README's table of pages gives the site's tree its order.
        if page.name == "README.md" and link.string.startswith(f"| {link[0]}") and not heading:
            return f'\\subpage {label(target)} "{text}"'
        return f'<a href="{label(target)}.html{"#" + label(target, heading) if heading else ""}">{text}</a>'
    if target.parts[0] == "include" or (str(target.parent) == "examples" and target.suffix == ".cpp"):
        return f'\\ref {target.name} "{text.replace("`", "")}"'
    return text  # The site does not hold the other files.


def filtered(page: Path) -> str:
    lines = page.read_text("utf-8").split("\n")
    in_code = False
    seen: list[str] = []
    for number, line in enumerate(lines):
        in_code ^= line.lstrip().startswith("```")
        if in_code:
            continue
        if line.startswith("# "):
            lines[number] = line.replace("`", "") + ("" if label(page) == "index" else f" {{#{label(page)}}}")
        elif heading := re.match(r"#(#+) (.*)", line):
            name = slug(heading[2])
            unique = f"{name}-{seen.count(name)}" if name in seen else name
            seen.append(name)
            lines[number] = f"{heading[1]} {heading[2].replace('`', '')} {{#{label(page, unique)}}}"
        else:
            linked = LINK.sub(lambda link: converted_link(page, link), line)
            # Doxygen would take an apostrophe for the end of code in single backticks.
            lines[number] = CODE.sub(lambda code: f"`{code[0]}`" if "'" in code[0] else code[0], linked)
    return "\n".join(lines)


if __name__ == "__main__":
    sys.stdout.buffer.write(filtered(Path(os.path.relpath(sys.argv[1]))).encode())
