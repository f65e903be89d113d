"""One rollout, logged in many layouts: a search for "old mill" finds d1 and d2, and the answer is "1850"."""

import json

import pytest

from mcgraph.transcripts.passages import passages_in

QUESTION, QUERY, ANSWER = "When was the mill built?", "old mill", "1850"
FIRST, SECOND = "The mill was built in 1850.", "The barn burnt down."
HITS = [{"id": "d1", "text": FIRST}, {"id": "d2", "text": SECOND}]
ARGUMENTS = {"query": QUERY}
USER = {"role": "user", "content": QUESTION}
LISTING = f"[1] {FIRST}\n[2] {SECOND}"

OPENAI = [
    USER,
    {
        "role": "assistant",
        "tool_calls": [{"id": "c", "function": {"name": "search", "arguments": ARGUMENTS}}],
    },
    {"role": "tool", "tool_call_id": "c", "content": json.dumps(HITS)},
    {"role": "assistant", "content": ANSWER},
]
LOGS = {
    "messages as JSON in a text column": {"messages": json.dumps(OPENAI)},
    "Gemini": {
        "contents": [
            {"role": "user", "parts": [{"text": QUESTION}]},
            {"role": "model", "parts": [{"functionCall": {"name": "search", "args": ARGUMENTS}}]},
            {
                "role": "user",
                "parts": [{"functionResponse": {"name": "search", "response": {"results": HITS}}}],
            },
            {"role": "model", "parts": [{"text": ANSWER}]},
        ]
    },
    "Bedrock": {
        "messages": [
            {"role": "user", "content": [{"text": QUESTION}]},
            {
                "role": "assistant",
                "content": [{"toolUse": {"toolUseId": "c", "name": "search", "input": ARGUMENTS}}],
            },
            {
                "role": "user",
                "content": [{"toolResult": {"toolUseId": "c", "content": [{"json": {"hits": HITS}}]}}],
            },
            {"role": "assistant", "content": [{"text": ANSWER}]},
        ]
    },
    "a hosted search of the Responses API": {
        "input": QUESTION,
        "output": [
            {"type": "file_search_call", "id": "c", "queries": [QUERY], "results": HITS},
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]},
        ],
    },
    "LangChain's intermediate steps": {
        "input": QUESTION,
        "intermediate_steps": [[{"tool": "search", "tool_input": ARGUMENTS}, HITS]],
        "output": ANSWER,
    },
    "a list of actions": {
        "question": QUESTION,
        "steps": [{"action": f"Search[{QUERY}]", "observation": LISTING}, {"action": f"Finish[{ANSWER}]"}],
    },
    "ReAct with bold labels and a call": {
        "transcript": f'**Question:** {QUESTION}\n**Action:** search(query="{QUERY}")\n'
        f"**Observation:** {LISTING}\n**Final Answer:** {ANSWER}"
    },
    "ReAct with a JSON action": {
        "transcript": f'Question: {QUESTION}\nAction:\n{{"action": "search", "action_input": "{QUERY}"}}\n'
        f"Observation: {LISTING}\nThought: That is it.\nAnswer: {ANSWER}"
    },
    "R1-Searcher": {
        "question": QUESTION,
        "output": f"<|begin_of_query|>{QUERY}<|end_of_query|><|begin_of_documents|>{LISTING}"
        f"<|end_of_documents|><answer>{ANSWER}</answer>",
    },
    "Search-o1": {
        "question": QUESTION,
        "output": f"<|begin_search_query|>{QUERY}<|end_search_query|><|begin_search_result|>{LISTING}"
        f"<|end_search_result|>So it is \\boxed{{{ANSWER}}}.",
    },
    "tool calls decoded without the template's marks": {
        "question": QUESTION,
        "output": f"<tool_call>{json.dumps({'name': 'search', 'arguments': ARGUMENTS})}</tool_call>\nuser\n"
        f"<tool_response>{LISTING}</tool_response>\nassistant\n{ANSWER}",
    },
}

RESULTS = {
    "Chroma": {"ids": [["d1", "d2"]], "documents": [[FIRST, SECOND]]},
    "Pinecone": {"matches": [{"id": hit["id"], "metadata": {"text": hit["text"]}} for hit in HITS]},
    "Qdrant": {"points": [{"id": hit["id"], "payload": {"text": hit["text"]}} for hit in HITS]},
    "Elasticsearch": {
        "hits": {"hits": [{"_id": hit["id"], "_source": {"text": hit["text"]}} for hit in HITS]}
    },
    "elements": f'<doc id="d1">{FIRST}</doc>\n<doc id="d2">{SECOND}</doc>',
    "labelled lines": f"[d1] {FIRST}\n[d2] {SECOND}",
}


@pytest.mark.parametrize("layout", LOGS)
def test_each_layout_gives_the_same_rollout(rollout_from, layout):
    chain = rollout_from({"id": "q", **LOGS[layout]})
    [step] = chain.steps
    assert (chain.question, step.query, chain.answer) == (QUESTION, QUERY, ANSWER)
    assert [item.text for item in step.evidence] == [FIRST, SECOND]


@pytest.mark.parametrize("layout", RESULTS)
def test_each_retriever_gives_the_same_evidence(layout):
    assert [(item.id, item.text) for item in passages_in(RESULTS[layout])] == [("d1", FIRST), ("d2", SECOND)]


def test_a_hosted_search_that_logs_no_results_has_unknown_evidence(rollout_from):
    search = {"type": "web_search_call", "id": "c", "action": {"type": "search", "query": QUERY}}
    [step] = rollout_from({"input": QUESTION, "output": [search, OPENAI[-1]]}).steps
    assert (step.query, step.evidence) == (QUERY, None)


def test_contexts_beside_a_prediction_are_one_step(rollout_from):
    chain = rollout_from({"user_input": QUESTION, "retrieved_contexts": [FIRST, SECOND], "response": ANSWER})
    assert ([item.text for item in chain.steps[0].evidence], chain.answer) == ([FIRST, SECOND], ANSWER)
