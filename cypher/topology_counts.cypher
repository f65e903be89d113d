// How many questions each topology has, and their mean number of hops.
MATCH (:Dataset {name: $dataset})-[:HAS_QUESTION]->(question:Question)
RETURN question.topology AS topology, count(question) AS questions, avg(question.hops) AS mean_hops
ORDER BY questions DESC, topology
