"""Prints a public header as Doxygen should read it, with every line at its own number.

This spares the headers the markup that Doxygen would need on each declaration:

- A declaration without a comment shares that of an overload directly above it.
- Fields that are declared together share their line of comment.
- Each declaration joins the topic that the header's own comment names with \\ingroup.
- What lies in af::arrayfuse and af::detail::bases moves to af, where users name it.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

OPENS_SCOPE = re.compile(
    r"(template <.*?> )?(__extension__ )?(typedef )?(namespace|extern|class|struct|union|enum)\b.*\{$"
)
DECLARING_MACRO = re.compile(r"AF_(?!DEPRECATED)[A-Z_]+\(.*\)$")
SEVERAL_FIELDS = re.compile(r"(\w+) (\w+(?:, \w+)+);")
FUNCTION_NAME = re.compile(r"(operator\(\)|operator[^(]+|[\w:~]+)\(")


@dataclass
class Declaration:
    line: int
    text: str
    scopes: list[str]

    @property
    def function_name(self) -> str | None:
        found = FUNCTION_NAME.search(re.sub(r"AF_DEPRECATED\(.*?\)", "", self.text))
        return found[1] if found and not DECLARING_MACRO.match(self.text) else None

    @property
    def is_member(self) -> bool:
        return any(not scope.startswith(("namespace", "extern")) for scope in self.scopes)


def declarations(lines: list[str]) -> Iterator[Declaration]:
    """Finds them by the layout that clang-format gives: each starts a line, and ends one."""
    scopes: list[str] = []
    text, first = "", 0
    for number, line in enumerate(lines):
        code = re.sub(r'"[^"]*"|//.*|\\$', "", line).strip()
        continues_macro = number > 0 and lines[number - 1].endswith("\\")
        if code.startswith("#define"):
            yield Declaration(number, code, scopes.copy())
        if not code or code[0] == "#" or re.fullmatch(r"\w+:", code):
            continue
        if continues_macro and not re.fullmatch(r"AFAPI .*;", code):
            continue
        if not text and code[0] == "}":
            scopes.pop()
            continue
        text, first = (f"{text} {code}", first) if text else (code, number)
        opens_scope = OPENS_SCOPE.match(text)
        is_enumerator = scopes and "enum" in scopes[-1].split()
        is_whole = text[-1] in ";}" and text.count("{") == text.count("}")
        if opens_scope or is_enumerator or is_whole or DECLARING_MACRO.match(text):
            yield Declaration(first, text, scopes.copy())
            scopes += [text] if opens_scope else []
            text = ""


def with_public_names(source: str) -> str:
    source = source.replace("using detail::bases::shape;\n}", "\n}  // namespace arrayfuse")
    source = re.sub(
        r"namespace arrayfuse \{(\n.*?)\}  // namespace arrayfuse", r"\1", source, flags=re.DOTALL
    )
    source = source.replace("namespace bases {", "}").replace("}  // namespace bases", "namespace detail {")
    return source.replace("detail::bases::", "")


def with_rules_in_topic(source: str) -> str:
    """Moves all but the first paragraph of the header's own comment to the page of its topic."""
    found = re.match(r"((?:/// .*\n)+)///\n((?:///.*\n)+)/// \\ingroup (\w+)", source)
    if not found:
        return source
    first, rules, topic = found[1].rstrip(), re.sub(r"(?m)^///", "", found[2]), found[3]
    return f"{first} \\ingroup {topic}\n/** \\addtogroup {topic}\n\\details{rules}*/{source[found.end() :]}"


def filtered(source: str) -> str:
    # Doxygen links a constant only if it is marked.
    source = re.sub(r"`(AF_ERR_\w+)`", r"#\1", with_public_names(source))
    topic = re.search(r"\\ingroup \w+", source)
    lines = source.split("\n")
    above = None
    for declaration in list(declarations(lines)):
        number, name = declaration.line, declaration.function_name
        joining = topic[0] if topic and not declaration.is_member else ""
        if any("detail" in scope for scope in declaration.scopes) or declaration.text.startswith("namespace"):
            name = None
        elif lines[number - 1].lstrip().startswith("///"):
            lines[number - 1] += f" {joining}"
            if fields := SEVERAL_FIELDS.fullmatch(declaration.text):
                comment = lines[number - 1].strip("/ ")
                lines[number] = f" /** {comment} */ ".join(
                    f"{fields[1]} {field};" for field in fields[2].split(",")
                )
        elif name and name == above and "::" not in name:
            lines[number] = f"/** Another form of the above. {joining} */ {lines[number]}"
        above = name
    return with_rules_in_topic("\n".join(lines))


if __name__ == "__main__":
    sys.stdout.buffer.write(filtered(Path(sys.argv[1]).read_text("utf-8")).encode())
