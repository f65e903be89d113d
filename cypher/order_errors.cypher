// Gold steps whose evidence was retrieved only before that of a step they depend on.
// $run = null: only this run
MATCH (r:Run {dataset: $dataset})-[:PRODUCED]->(rollout:Chain)-[:HAS_STEP]->(step:SubQuestion)-[:RECOVERS]->(hop:SubQuestion)
WHERE r.name = $run OR $run IS NULL
WITH r, rollout, hop, max(step.position) AS retrieved_at
MATCH path = (hop)-[:DEPENDS_ON*1..30]->(needed:SubQuestion)
WHERE r.strict_order OR all(edge IN relationships(path) WHERE edge.basis <> 'sequence')
MATCH (rollout)-[:HAS_STEP]->(other:SubQuestion)-[:RECOVERS]->(needed)
WITH r.name AS run, rollout.id AS id, hop.position AS gold_step, retrieved_at,
     needed.position AS depends_on, min(other.position) AS prerequisite_at
WHERE retrieved_at < prerequisite_at
RETURN run, id, gold_step, retrieved_at, depends_on, prerequisite_at
ORDER BY run, id, gold_step, depends_on
