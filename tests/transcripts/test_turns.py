import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcgraph.transcripts import Action, Turn, parse_turn, write_turn
from tests.transcripts.texts import HOSTILE


@pytest.mark.parametrize(
    ("search", "action", "query"),
    [
        ("Text Retrieval: old mill", Action.TEXT, "old mill"),
        ("\nlocal TEXT retrieval:\nold mill\n\nPlease provide the result.", Action.TEXT, "old mill"),
        ('**Text Retrieval:** "Old Mill" age', Action.TEXT, '"Old Mill" age'),
        ("Local Image Retrieval with Text Query: mill", Action.IMAGE_BY_TEXT, "mill"),
        ("Image Retrieval: mill", Action.IMAGE_BY_TEXT, "mill"),
        ("Image Retrieval with Input Image.\nI will wait.", Action.IMAGE_BY_IMAGE, None),
        ("Image Retrieval with Input Image: 2", Action.IMAGE_BY_IMAGE, "2"),
        ("Image Retrieval", Action.IMAGE_BY_IMAGE, None),
        ("No Retrieval.", Action.NONE, None),
        ("Oslo", Action.TEXT, "Oslo"),
        ("", None, None),
    ],
)
@pytest.mark.parametrize("closing", ["", "</SEARCH>"])
def test_a_search_is_read_in_any_spelling(search, closing, action, query):
    turn = parse_turn(f"<thought>Hm.<Sub-Question>Which?<search>{search}{closing}")
    assert turn == Turn("Hm.", "Which?", action, query)


def test_a_turn_stopped_on_length_keeps_its_query_and_is_marked():
    assert parse_turn("<search>Oslo", "stop") == Turn(action=Action.TEXT, query="Oslo")
    assert parse_turn("<search>Oslo", "length") == Turn(action=Action.TEXT, query="Oslo", cut_off=True)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("<End>\nFinal Answer: Oslo\n</End>", "Oslo"),
        ("<Thought>So.\n**Final Answer:** Oslo", "Oslo"),
        ("<End></End> final answer: Oslo", "Oslo"),
        ("<answer> Oslo </answer>", "Oslo"),
        ("<End>\nFinal Answer", None),
        ("<Thought>No Final Answer: yet</Thought><Search>a", None),
    ],
)
def test_the_final_answer_is_read_in_any_spelling(text, answer):
    assert parse_turn(text).answer == answer


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_tags_in_a_think_block_are_not_acted_on(opening):
    assert parse_turn(f"{opening}Use <Search>a?</think><End>b") == Turn("Use <Search>a?", answer="b")


def test_a_turn_cut_off_while_thinking_has_no_action():
    assert parse_turn("<think>Use <Search>a").action is None


def test_a_model_that_runs_on_gives_its_first_search():
    turn = parse_turn("<Sub-Question>A?<Search>a<Sub-Question>B?<Search>b<End>c")
    assert (turn.subquestion, turn.query, turn.answer) == ("A?", "a", "c")


@given(HOSTILE, HOSTILE, HOSTILE, st.sampled_from([Action.TEXT, Action.IMAGE_BY_TEXT]))
def test_a_written_turn_reads_back_whatever_its_texts_hold(thought, subquestion, text, action):
    search = Turn(thought, subquestion, action, " ".join(text.split()))
    for turn in (search, Turn(thought, answer=text)):
        assert parse_turn(write_turn(turn)) == turn
