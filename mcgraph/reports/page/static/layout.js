// Where steps go: in which row beside the gold, and in which lane of their own chain's graph.

/**
 * The row of each gold step and of each rollout's steps, counting from 1.
 * Paired steps share a row unless they are out of order; the rest take the rows in between.
 */
function placeInRows(goldCount, rollouts) {
  const added = Array(goldCount + 1).fill(0); // rows added after each gold step
  const slots = rollouts.map(({ steps, pairs }) => {
    const anchors = crossingNoOther(pairs);
    let [gold, after] = [0, 0];
    return (steps ?? []).map((_, index) => {
      const next = anchors.find((pair) => pair.rollout > index);
      if (next?.rollout === index + 1) [gold, after] = [next.gold, 0];
      else if (gold + 1 < (next?.gold ?? goldCount + 1)) [gold, after] = [gold + 1, 0];
      else added[gold] = Math.max(added[gold], ++after);
      return [gold, after];
    });
  });
  const rowOfGold = [0];
  for (const extra of added) rowOfGold.push(rowOfGold.at(-1) + extra + 1);
  return {
    gold: rowOfGold.slice(1, -1),
    rollouts: slots.map((steps) => steps.map(([gold, after]) => rowOfGold[gold] + after)),
    answer: Math.max(2, rowOfGold.at(-1)),
  };
}

function crossingNoOther(pairs) {
  const cross = (one, other) => one.gold < other.gold !== one.rollout < other.rollout;
  return pairs.filter((pair) => !pairs.some((other) => cross(pair, other))).sort((a, b) => a.gold - b.gold);
}

/**
 * A chain as a graph from its question (node 0) through its steps to its answer (the last node).
 * Each node and edge gets a lane, so that branches run side by side and no edge crosses a node.
 */
function placeInLanes(stepCount, dependencies) {
  const edges = withoutImplied(stepCount, dependencies).map(([from, to, basis]) => ({ from, to, basis }));
  const [dependent, needed] = ["to", "from"].map((end) => new Set(edges.map((edge) => edge[end])));
  for (let step = 1; step <= stepCount; step++) {
    if (!dependent.has(step)) edges.push({ from: 0, to: step });
    if (!needed.has(step)) edges.push({ from: step, to: stepCount + 1 });
  }
  if (!stepCount) edges.push({ from: 0, to: 1, basis: "sequence" });
  edges.sort((one, other) => one.to - other.to);

  const open = []; // the edge that runs down each lane
  const nodes = [];
  for (let node = 0; node <= stepCount + 1; node++) {
    const arriving = open.filter((edge) => edge?.to === node);
    nodes.push(arriving[0]?.lane ?? 0);
    for (const edge of arriving) open[edge.lane] = null;
    for (const edge of edges.filter(({ from }) => from === node)) {
      edge.lane = open[nodes[node]] ? [...open, null].indexOf(null) : nodes[node];
      open[edge.lane] = edge;
    }
  }
  return { nodes, edges, count: open.length };
}

/** A dependency that already follows from two others would only draw a false fork. */
function withoutImplied(stepCount, dependencies) {
  const ancestors = Array.from({ length: stepCount + 1 }, () => 0n);
  const indirect = [...ancestors];
  for (const [from, to] of [...dependencies].sort((one, other) => one[1] - other[1])) {
    ancestors[to] |= ancestors[from] | (1n << BigInt(from));
    indirect[to] |= ancestors[from];
  }
  return dependencies.filter(([from, to]) => !((indirect[to] >> BigInt(from)) & 1n));
}
