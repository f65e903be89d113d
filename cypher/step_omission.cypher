// Gold steps that were neither attempted nor recovered.
// $run = null: only this run
MATCH (r:Run {dataset: $dataset})-[:PRODUCED]->(rollout:Chain)<-[:HAS_CHAIN]-(question:Question)
WHERE (r.name = $run OR $run IS NULL) AND rollout.recovered < question.hops
MATCH (question)-[:HAS_CHAIN]->(:Chain {kind: 'gold'})-[:HAS_STEP]->(hop:SubQuestion {is_retrieval: true})
WHERE NOT EXISTS { MATCH (rollout)-[:HAS_STEP]->(:SubQuestion)-[:RECOVERS|ATTEMPTS]->(hop) }
RETURN r.name AS run, question.id AS id, hop.position AS gold_step, hop.text AS subquestion
ORDER BY run, id, gold_step
