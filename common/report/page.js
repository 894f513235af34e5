// Draws the page from the arrays that page.c writes before this script: a treemap of the program,
// lists that can be searched, and a dialog with one function's blocks. Names only ever become text
// nodes, never markup.
const OLD = 0, NEW = 1, SIDES = COMPARES ? [OLD, NEW] : [NEW];
const CHANGED = 1, STALE = 2, MISSED = 4, MOVED = 8;
const LEAST_TILE_AREA = 60, ROWS_AT_ONCE = 50, BLOCKS_AT_ONCE = 80, LANES = 7;

const functions = FUNCTIONS.map(([name, was, now, flags, remark], index) =>
  ({index, name, shares: [was, now], size: Math.max(was, now), flags, remark, rows: []}));

// make('p.note', {title: 'x'}, child...); a child that is false is left out.
function make(kind, properties, ...children) {
  const [tag, ...classes] = kind.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  Object.assign(element, properties);
  element.append(...children.filter(Boolean));
  return element;
}

const percent = share => share <= 0 ? '-' : share < 0.0005 ? '<0.1%' : share >= 1 ? '100%'
  : share >= 0.9995 ? '>99.9%' : (100 * share).toFixed(1) + '%';
const count = number => number.toLocaleString('en');
const shares = f => SIDES.map(side => percent(f.shares[side])).join(' \u2192 ');
const describe = f => [shares(f), f.name, f.remark].filter(Boolean).join('  \u00b7  ');
const mix = (colour, part) =>
  `color-mix(in srgb, var(--${colour}) ${(100 * Math.min(part, 1)).toFixed(1)}%, var(--plain))`;

// Buttons of which one is pressed.
function choices(items, choose) {
  const buttons = items.map(item => make('button.chip', {onclick() {
    for (const button of buttons) button.setAttribute('aria-pressed', button === this);
    choose(item);
  }}, item.title));
  return buttons;
}

// The treemap.

const BY_WEIGHT = {title: 'Weight', legend: [], colour: f => mix('up', Math.sqrt(f.size / functions[0].size))};
const BY_CHANGE = {
  title: 'Change',
  legend: [['share rose', 'up'], ['share fell', 'down'], ['steady', 'plain'], ['code changed', 'plain', 'changed']],
  colour(f) {
    const doublings = Math.log2(f.shares[NEW] / f.shares[OLD]);
    const moved = f.flags & MOVED || Math.abs(doublings) > 1 && !f.remark.startsWith('diluted');
    return mix(doublings > 0 ? 'up' : 'down', moved ? 0.2 + Math.abs(doublings) / 2 : 0);
  },
};
const byFlag = (title, flag, good, bad) => ({
  title,
  legend: [[good, 'good'], [bad, 'up'], ['no new weight', 'plain']],
  colour: f => `var(--${!f.shares[NEW] ? 'plain' : f.flags & flag ? 'up' : 'good'})`,
});
const COLOURINGS = !COMPARES ? [BY_WEIGHT] : [
  BY_CHANGE,
  byFlag('Still valid', STALE, 'BOLT would use the old profile', 'it would not'),
  byFlag('Covered', MISSED, 'covered by the old run', 'missed'),
];

const map = make('div', {id: 'map', role: 'group', ariaLabel: 'Functions by weight; the arrow keys move on'});
const legend = make('div.legend');
const pointed = make('p.name', {id: 'pointed'}, 'A tile is a function, sized by its share. Click one for its blocks.');
let colouring = COLOURINGS[0], tiles = [];

// Bruls, Huizing and van Wijk's squarified layout: a row grows while its tiles get more square.
function squarify(items, width, height) {
  const scale = width * height / items.reduce((sum, item) => sum + item.size, 0);
  const areas = items.map(item => item.size * scale), boxes = [];
  for (let first = 0, x = 0, y = 0; first < items.length;) {
    const upright = width - x > height - y, length = upright ? height - y : width - x;
    let end = first, area = 0;
    for (let best = Infinity; end < items.length; area += areas[end++]) {
      const square = ((area + areas[end]) / length) ** 2;
      const worst = Math.max(areas[first] / square, square / areas[end]);
      if (worst > best) break;
      best = worst;
    }
    const depth = area / length;
    for (let along = 0; first < end; first++) {
      const span = areas[first] / depth;
      boxes.push(upright ? [x, y + along, depth, span] : [x + along, y, span, depth]);
      along += span;
    }
    if (upright) x += depth; else y += depth;
  }
  return boxes;
}

// "find" of "ns::Map<int>::find(Key) const/1", with its class if there is room.
function tileName(name, room) {
  for (let before; name !== before;) [before, name] = [name, name.replace(/(?<=\w)<[^<>]*>|\([^()]*\)/g, '')];
  const parts = name.replace(/( const)?(\/\d+)?( \[.*\])?$/, '').split('::'), two = parts.slice(-2).join('::');
  const text = two.length <= room ? two : parts.at(-1);
  return text.length <= room ? text : text.slice(0, room - 1) + '\u2026';
}

