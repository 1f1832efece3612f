"""Usage: private_names.py BUILD_FOLDER

Where several files are compiled as one, a function that is private to one could quietly take the place of
another of its name in a later file. This lists each such call.
"""

import re
import sys
from pathlib import Path

PRIVATE_PART = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
DEFINITION = re.compile(r"^(?!template|static_assert|int main)[\w\[][^(=\n]*[ *&](\w+)\(", re.MULTILINE)
FREE_CALL = re.compile(r"(?<![\w.:>])(\w+)(?:<[\w:, ]+>)?\(")


def clashes_in(group: Path) -> list[str]:
    owners: dict[str, str] = {}
    clashes = []
    for file in re.findall(r'#include "(.*)"', group.read_text()):
        text = Path(file).read_text()
        for name in sorted(set(FREE_CALL.findall(text)) & owners.keys()):
            clashes.append(f"{file}: {name} is also private to {owners[name]}; rename one of them")
        for part in PRIVATE_PART.findall(text):
            owners.update(dict.fromkeys(DEFINITION.findall(part), file))
    return clashes


def main() -> None:
    groups = re.findall(r'"file": "(.*\.cxx)"', (Path(sys.argv[1]) / "compile_commands.json").read_text())
    sys.exit("\n".join(clash for group in groups for clash in clashes_in(Path(group))) or 0)


if __name__ == "__main__":
    main()
