import re
from pathlib import Path


def test_the_pages_example_prints_what_it_says(capsys):
    page = (Path(__file__).parents[2] / "docs" / "topologies.md").read_text(encoding="utf-8")
    example = re.search("```python\n(.*?)```", page, re.DOTALL)[1]
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall("^# (.*)", example, re.MULTILINE)
