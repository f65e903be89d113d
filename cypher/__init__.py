"""The named queries: one `.cypher` file each, the same text on both engines.

A file opens with comments: what it answers, then `// $name: meaning` for each parameter that is required,
or `// $name = DEFAULT: meaning` with the default in JSON. `$dataset` is always supplied.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import takewhile
from typing import Any

from mcgraph.errors import InputError

_PARAMETER = re.compile(r"\$(\w+)(?: = (\S+))?: (.*)")


@dataclass(frozen=True)
class NamedQuery:
    name: str
    summary: str
    parameters: dict[str, str]
    """Each parameter's meaning."""
    defaults: dict[str, Any]
    cypher: str

    def bind(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Check the parameters, and add the defaults. One with no number for a default is text."""
        if unknown := sorted(given.keys() - self.parameters.keys()):
            takes = ", ".join(self.parameters) or "none"
            raise InputError(f"{self.name} has no parameter {unknown[0]}; it takes {takes}")
        bound = self.defaults | {name: value for name, value in given.items() if value is not None}
        for name, meaning in self.parameters.items():
            if name not in bound:
                raise InputError(f"{self.name} needs -p {name}=VALUE: {meaning}")
            if bound[name] is not None:
                bound[name] = self._typed(name, bound[name])
        return bound

    def _typed(self, name: str, value: Any) -> Any:
        kind = type(self.defaults.get(name))
        try:
            return kind(value) if kind in (int, float) else str(value)
        except (TypeError, ValueError):
            raise InputError(f"{self.name}: {name} must be a number, not {value}") from None


@cache
def named_queries() -> dict[str, NamedQuery]:
    found = sorted((file for file in files(__name__).iterdir() if file.name.endswith(".cypher")), key=str)
    queries = (_parse(file.name.removesuffix(".cypher"), file.read_text(encoding="utf-8")) for file in found)
    return {query.name: query for query in queries}


def _parse(name: str, text: str) -> NamedQuery:
    header = [line[2:].strip() for line in takewhile(lambda line: line.startswith("//"), text.splitlines())]
    declared = [match for line in header if (match := _PARAMETER.fullmatch(line))]
    return NamedQuery(
        name=name,
        summary=" ".join(takewhile(lambda line: line and not _PARAMETER.fullmatch(line), header)),
        parameters={match[1]: match[3] for match in declared},
        defaults={match[1]: json.loads(match[2]) for match in declared if match[2]},
        cypher=text,
    )