function makeTile([left, top, width, height], description, name, onclick) {
  const room = Math.floor((width - 8) / 7) * Math.floor((height - 6) / 14.5);
  const point = () => pointed.textContent = description;
  return make('button', {
    tabIndex: -1, ariaLabel: description, onclick, onfocus: point, onmouseenter: point,
    style: `left:${left}px;top:${top}px;width:${width}px;height:${height}px;background-color:var(--panel)`,
  }, width > 44 && room >= 10 && make('span', {}, tileName(name, room)));
}

// The functions that are too small to see share one strip.
function drawMap() {
  const width = map.clientWidth, height = map.clientHeight;
  const ran = functions.filter(f => f.size > 0), total = ran.reduce((sum, f) => sum + f.size, 0);
  const items = ran.filter(f => f.size / total * width * height >= LEAST_TILE_AREA);
  const used = width * items.reduce((sum, f) => sum + f.size, 0) / total;
  tiles = squarify(items, used, height).map((box, i) => Object.assign(
    makeTile(box, describe(items[i]), items[i].name, () => showFunction(items[i])),
    {f: items[i], tabIndex: i ? -1 : 0}));
  map.replaceChildren(...tiles);
  const others = `${count(ran.length - items.length)} smaller functions`;
  if (items.length < ran.length)
    map.append(makeTile([used, 0, width - used, height], others, others, () => search.focus()));
  paintMap();
}

function paintMap() {
  for (const tile of tiles) {
    tile.style.backgroundColor = colouring.colour(tile.f);
    tile.classList.toggle('changed', colouring === BY_CHANGE && Boolean(tile.f.flags & CHANGED));
    tile.classList.toggle('dim', !matches(tile.f.name, tile.f.remark));
  }
  legend.replaceChildren(...colouring.legend.map(([text, colour, kind = '']) =>
    make('span', {}, make('i.' + kind, {style: `background-color:var(--${colour})`}), text)));
}

map.onkeydown = event => {
  const step = {ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1}[event.key];
  const next = tiles[tiles.indexOf(event.target) + step];
  if (!next) return;
  event.preventDefault();
  event.target.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
};

// The lists. In LISTS a heading comes before its rows.

const lists = [];
for (const item of LISTS) {
  if (typeof item === 'string') {
    lists.push({title: item, rows: []});
  } else {
    const row = {f: functions[item[0]], figures: item.slice(1, 3), remark: item[3]};
    lists.at(-1).rows.push(row);
    row.f.rows.push(row);
  }
}
lists.push({
  title: 'All functions', rows: functions.map(f => ({f, figures: f.shares.map(percent), remark: f.remark})),
});

const search = make('input', {type: 'search', placeholder: 'Search (press /)', ariaLabel: 'Search'});
const table = make('table'), more = make('button.chip');
const tabs = choices(lists, item => {
  list = item;
  order = null;
  drawList();
});
let list = lists[0], order = null, words = [];

const matches = (name, remark) => words.every(word => `${name} ${remark}`.toLowerCase().includes(word));
const found = rows => rows.filter(row => matches(row.f.name, row.remark));
// A printed share is too coarse to order the many cold functions by.
const figureKey = side => row => row.figures[side] === percent(row.f.shares[side])
  ? 100 * row.f.shares[side] : parseFloat(row.figures[side].replace(/^[<>]/, '')) || 0;
const COLUMNS = [
  ...SIDES.map(side => ({title: COMPARES ? ['Old', 'New'][side] : 'Share', kind: 'number', key: figureKey(side)})),
  {title: 'Function', kind: '', key: row => row.f.name},
  ...COMPARES ? [{title: 'What happened', kind: '', key: row => row.remark}] : [],
];

function drawHeading(column, position) {
  const sorted = order?.column === column;
  return make('th.' + column.kind, {ariaSort: sorted ? order.sign > 0 ? 'ascending' : 'descending' : null},
    make('button', {onclick() {
      order = {column, sign: sorted ? -order.sign : column.kind ? -1 : 1};
      drawList();
      table.querySelectorAll('th button')[position].focus();
    }}, column.title));
}

function drawRow(row) {
  return make('tr', {}, ...SIDES.map(side => make('td.number', {}, row.figures[side])),
    make('td', {}, make('button.name', {onclick: () => showFunction(row.f)}, row.f.name)),
    COMPARES && make('td.remark', {}, row.remark));
}

