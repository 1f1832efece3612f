"""Usage: tidy.py BUILD_FOLDER [BASE]. Runs clang-tidy on what a change since the commit BASE can affect.

That is each unit that includes a changed file, or every unit if there is no BASE or the checks have changed.
The static analyzer is too slow for whole units, so it takes the changed source files of the library one by one.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
# Deeper searches take minutes a file.
ANALYZER = ["--checks=-*,clang-analyzer-*"] + [
    f"--extra-arg={word}" for word in ("-Xclang", "-analyzer-config", "-Xclang", "mode=shallow")
]


@dataclass
class Unit:
    source: Path
    flags: list[str]
    inputs: set[Path]  # Empty if it has not been built.

    def flags_for(self, file: Path) -> list[str]:
        """A file may use the names of those that come before it in its unit."""
        members = re.findall(r'#include "(/.*\.cpp)"', self.source.read_text())
        earlier = members[: members.index(str(file))] if str(file) in members else []
        return self.flags + [f"-include{member}" for member in earlier]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def units_in(build: Path) -> list[Unit]:
    inputs = {}
    for record in output_of("ninja", "-C", build, "-t", "deps").strip().split("\n\n"):
        head, *files = record.splitlines()
        inputs[head.partition(":")[0]] = {Path(os.path.normpath(build / file.strip())) for file in files}
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source, words = Path(entry["file"]), shlex.split(entry["command"])
        if source.suffix in (".cpp", ".cxx"):
            end = words.index("-o")
            units[source] = Unit(source, words[1:end], inputs.get(words[end + 1], set()))
    return list(units.values())


def changed_since(base: str) -> set[Path]:
    tracked = output_of("git", "diff", "--name-only", "--diff-filter=d", base)
    untracked = output_of("git", "ls-files", "--others", "--exclude-standard")
    return {ROOT / name for name in (tracked + untracked).splitlines()}


def commands_for(build: Path, changed: set[Path] | None) -> list[list[str]]:
    is_all = changed is None or ROOT / ".clang-tidy" in changed
    changed = changed or set()
    checks, analyses = [], {}
    for unit in units_in(build):
        if is_all or not unit.inputs or unit.inputs & changed:
            checks.append([*TIDY, "-p", str(build), str(unit.source)])
        for file in unit.inputs & changed:
            if file.suffix == ".cpp" and file.is_relative_to(ROOT / "src"):
                analyses[file] = [*TIDY, *ANALYZER, str(file), "--", *unit.flags_for(file)]
    print(f"clang-tidy: checking {len(checks)} units, and analysing {len(analyses)} files", flush=True)
    return checks + list(analyses.values())


def passes(command: list[str]) -> bool:
    result = subprocess.run(command, check=False, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(result.stdout, flush=True)
    return result.returncode == 0


def main(build: str, base: str = "") -> int:
    commands = commands_for(Path(build).resolve(), changed_since(base) if base else None)
    with ThreadPoolExecutor(int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count() or 1))) as pool:
        return 0 if all(list(pool.map(passes, commands))) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
