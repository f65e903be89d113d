// Gold steps that were recovered without a step that they depend on directly. A shortcut is no error.
// $run = null: only this run
MATCH (r:Run {dataset: $dataset})-[:PRODUCED]->(rollout:Chain)-[:HAS_STEP]->(step:SubQuestion)-[:RECOVERS]->(hop:SubQuestion)
WHERE r.name = $run OR $run IS NULL
WITH r, rollout, hop, min(step.position) AS reached_at
MATCH (hop)-[edge:DEPENDS_ON]->(needed:SubQuestion {is_retrieval: true})
WHERE (r.strict_order OR edge.basis <> 'sequence')
  AND NOT EXISTS {
    MATCH (rollout)-[:HAS_STEP]->(:SubQuestion)-[link:RECOVERS|ATTEMPTS]->(needed)
    WHERE link.basis IN ['evidence', 'answer', 'unclear_result']
  }
RETURN r.name AS run, rollout.id AS id, hop.position AS gold_step, reached_at, needed.position AS skipped
ORDER BY run, id, gold_step, skipped
