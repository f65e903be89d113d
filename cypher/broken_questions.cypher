// Questions that a run answers wrongly and a baseline run rightly.
// $run: the newer run
// $baseline: the run to compare it with
MATCH (:Run {dataset: $dataset, name: $run})-[:PRODUCED]->(after:Chain {answer_agrees: false})<-[:HAS_CHAIN]-(question:Question)
MATCH (:Run {dataset: $dataset, name: $baseline})-[:PRODUCED]->(before:Chain {answer_agrees: true})<-[:HAS_CHAIN]-(question)
RETURN question.id AS id, before.f1 AS f1_before, after.f1 AS f1_after, after.root_cause AS root_cause,
       question.text AS question
ORDER BY id
