// Questions that every run answers wrongly. Look here for faults in the gold too.
MATCH (r:Run {dataset: $dataset})
WITH count(r) AS runs
MATCH (:Run {dataset: $dataset})-[:PRODUCED]->(rollout:Chain {answer_agrees: false})<-[:HAS_CHAIN]-(question:Question)
WITH runs, question.id AS id, question.topology AS topology, question.text AS question,
     count(rollout) AS failed, max(rollout.f1) AS best_f1
WHERE failed = runs
RETURN id, topology, runs, best_f1, question
ORDER BY id
