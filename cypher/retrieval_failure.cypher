// Gold steps that were attempted in their modality, and not recovered.
// $run = null: only this run
MATCH (r:Run {dataset: $dataset})-[:PRODUCED]->(rollout:Chain)-[:HAS_STEP]->(step:SubQuestion)-[link:RECOVERS|ATTEMPTS]->(hop:SubQuestion {is_retrieval: true})
WHERE (r.name = $run OR $run IS NULL) AND rollout.recovered IS NOT NULL AND link.basis <> 'unclear_intent'
OPTIONAL MATCH (step)-[:USES]->(used:Modality)
OPTIONAL MATCH (hop)-[:USES]->(needed:Modality)
WITH r.name AS run, rollout.id AS id, hop.position AS gold_step, hop.text AS subquestion,
     // Any other basis says that the step was recovered, or may have been.
     count(CASE WHEN link.basis <> 'intent' THEN 1 END) AS other_links,
     count(DISTINCT CASE WHEN coalesce(used.name = needed.name, true) THEN step.position END) AS attempts,
     min(CASE WHEN coalesce(used.name = needed.name, true) THEN step.position END) AS first_attempt
WHERE other_links = 0 AND attempts > 0
RETURN run, id, gold_step, subquestion, attempts, first_attempt
ORDER BY run, id, gold_step
