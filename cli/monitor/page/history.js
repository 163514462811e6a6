// Turns successive answers of /status.json into rates, latencies and events.

export const SPAN_MS = 120_000;
const MAX_EVENTS = 100;

export const sum = numbers => numbers.reduce((total, number) => total + number, 0);

// Interpolates within a bucket. Null if nothing was counted.
function quantile(counts, bounds, share) {
  let rank = share * sum(counts);
  if (rank === 0) return null;
  for (const [bucket, high] of bounds.entries()) {
    const low = bounds[bucket - 1] ?? 0;
    if (rank <= counts[bucket]) return low + (high - low) * rank / counts[bucket];
    rank -= counts[bucket];
  }
  return bounds.at(-1);
}

// What a replica did between two answers. Null if it missed one, or was restarted in between.
function work(before, after) {
  if (!before || !after) return null;
  const seconds = (after.clock_us - before.clock_us) / 1e6;
  const since = name => after[name].map((count, bucket) => count - before[name][bucket]);
  const done = {
    writes: (after.writes - before.writes) / seconds,
    reads: (after.reads - before.reads) / seconds,
    writeLatency: since('write_latency'),
    readLatency: since('read_latency'),
  };
  return seconds > 0 && Object.values(done).flat().every(number => number >= 0) ? done : null;
}

export const replicaIn = (status, shard, node) =>
  status?.shards.find(any => any.id === shard)?.replicas.find(any => any.node === node);

function measure(before, status) {
  const works = status.shards.flatMap(shard => shard.replicas.flatMap(replica => {
    const done = work(replicaIn(before, shard.id, replica.node)?.load, replica.load);
    // Every replica applies each write, so only the leader's count.
    return done ? [{...done, writes: replica.node === shard.leader ? done.writes : 0}] : [];
  }));
  if (works.length === 0) return {};
  const latency = (name, share) => quantile(
      works[0][name].map((_, bucket) => sum(works.map(done => done[name][bucket]))),
      status.latency_bounds_us, share);
  return {
    writes: sum(works.map(done => done.writes)),
    reads: sum(works.map(done => done.reads)),
    writeP50: latency('writeLatency', 0.5),
    writeP99: latency('writeLatency', 0.99),
    readP50: latency('readLatency', 0.5),
    readP99: latency('readLatency', 0.99),
  };
}

const termOf = shard => shard.replicas.find(replica => replica.node === shard.leader)?.term;

function* changes(before, after, oneOfSeveral) {
  for (const {node, condition} of after.replicas) {
    const old = before.replicas.find(any => any.node === node);
    if (!old) yield {tone: 'good', text: `Node ${node} was added`};
    else if (condition === old.condition) continue;
    else if (!condition) yield {tone: 'bad', text: `Node ${node} stopped answering`};
    else yield {tone: condition === 'healthy' ? 'good' : 'warn', text: `Node ${node} is ${condition}`};
  }
  for (const {node} of before.replicas) {
    if (!after.replicas.some(any => any.node === node)) {
      yield {tone: 'warn', text: `Node ${node} was removed`};
    }
  }
  if (termOf(after) === termOf(before)) return;
  const {leader} = after;
  if (leader === null) yield {tone: 'bad', text: 'There is no leader'};
  else if (oneOfSeveral) yield {tone: 'warn', text: `Node ${leader} took the lead`, mark: ''};
  else yield {tone: 'warn', text: `Node ${leader} leads term ${termOf(after)}`, mark: `node ${leader} leads`};
}

// What happened alike in several shards is one event.
function eventsBetween(before, after) {
  const events = new Map();
  for (const shard of after.shards) {
    const old = before.shards.find(any => any.id === shard.id) ?? shard;
    for (const change of changes(old, shard, after.shards.length > 1)) {
      if (!events.has(change.text)) events.set(change.text, {...change, shards: []});
      events.get(change.text).shards.push(shard.id);
    }
  }
  return [...events.values()].map(({shards, ...event}) => {
    if (after.shards.length === 1) return event;
    const where = shards.length === after.shards.length ? 'every shard'
        : `shard${shards.length > 1 ? 's' : ''} ${shards.join(', ')}`;
    return {...event, text: `${event.text} in ${where}`};
  });
}

export class History {
  // Each holds from `since` to `time`. One without a status is a time when the node did not answer.
  samples = [];
  events = [];
  latest = null;

  add(time, status) {
    const previous = this.samples.at(-1);
    // A node gives the same answer to all who ask within a moment.
    if (status && JSON.stringify(status) === JSON.stringify(previous?.status)) return;
    const figures = status ? measure(previous?.status, status) : {};
    this.samples = this.samples.filter(sample => sample.time > time - SPAN_MS);
    this.samples.push({since: previous?.time ?? time, time, status, ...figures});
    if (!status) return;

    const events = eventsBetween(this.latest ?? status, status);
    for (const event of events) this.events.unshift({...event, time});
    this.events.splice(MAX_EVENTS);
    this.latest = status;
  }
}
