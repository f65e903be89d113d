// How many chains of each topology verification kept, shrank and dropped.
MATCH (:Dataset {name: $dataset})-[:HAS_QUESTION]->(question:Question)-[:HAS_CHAIN]->(:Chain {kind: 'gold'})-[:HAS_VERDICT]->(verdict:Verdict)
RETURN question.topology AS topology, verdict.outcome AS outcome, count(*) AS questions
ORDER BY topology, outcome
