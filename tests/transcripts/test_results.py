import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcgraph import Evidence
from mcgraph.transcripts import parse_results, parse_turn, write_results
from tests.transcripts.texts import HOSTILE

ITEMS = st.builds(Evidence, title=HOSTILE, text=st.none() | HOSTILE) | st.builds(Evidence, text=HOSTILE)


@given(st.lists(ITEMS, max_size=3), st.sampled_from(["text", "image"]))
def test_results_read_back_and_their_text_forges_no_tag_or_result(evidence, modality):
    text = write_results(evidence, modality)
    assert parse_results(text) == parse_results(f"{text}\n\nYou have no searches left.") == evidence
    assert parse_turn(text).action is None
    assert "<image>" not in text
    assert "<|" not in text


def test_only_pictures_are_marked():
    text = write_results(
        [Evidence(title="<image>", image="a.jpg"), Evidence(id="7")], "image", mark_pictures=True
    )
    assert text.count("<image>") == 1
    assert parse_results(text) == [Evidence(title="<image>"), Evidence(id="7")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Contents of retrieved documents: It grinds.", [(None, "It grinds.")]),
        ('Contents of retrieved documents:\n"A B"\nc\n"D E"\nf', [("A B", "c"), ("D E", "f")]),
        ("Contents of retrieved documents:\nMill\nIt grinds.", [("Mill", "It grinds.")]),
        ("Contents of retrieved documents:\nDoc1:\nA\nb\n\nDoc2:\nC\nd", [("A", "b"), ("C", "d")]),
        ("<image>Content of retrieved images: \nCaption: A\nCaption: B", [("A", None), ("B", None)]),
        ("Contents of retrieved image Caption: A", [("A", None)]),
        ("Contents of retrieved documents: No relevant information found.", []),
        ("No relevant image found.", []),
    ],
)
def test_other_agents_results_are_read(text, expected):
    assert [(item.title, item.text) for item in parse_results(text)] == expected


def test_any_other_turn_is_not_results():
    assert parse_results("Please go on.") is None
