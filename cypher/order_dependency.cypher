// Rollout steps that came before what they depend on, then those that went out with an unresolved reference.
// $run = null: only this run
MATCH (r:Run {dataset: $dataset})-[:PRODUCED]->(rollout:Chain)-[:HAS_STEP]->(step:SubQuestion)-[hit:RECOVERS]->(hop:SubQuestion)
WHERE (r.name = $run OR $run IS NULL) AND (hit.basis = 'evidence' OR rollout.hps IS NULL)
WITH r, rollout, hop, max(step.position) AS retrieved_at
MATCH (rollout)-[:HAS_STEP]->(other:SubQuestion)-[hit:RECOVERS]->(needed:SubQuestion)
WHERE needed.position < hop.position AND (hit.basis = 'evidence' OR rollout.hps IS NULL)
WITH r, rollout, hop, retrieved_at, needed.position AS depends_on, min(other.position) AS prerequisite_at
WHERE retrieved_at < prerequisite_at
MATCH (hop)-[need:REQUIRES]->(earlier:SubQuestion)
WHERE earlier.position = depends_on AND (need.firm OR r.strict_order)
RETURN DISTINCT r.name AS run, rollout.id AS id, retrieved_at AS rollout_step, 'too early' AS fault
ORDER BY run, id, rollout_step
UNION ALL
MATCH (r:Run {dataset: $dataset})-[:PRODUCED]->(rollout:Chain)-[:HAS_STEP]->(step:SubQuestion)
WHERE (r.name = $run OR $run IS NULL) AND step.unresolved_reference IS NOT NULL
RETURN r.name AS run, rollout.id AS id, step.position AS rollout_step, 'unresolved ' + step.unresolved_reference AS fault
ORDER BY run, id, rollout_step
