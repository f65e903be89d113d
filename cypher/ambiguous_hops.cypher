// The gold hops whose sub-question other evidence in the knowledge base answers too.
MATCH (:Dataset {name: $dataset})-[:HAS_QUESTION]->(question:Question)-[:HAS_CHAIN]->(:Chain {kind: 'gold'})-[:HAS_VERDICT]->(verdict:Verdict)
MATCH (verdict)-[rating:RATES]->(hop:SubQuestion)
WHERE NOT rating.is_unique
RETURN question.id AS id, hop.position AS position, hop.text AS subquestion, verdict.outcome AS outcome
ORDER BY id, position