function drawList() {
  const rows = found(list.rows), body = make('tbody');
  if (order) {
    const {key} = order.column;
    rows.sort((a, b) => order.sign * ((key(a) > key(b)) - (key(a) < key(b))));
  }
  const addRows = most => {
    body.append(...rows.slice(body.rows.length, body.rows.length + most).map(drawRow));
    more.hidden = body.rows.length === rows.length;
    more.textContent = `Show more (${count(rows.length - body.rows.length)} left)`;
  };
  more.onclick = () => addRows(Math.max(4 * ROWS_AT_ONCE, body.rows.length));
  addRows(ROWS_AT_ONCE);
  table.replaceChildren(make('thead', {}, make('tr', {}, ...COLUMNS.map(drawHeading))), body);
  lists.forEach((item, i) => tabs[i].textContent = `${item.title} (${count(found(item.rows).length)})`);
}

search.oninput = () => {
  words = search.value.toLowerCase().split(' ').filter(Boolean);
  if (found(list.rows).length === 0) tabs.at(-1).click();
  drawList();
  paintMap();
};

// One function.

const dialog = make('dialog', {onclick: event => event.target === dialog && dialog.close()});

function readBlocks(side) {
  if (!side) return [];
  const pairs = flat => flat.filter((_, i) => i % 2 === 0).map((item, i) => [item, flat[2 * i + 1]])
    .sort((a, b) => b[1] - a[1]);
  const blocks = side.slice(1).map(([node, key, runs, partner, edges, calls, lines]) => ({
    node, runs, partnerNode: partner - 1, label: side[0] + key.toString(side[0] === '+0x' ? 16 : 10),
    edges: pairs(edges), calls: pairs(calls), lines: lines.map(line => STRINGS[line]),
  }));
  const hottest = blocks.reduce((most, block) => Math.max(most, block.runs), 1);
  for (const block of blocks) block.heat = block.runs / hottest;
  return blocks;
}

// Rows of [old, new] in the new order. An old block without a partner follows the one before it.
// Where nothing pairs, the two sides are only listed beside each other.
function alignBlocks([old, now]) {
  const byNode = new Map(old.map(block => [block.node, block]));
  const rows = now.map(block => [byNode.get(block.partnerNode), block]);
  const paired = new Set(rows.map(row => row[OLD]));
  if (!old.some(block => paired.has(block))) {
    const length = Math.max(old.length, now.length);
    return Array.from({length}, (_, i) => Object.assign([old[i], now[i]], {apart: true}));
  }
  let run = [];
  const followers = new Map([[null, run]]);
  for (const block of old) {
    if (paired.has(block)) followers.set(block, run = []); else run.push([block, undefined]);
  }
  return [...followers.get(null), ...rows.flatMap(row => [row, ...followers.get(row[OLD]) ?? []])];
}

