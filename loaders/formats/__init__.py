"""One module a format. Each ends with its `FORMAT`."""

from mcgraph.loaders.formats import (
    actions,
    chat,
    dspy,
    fanoutqa,
    flashrag,
    hotpotqa,
    mcsearch,
    multimodalqa,
    musique,
    native,
    omnisearch,
    otel,
    planner,
    planrag,
    predictions,
    strategyqa,
    transcript,
    twowiki,
)

STEPLESS = [flashrag.DATASET_FORMAT, predictions.FORMAT]

# A log often holds a copy of its gold record, and a prediction beside its steps: the most telling goes first.
BUILT_IN = [
    mcsearch.FORMAT,
    musique.FORMAT,
    twowiki.FORMAT,
    hotpotqa.FORMAT,
    strategyqa.FORMAT,
    fanoutqa.FORMAT,
    multimodalqa.FORMAT,
    flashrag.FORMAT,
    actions.FORMAT,
    native.FORMAT,
    omnisearch.FORMAT,
    planner.FORMAT,
    planrag.FORMAT,
    dspy.FORMAT,
    chat.FORMAT,
    *transcript.FORMATS,
    otel.FORMAT,
    *STEPLESS,
]
