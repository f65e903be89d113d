// What verification decided for each chain, with its quality scores.
// $outcome = null: only kept, shrunk, dropped or failed chains
MATCH (:Dataset {name: $dataset})-[:HAS_QUESTION]->(question:Question)-[:HAS_CHAIN]->(:Chain {kind: 'gold'})-[:HAS_VERDICT]->(verdict:Verdict)
WHERE verdict.outcome = $outcome OR $outcome IS NULL
RETURN question.id AS id, verdict.outcome AS outcome, verdict.reason AS reason,
       verdict.factual_correctness AS factual_correctness, verdict.step_necessity AS step_necessity,
       verdict.clarity AS clarity, verdict.multimodal_alignment AS multimodal_alignment
ORDER BY id
