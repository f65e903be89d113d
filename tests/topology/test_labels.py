import pytest

from mcgraph import Chain, read_gold
from mcgraph.topology import label_conflict


@pytest.mark.parametrize(
    ("label", "modalities", "conflict"),
    [
        ("text_chain", ["text", "image"], "step 2 is an image step"),
        ("text_chain", ["text", "table", None], None),
        ("image_initiated_chain", ["text", "image"], "its first step is not an image step"),
        ("image_initiated_chain", [None, "text"], None),
        ("text_initiated_chain", ["image", "text"], "its first step is an image step"),
        ("text_initiated_chain", ["image"], "it has no text step"),
        ("parallel_image_text_fork", ["text", "text"], "it has no image step"),
        ("parallel_image_text_fork", ["image, text"], None),
        ("multi_images_fork", ["image", "text"], "it has only one image step"),
        ("multi_images_fork", ["image", "text", "image"], None),
        ("multi_images_fork", [], None),
        (None, ["image"], None),
    ],
)
def test_a_label_conflicts_only_where_the_modalities_rule_it_out(label, modalities, conflict):
    chain = Chain(id="1", topology=label, steps=[{"modality": modality} for modality in modalities])
    assert label_conflict(chain) == conflict


def test_the_real_records_have_four_contradicted_labels(real_data):
    gold = read_gold(real_data / "mcsearch" / "gold.json")
    numbers = {chain.id.rpartition("-")[2] for chain in gold if label_conflict(chain)}
    assert numbers == {"1075", "1561", "1420", "1630"}
