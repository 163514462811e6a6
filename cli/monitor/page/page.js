// Polls /status.json and shows it. Whatever a node says is written as text, never as markup.

import {drawChart, linearScale, logScale, roleLane} from './charts.js';
import {History, sum} from './history.js';

const PAUSE_MS = 400;
const PATIENCE_MS = 5000;
const NONE = '–';

const history = new History();
const byId = id => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Leaves alone what has not changed, so that text stays selected and is not read out again.
function fill(id, children) {
  const parent = byId(id);
  if (parent.innerHTML !== children.map(child => child.outerHTML).join('')) {
    parent.replaceChildren(...children);
  }
}

const cell = (content, className = '') => element('td', {className}, content ?? NONE);
const whole = number => number == null ? NONE : Math.round(number).toLocaleString('en');
const short = number => number.toLocaleString('en', {notation: 'compact'});

function duration(us) {
  if (us == null) return NONE;
  const [size, unit] = us < 1e3 ? [1, 'µs'] : us < 1e6 ? [1e3, 'ms'] : [1e6, 's'];
  return `${Number((us / size).toPrecision(2))} ${unit}`;
}

// As each was last heard of, so that a node that is down still shows how it is set up.
const knownNodes = new Map();

function nodesOf(status) {
  const replicas = status.shards.flatMap(shard => shard.replicas);
  for (const replica of replicas) {
    knownNodes.set(replica.node, {...knownNodes.get(replica.node), ...replica});
  }
  const ids = [...new Set(replicas.map(replica => replica.node))];
  return ids.sort((a, b) => a - b).map(id => knownNodes.get(id));
}

// A node that listens on every interface is most likely found at its own address. One that listens
// on the loopback of another machine cannot be linked to.
function pageLink({management, address}, text) {
  if (!management || (management.startsWith('127.') && !address.startsWith('127.'))) return null;
  const host = management.replace(/^0\.0\.0\.0(?=:)/, address.split(':')[0]);
  return element('a', {href: `http://${host}/`}, text ?? host);
}

function showVerdict(tone, headline, lines) {
  byId('verdict').className = tone;
  fill('verdict', [element('h2', {}, headline), ...lines.map(line => element('p', {}, ...line))]);
  document.title = `Ikada: ${headline}`;
}

function showHealth({shards, summary, problems}) {
  const leaderless = shards.filter(shard => shard.leader === null).length;
  const [tone, headline] = leaderless === shards.length ? ['bad', 'No leader']
      : leaderless > 0 ? ['bad', `No leader in ${leaderless} of ${shards.length} shards`]
      : problems.length > 0 ? ['warn', 'Serving, with problems'] : ['good', 'Healthy'];
  showVerdict(tone, headline, [summary, ...problems].map(line => [line]));
}

function showSilence(reason) {
  const others = history.latest ? nodesOf(history.latest) : [];
  const links = others.filter(({node}) => node !== history.latest.node)
      .flatMap(other => pageLink(other, `node ${other.node}`) ?? []);
  showVerdict('bad', 'No word from this node',
      [[reason], links.length > 0 ? ['The cluster may be fine. Ask another:', ...links] : []]);
}

// The highest that any replica of the shard says, if any does.
function most(shard, field) {
  const values = shard.replicas.flatMap(replica => replica[field] ?? []);
  return values.length > 0 ? Math.max(...values) : null;
}

function showFigures({shards}, sample) {
  const figures = {
    'Writes a second': whole(sample.writes),
    'Reads a second': whole(sample.reads),
    'Write latency, p50': duration(sample.writeP50),
    'Write latency, p99': duration(sample.writeP99),
    'Keys': whole(sum(shards.map(shard => most(shard, 'keys') ?? 0))),
    'Failures to spare': whole(Math.min(...shards.map(shard => shard.tolerated_failures))),
  };
  fill('figures', Object.entries(figures).map(([name, value]) =>
    element('div', {}, element('dt', {}, name), element('dd', {}, value))));
}

