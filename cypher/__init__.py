"""The named queries: one `.cypher` file each, the same text on both engines."""
