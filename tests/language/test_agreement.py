import pytest

from mcgraph.language.agreement import agrees

CHOICE = "Which opened first, Tower Bridge or Forth Viaduct?"
OPENING = "Who opened the Orsk canal, when, and where does it end?"
STATEMENT = "The Orsk canal was opened by Queen Ilse in 1894, and it ends at Lake Varn."


@pytest.mark.parametrize(
    ("answer", "reference", "question", "verdict"),
    [
        ("He was born in Dublin, Ireland.", "Dublin", "", True),
        ("Cork", "Dublin", "", False),
        ("I could not find it.", "Dublin", "", False),
        ("", "Dublin", "", False),
        ("Ada Lovelace", "Ada King Lovelace", "", True),
        ("John Ronald Tolkien", "J. R. Tolkien", "", True),
        ("Emily Brontë", "Charlotte Bronte", "", False),
        ("Tromsø", "Tromso, Norway", "", True),
        ("Dutch", "the Netherlands", "", True),
        ("WHO", "World Health Organization", "", True),
        ("300", "about 300 metres", "", True),
        ("3 March 1901", "March 3, 1901", "", True),
        ("4 March 1901", "March 3, 1901", "", False),
        ("1901", "March 3, 1901", "", None),
        ("Yes, both are.", "yes", "", True),
        ("no", "yes", "", False),
        ("Both are rivers.", "yes", "", None),
        ("No Doubt", "No Doubt", "", True),
        ("No", "No Doubt", "", False),
        ("the who", "The Who", "", True),
        ("A", "B", "", False),
        ("Forth Viaduct", "Forth Viaduct", CHOICE, True),
        ("Tower Bridge", "Forth Viaduct", CHOICE, False),
        ("Tower Bridge opened after Forth Viaduct.", "Forth Viaduct", CHOICE, None),
        ("Queen Ilse did so in 1894. Its end is Lake Varn.", STATEMENT, OPENING, True),
        (
            "The Orsk canal was opened by King Otto in 1920, and it ends at Port Sele.",
            STATEMENT,
            OPENING,
            False,
        ),
        ("It was Queen Ilse, in 1894.", STATEMENT, OPENING, None),
        ("北京市", "北京", "", True),
        ("上海", "北京", "", False),
    ],
)
def test_an_answer_agrees_when_it_carries_the_key_facts(answer, reference, question, verdict):
    assert agrees(answer, [reference], question) is verdict


def test_any_reference_will_do():
    assert agrees("Mumbai", ["Bombay", "Mumbai"])
