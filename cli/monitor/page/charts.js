// Draws a History as SVG.

import {SPAN_MS, replicaIn} from './history.js';

const MARGIN = {left: 56, right: 6, top: 18, bottom: 20};
const MIN_SPAN_MS = 20_000;

function shape(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// Grows with what has been seen, so that a page that was just opened is not nearly empty.
function timeAxis({samples}) {
  const end = samples.at(-1).time;
  const seen = Math.ceil((end - samples[0].time) / MIN_SPAN_MS) * MIN_SPAN_MS;
  const span = Math.min(SPAN_MS, Math.max(MIN_SPAN_MS, seen));
  return {end, span, share: time => Math.max(0, 1 - (end - time) / span)};
}

// A scale has ticks, and says how far up a value is, from 0 to 1.
export function linearScale(values) {
  const least = Math.max(4, ...values) / 4;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * [1, 2, 3, 5, 10].find(factor => factor * decade >= least);
  return {ticks: [0, 1, 2, 3, 4].map(n => n * step), share: value => value / (4 * step)};
}

export function logScale(values) {
  const powers = (values.length > 0 ? values : [100, 10_000]).map(v => Math.log10(Math.max(1, v)));
  const low = Math.floor(Math.min(...powers));
  const decades = Math.max(1, Math.ceil(Math.max(...powers)) - low);
  return {
    ticks: Array.from({length: decades + 1}, (_, n) => 10 ** (low + n)),
    share: value => (Math.log10(Math.max(1, value)) - low) / decades,
  };
}

// `series` maps a field of the samples to the class of its line.
export function drawChart(svg, history, {series, scaleOf, format}) {
  const {samples, events} = history;
  const [left, right] = [MARGIN.left, svg.clientWidth - MARGIN.right];
  const [top, bottom] = [MARGIN.top, svg.clientHeight - MARGIN.bottom];
  const axis = timeAxis(history);
  const scale = scaleOf(samples.flatMap(sample => Object.keys(series).flatMap(f => sample[f] ?? [])));
  const x = time => left + axis.share(time) * (right - left);
  const y = value => bottom - scale.share(value) * (bottom - top);
  const label = (text, x, y, anchor, style = '') =>
    shape('text', {x, y, 'text-anchor': anchor, class: style}, text);

  const outages = samples
      .filter(sample => sample.status?.shards.some(shard => shard.leader === null))
      .map(({since, time}) => shape('rect', {
        class: 'outage', x: x(since), width: x(time) - x(since), y: top, height: bottom - top,
      }));
  const grid = scale.ticks.flatMap(tick => [
    shape('line', {class: 'grid', x1: left, x2: right, y1: y(tick), y2: y(tick)}),
    label(format(tick), left - 8, y(tick) + 4, 'end'),
  ]);
  const times = [0, 1, 2, 3, 4].map(n => n * axis.span / 4).map(ago => ago === 0
      ? label('now', right, bottom + 16, 'end')
      : label(`−${ago / 1000} s`, x(axis.end - ago), bottom + 16, 'middle'));
  const elections = events.filter(event => 'mark' in event && axis.share(event.time) > 0)
      .flatMap(({time, mark}) => [
        shape('line', {class: 'election', x1: x(time), x2: x(time), y1: top - 4, y2: bottom}),
        label(mark, x(time), top - 7, 'end', 'election'),
      ]);
  // Each run of samples begins with a line of no length, so that a lone one shows as a dot.
  const lines = Object.entries(series).map(([field, style]) => shape('path', {
    class: style,
    d: samples.map((sample, i) => {
      if (sample[field] == null) return '';
      const point = `${x(sample.time)},${y(sample[field])}`;
      return samples[i - 1]?.[field] == null ? `M${point}h0` : `L${point}`;
    }).join(''),
  }));
  svg.replaceChildren(...outages, ...grid, ...times, ...elections, ...lines);
}

// One replica's role over time, as a strip.
export function roleLane(history, shard, node) {
  const runs = [];
  for (const {since, time, status} of history.samples) {
    const role = replicaIn(status, shard, node)?.role;
    if (runs.length > 0 && runs.at(-1).role === role) runs.at(-1).time = time;
    else runs.push({role, since, time});
  }
  const {share} = timeAxis(history);
  return shape('svg', {viewBox: '0 0 1 1', preserveAspectRatio: 'none'},
      ...runs.filter(run => run.role).map(({role, since, time}) => shape('rect', {
        class: role, x: share(since), width: share(time) - share(since), height: 1,
      })));
}
