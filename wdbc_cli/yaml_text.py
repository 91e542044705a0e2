"""YAML in and out: values stay as they were typed, and no file can grow without bound as it is read."""

from itertools import chain
from pathlib import Path
from typing import Any, ClassVar

import yaml

from wdbc_cli.errors import InputError

MOST_BYTES = 10_000_000
MOST_DEPTH = 32
MOST_REPEATED = 200_000  # Characters that aliases may stand for, in all


class TextLoader(yaml.SafeLoader):
    """Leaves each value as typed, for the schema to convert. YAML's own guesses make `no` false and `007` seven."""

    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in rules if tag.endswith((":null", ":merge"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, text: bytes | str) -> None:
        super().__init__(text)
        self.depth = 0
        self.repeated = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        event = self.peek_event()
        self.depth += 1
        self.check_size(self.depth, event)
        node = super().compose_node(parent, index)
        if isinstance(event, yaml.AliasEvent):
            self.count_alias(node, self.depth, event)
        self.depth -= 1
        return node

    def count_alias(self, node: yaml.Node, depth: int, event: yaml.Event) -> None:
        """Count what the alias stands for as if it were written out."""
        self.repeated += 1 + len(node.value)
        self.check_size(depth, event)
        if node.end_mark is None:
            raise refusal("an alias stands inside the value that it names", event)
        if isinstance(node, yaml.CollectionNode):
            children = node.value if isinstance(node, yaml.SequenceNode) else chain.from_iterable(node.value)
            for child in children:
                self.count_alias(child, depth + 1, event)

    def check_size(self, depth: int, event: yaml.Event) -> None:
        if depth > MOST_DEPTH:
            raise refusal(f"values are nested more than {MOST_DEPTH} deep, which is the limit", event)
        if self.repeated > MOST_REPEATED:
            raise refusal(f"its aliases repeat more than {MOST_REPEATED:,} characters, which is the limit", event)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (AttributeError, LookupError, ValueError):  # PyYAML's answer to the likes of "!!int one"
            raise refusal(f"the value does not fit its tag, {node.tag}", node) from None

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if str(key.value) in seen:
                raise refusal(f'"{key.value}" is given twice', key)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def refusal(problem: str, where: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=where.start_mark)


def parse(text: bytes | str, source: str) -> Any:
    try:
        return yaml.load(text, TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "; it is indented with spaces" if isinstance(error, yaml.scanner.ScannerError) else ""
        raise InputError(f"{source}{line}: {error.problem}. Mend the YAML there{hint}.") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{source} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from None


def parse_file(file: Path) -> Any:
    if file.stat().st_size > MOST_BYTES:
        raise InputError(f"{file.name} has more than {MOST_BYTES // 10**6} MB, which is the limit. Is it a table?")
    text = file.read_bytes().replace("\N{NO-BREAK SPACE}".encode(), b" ")  # Text copied from a web page has these
    return parse(text, file.name)


class LineDumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        """Double quotes write a line break as an escape; the other styles would break the line."""
        return super().represent_scalar(tag, value, style if value.isprintable() else '"')

    def ignore_aliases(self, data: Any) -> bool:
        return True


def as_yaml(value: Any) -> str:
    """On one line. A no-break space is escaped, since `parse_file` takes a bare one for a space."""
    look: dict[str, Any] = {"default_flow_style": True, "width": 10**9, "allow_unicode": True, "sort_keys": False}
    return yaml.dump([value], Dumper=LineDumper, **look)[1:-2].replace("\N{NO-BREAK SPACE}", "\\_")


def as_typed(value: Any) -> str:
    return value if isinstance(value, str) and value else as_yaml(value)
