// Gold steps that were attempted only in another modality, and not recovered.
// $run = null: only this run
MATCH (r:Run {dataset: $dataset})-[:PRODUCED]->(rollout:Chain)-[:HAS_STEP]->(step:SubQuestion)-[link:RECOVERS|ATTEMPTS]->(hop:SubQuestion {is_retrieval: true})
WHERE (r.name = $run OR $run IS NULL) AND rollout.recovered IS NOT NULL AND link.basis <> 'unclear_intent'
OPTIONAL MATCH (step)-[:USES]->(used:Modality)
OPTIONAL MATCH (hop)-[:USES]->(needed:Modality)
WITH r.name AS run, rollout.id AS id, hop.position AS gold_step, hop.text AS subquestion,
     // Any other basis says that the step was recovered, or may have been.
     count(CASE WHEN link.basis <> 'intent' THEN 1 END) AS other_links,
     count(CASE WHEN coalesce(used.name = needed.name, true) THEN 1 END) AS in_its_modality,
     min(needed.name) AS needs, min(used.name) AS searched, min(step.position) AS first_attempt
WHERE other_links = 0 AND in_its_modality = 0
RETURN run, id, gold_step, subquestion, needs, searched, first_attempt
ORDER BY run, id, gold_step
