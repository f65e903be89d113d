# Neo4j with its browser, and mcgraph to go with it. docs/neo4j.md has the commands.
name: mcgraph

services:
  neo4j:
    image: neo4j:5.26-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?choose a password of 8 or more characters, with no slash}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_server_bolt_advertised__address: localhost:${NEO4J_PORT:-7687}
      NEO4J_server_memory_heap_max__size: ${NEO4J_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: 512m
    ports:
      - 127.0.0.1:${NEO4J_BROWSER_PORT:-7474}:7474
      - 127.0.0.1:${NEO4J_PORT:-7687}:7687
    volumes:
      - neo4j-data:/data
    healthcheck:
      # The image reads any other NEO4J_ variable as a setting, so the password comes out of NEO4J_AUTH.
      test:
        - CMD-SHELL
        - NEO4J_PASSWORD="$${NEO4J_AUTH#*/}" cypher-shell -a bolt://localhost:7687 -u neo4j "RETURN 1"
      interval: 20s
      timeout: 15s
      retries: 5
      start_period: 60s

  mcgraph:
    profiles: [cli] # `up` leaves it out, and `run mcgraph` starts it
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      MCGRAPH_DB: bolt://neo4j:7687 # neo4j:// would follow the address advertised to the host
      NEO4J_PASSWORD: ${NEO4J_PASSWORD}
    volumes:
      - ${PWD:-..}:/data
    depends_on:
      neo4j:
        condition: service_healthy

volumes:
  neo4j-data:
