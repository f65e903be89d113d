"""Sorting a study's questions into groups: by topology, hops, ΔStep or a metadata field."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from mcgraph.alignment.joining import join
from mcgraph.chain import Topology
from mcgraph.errors import InputError, name_some
from mcgraph.reports.intervals import Members
from mcgraph.reports.run_results import RunResults
from mcgraph.reports.study import Study
from mcgraph.topology import topology_of

MAX_GROUPS = 200
SMALL_GROUP = 30
ORDERED_GROUPINGS = ("hops", "delta-step")
UNKNOWN_GROUP = "Unknown"

Group = str | int | float | None
"""`None` gathers the questions whose group is unknown."""
Groups = dict[Group, Members]

_TOPOLOGY_ORDER = {topology.value: index for index, topology in enumerate(Topology)}
_TOPOLOGY_LABELS: dict[Group, str] = {
    "image_initiated_chain": "Image-initiated",
    "text_initiated_chain": "Text-initiated",
    "parallel_image_text_fork": "Image-text fork",
    "multi_images_fork": "Multi-images fork",
    "text_chain": "Text chain",
}


class Grouping:
    """Some groupings are the gold's, and the same for every run. ΔStep and a rollout's fields are a run's."""

    def __init__(self, study: Study, by: str) -> None:
        self.by = {"delta_step": "delta-step"}.get(by.lower(), by.lower())
        if self.by not in ("topology", "hops", "delta-step"):
            self.by = by
        self._study = study
        self.of_gold = self._group_gold()
        self._of_runs = [self.of_gold or self._group_run(run) for run in study.runs]
        if self.by == "delta-step" and not study.runs:
            raise InputError("grouping by delta-step needs a run")
        if not self.of_gold and self.by != "delta-step" and all(set(g) == {None} for g in self._of_runs):
            fields = sorted({name for chain in study.gold for name in chain.metadata})
            choices = name_some(["topology", "hops", "delta-step", *fields], 20)
            raise InputError(f"no chain has a metadata field {by!r}; group by one of {choices}")

    def of_run(self, index: int) -> Groups:
        return self._of_runs[index]

    def _group_gold(self) -> Groups | None:
        if self.by == "topology":
            return self._gather([topology] for topology in topologies(self._study))
        if self.by == "hops":
            return self._gather([len(hops) or None] for hops in self._study.hops)
        if self.by == "delta-step":
            return None
        groups = self._gather(_field(chain.metadata, self.by) for chain in self._study.gold)
        return None if set(groups) == {None} else groups

    def _group_run(self, run: RunResults) -> Groups:
        if self.by == "delta-step":
            return self._gather([delta] for delta in run.fields["delta_step"])
        pairs, _ = join(self._study.source.rollouts(run.name), self._study.gold)
        metadata = {gold.name: rollout.metadata for rollout, gold in pairs}
        return self._gather(_field(metadata.get(chain.name, {}), self.by) for chain in self._study.gold)

    def _gather(self, memberships: Iterable[Sequence[Group]]) -> Groups:
        members: dict[Group, list[int]] = {}
        for index, groups in enumerate(memberships):
            for group in groups:
                members.setdefault(group, []).append(index)
        if len(members) > MAX_GROUPS:
            raise InputError(
                f"{self.by} has {len(members):,} values, and a report holds at most {MAX_GROUPS} groups"
            )
        return {group: np.array(members[group], dtype=np.intp) for group in in_order(members)}


def topologies(study: Study) -> list[str]:
    """Each gold question's topology. Results hold it, which saves classifying unlabelled chains again."""
    stored = zip(study.gold, *(run.fields["topology"] for run in study.runs), strict=True)
    return [next(filter(None, known), None) or topology_of(chain).value for chain, *known in stored]


def in_order(groups: Iterable[Group]) -> list[Group]:
    """Numbers, then topologies as the paper lists them, then other names, then the unknown."""

    def place(group: Group) -> tuple[int, float, str]:
        if isinstance(group, str):
            return 1, _TOPOLOGY_ORDER.get(group, len(_TOPOLOGY_ORDER)), group
        return (2, 0, "") if group is None else (0, group, "")

    return sorted(set(groups), key=place)


def by_label(by: str) -> str:
    return "ΔStep" if by == "delta-step" else by


def group_label(by: str, group: Group) -> str:
    """What a table calls the group.

    >>> group_label("topology", "text_chain"), group_label("hops", 3), group_label("delta-step", 2)
    ('Text chain', '3 hops', '+2')
    """
    if group is None:
        return UNKNOWN_GROUP
    if by == "hops":
        return f"{group} hop{'s' * (group != 1)}"
    if by == "delta-step":
        return f"{group:+}" if group else "0"
    return _TOPOLOGY_LABELS[group] if by == "topology" else str(group)


def _field(metadata: Mapping[str, Any], name: str) -> list[Group]:
    """The groups that a field names: one, or one for each item of a list. Dots lead into nested objects."""
    outer, _, inner = name.partition(".")
    if name not in metadata and isinstance(metadata.get(outer), dict):
        return _field(metadata[outer], inner)
    value = metadata.get(name)
    return list(dict.fromkeys(map(_as_group, value if isinstance(value, list) and value else [value])))


def _as_group(value: Any) -> Group:
    if value in (None, "", []) or value != value:  # NaN
        return None
    return value if type(value) in (str, int, float) else json.dumps(value, ensure_ascii=False)