const heading = (text, className = '') => element('th', {className}, text);
const numbers = (...counts) => counts.map(count => cell(whole(count), 'number'));

// The only shard has a row for each replica.
function showReplicas(shard) {
  byId('shards').className = '';
  fill('headings', [element('tr', {},
      ...['Shard', 'Node', 'Role', 'Condition'].map(text => heading(text)),
      ...['Term', 'Applied', 'Behind'].map(text => heading(text, 'number')),
      heading('Role over time', 'lane'))]);
  fill('replicas', shard.replicas.map((replica, position) => {
    const {node, role, seat, condition = NONE} = replica;
    return element('tr', {},
        cell(position === 0 ? shard.id : ''),
        cell(node),
        cell(seat === 'voter' ? role : `${role}, ${seat}`, role),
        cell(condition, [NONE, 'healthy'].includes(condition) ? '' : 'warn'),
        ...numbers(replica.term, replica.applied, replica.behind),
        cell(roleLane(history, shard.id, node), 'lane'));
  }));
}

// Several have a row each, with a column for each node.
function showShards(status) {
  const nodes = nodesOf(status).map(({node}) => node);
  const leads = node => status.shards.filter(shard => shard.leader === node).length;
  byId('shards').className = 'map';
  fill('headings', [element('tr', {},
      heading('Shard'), heading('Leader'),
      ...['Term', 'Keys', 'Behind'].map(text => heading(text, 'number')),
      ...nodes.map(node => heading(`Node ${node}, leads ${leads(node)}`, 'lane')))]);
  fill('replicas', status.shards.map(shard => element('tr', {},
      cell(shard.id, shard.problems.length > 0 ? 'warn' : ''),
      shard.leader === null ? cell('none', 'unreachable') : cell(shard.leader),
      ...numbers(...['term', 'keys', 'behind'].map(field => most(shard, field))),
      ...nodes.map(node => laneCell(shard, node)))));
}

function laneCell(shard, node) {
  const replica = shard.replicas.find(any => any.node === node);
  if (!replica) return cell('', 'lane');
  const title = [replica.role, replica.seat, replica.condition ?? []].flat().join(', ');
  return element('td', {className: `lane ${replica.seat}`, title}, roleLane(history, shard.id, node));
}

function nodeRow(node) {
  const cores = node.cores === '' ? 'shared' : node.cores;
  const contents = [node.node, node.address, node.port, node.driver, cores, node.version];
  return element('tr', {}, ...[...contents, pageLink(node) ?? (node.management || null)].map(content => cell(content)));
}

function show(status) {
  byId('origin').textContent = `cluster ${status.cluster}, as node ${status.node} sees it`;
  showFigures(status, history.samples.at(-1));
  drawChart(byId('throughput'), history,
      {series: {reads: 'reads', writes: 'writes'}, scaleOf: linearScale, format: short});
  drawChart(byId('latency'), history, {
    series: {readP99: 'reads tail', readP50: 'reads', writeP99: 'writes tail', writeP50: 'writes'},
    scaleOf: logScale,
    format: duration,
  });
  if (status.shards.length === 1) showReplicas(status.shards[0]);
  else showShards(status);
  fill('nodes', nodesOf(status).map(nodeRow));
  fill('events', history.events.map(({time, tone, text}) => element('li', {className: tone},
      element('time', {}, new Date(performance.timeOrigin + time).toLocaleTimeString('en-GB')),
      text)));
}

async function ask() {
  try {
    const response = await fetch('status.json', {signal: AbortSignal.timeout(PATIENCE_MS)});
    return response.ok ? {status: await response.json()} : {reason: await response.text()};
  } catch {
    return {reason: 'It has stopped, or cannot be reached from here.'};
  }
}

async function poll() {
  const {status, reason} = await ask();
  setTimeout(poll, PAUSE_MS);
  history.add(performance.now(), status);
  document.querySelector('main').classList.toggle('stale', !status);
  if (status) showHealth(status);
  else showSilence(reason);
  if (history.latest) show(history.latest);
}

poll();