// An instruction without what changes by itself: labels, registers, stack slots and counts.
const essence = line => line.replace(/\.L\d+|-?(0x)?\w*\(%rsp\)|%\w+|\b[xw]\d+| +#.*/g, '');

function drawBlock(block, side, row, byNode) {
  const partner = row.apart ? null : row[1 - side];
  const spare = partner?.lines.length ? partner.lines.map(essence) : null;
  const drawLine = line => {
    if (line.startsWith('# ')) return make('div.source', {}, line.slice(2));
    const at = spare?.indexOf(essence(line));
    if (at >= 0) spare.splice(at, 1);
    return make('div.' + (at < 0 ? ['removed', 'added'][side] : ''), {}, line);
  };
  const leaving = block.edges.reduce((sum, [, taken]) => sum + taken, 0);
  const exits = block.edges.filter(([to]) => byNode.has(to)).map(([to, taken]) =>
    make('button', {title: count(taken), onclick: () => byNode.get(to).reveal()},
         `\u2192 ${byNode.get(to).label} ${percent(taken / leaving)}`));
  const calls = block.calls.map(([callee, times]) => make('div', {}, `calls ${STRINGS[callee]}: ${count(times)}`));
  return block.element = make('div.block.' + (row.apart || partner ? '' : 'unpaired'), {tabIndex: -1},
    make('div.head', {style: `background:${mix('up', Math.sqrt(block.heat))}`},
         make('span', {}, block.label), make('span', {}, count(block.runs))),
    ...block.lines.map(drawLine), exits.length + calls.length > 0 && make('div.exits', {}, ...calls, ...exits));
}

// The busiest edges run down or up the gutter, each in the innermost lane that is free there.
function drawEdges(grid, sides) {
  const svg = name => document.createElementNS('http://www.w3.org/2000/svg', name), picture = svg('svg');
  for (const byNode of sides) {
    const edges = [...byNode.values()].flatMap(block => block.edges.map(([to, taken]) =>
      ({from: block.element, to: byNode.get(to)?.element, taken}))).filter(edge => edge.from && edge.to);
    const lanes = Array.from({length: LANES}, () => []);
    for (const {from, to, taken} of edges.sort((a, b) => b.taken - a.taken)) {
      const x = from.offsetLeft, start = from.offsetTop + from.offsetHeight - 7, end = to.offsetTop + 8;
      const [low, high] = [Math.min(start, end), Math.max(start, end)];
      const lane = lanes.findIndex(spans => spans.every(([a, b]) => b < low || a > high));
      if (lane < 0) continue;
      lanes[lane].push([low, high]);
      const path = picture.appendChild(svg('path'));
      path.setAttribute('d', `M${x} ${start}H${x - 10 - 6 * lane}V${end}H${x - 1}m-4 -3l4 3l-4 3`);
      path.setAttribute('stroke-width', 0.7 + 2.3 * Math.sqrt(taken / edges[0].taken));
    }
  }
  grid.querySelector('svg')?.remove();
  grid.append(picture);
}

// Draws the `most` hottest rows, and returns each side's blocks by node.
function drawBlocks(f, area, most) {
  const blocks = CODE[f.index].map(readBlocks), all = alignBlocks(blocks);
  const sides = blocks.map(side => new Map(side.map(block => [block.node, block])));
  const heat = row => Math.max(row[OLD]?.heat ?? 0, row[NEW]?.heat ?? 0);
  const hottest = new Set([all[0], ...[...all].sort((a, b) => heat(b) - heat(a)).slice(0, most)]);
  const showAll = () => drawBlocks(f, area, Infinity);
  sides.forEach((byNode, side) => byNode.forEach(block => block.reveal = () =>
    (block.element ?? showAll()[side].get(block.node).element).focus()));
  const heading = side => ['Old', 'New'][side] + (CODE[f.index][side] ? '' : ': not in the profile');
  const grid = make('div.blocks', {}, ...SIDES.map(side => make('h2', {}, COMPARES && heading(side))));
  for (const row of all.filter(row => hottest.has(row)))
    grid.append(...SIDES.map(side => row[side] ? drawBlock(row[side], side, row, sides[side]) : make('div')));
  area.replaceChildren(
    make('p', {}, ONLY_WARM ? 'The warm blocks, with their counts; a page made with --function has all. '
                            : 'The blocks that ran, with their counts. ',
         !all[0].apart && 'A dashed one has no counterpart. ',
         hottest.size < all.length && make('button.chip', {onclick: showAll},
                                           `These are the hottest: show all ${count(all.length)}`)), grid);
  drawEdges(grid, sides);
  new ResizeObserver(() => drawEdges(grid, sides)).observe(grid);
  return sides;
}

function showFunction(f) {
  const area = make('div.scroll', {tabIndex: 0});
  const facts = [`${shares(f)} of the weight`, f.remark, f.flags & STALE && 'BOLT would not use the old profile'];
  dialog.ariaLabel = f.name;
  dialog.replaceChildren(make('div.top', {},
    make('button.chip', {onclick: () => dialog.close()}, 'Close'), make('h2.name', {}, f.name),
    make('p', {}, facts.filter(Boolean).join('; ')),
    ...f.rows.filter(row => !f.remark.includes(row.remark)).map(row => make('p', {}, row.remark))), area);
  if (!dialog.open) dialog.showModal();
  history.replaceState(null, '', '#' + f.index);
  if (!CODE[f.index]) {
    area.append(`This page has blocks for the ${count(CODE.length)} hottest functions. ` +
                'For this one, make a page with --function.');
    return;
  }
  const blocks = drawBlocks(f, area, BLOCKS_AT_ONCE).flatMap(byNode => [...byNode.values()]);
  const firstHot = blocks.find(block => block.element && block.heat >= 0.1)?.element;
  if (firstHot?.offsetTop > area.clientHeight) firstHot.scrollIntoView({block: 'center'});
}

dialog.onclose = () => dialog.open || history.replaceState(null, '', '#');
document.onkeydown = event => {
  if (event.key !== '/' || event.target === search || dialog.open) return;
  event.preventDefault();
  search.focus();
};

const modes = choices(COLOURINGS, item => {
  colouring = item;
  paintMap();
});
document.body.style.setProperty('--sides', SIDES.length);
document.body.append(make('main', {},
  make('section', {hidden: !(functions[0]?.size > 0)},
       COMPARES && make('div.bar', {}, 'Colour by', ...modes, legend), map, pointed),
  search, make('div.bar', {}, ...tabs), table, more), dialog);
modes[0].click();
tabs[0].click();
new ResizeObserver(() => {
  if (map.clientWidth !== map.drawnWidth) drawMap();
  map.drawnWidth = map.clientWidth;
}).observe(map);
drawMap();
map.drawnWidth = map.clientWidth;
const linked = /^#\d+$/.test(location.hash) && functions[location.hash.slice(1)];
if (linked) showFunction(linked);
