// Lay out boxes in a given width, from the sources down to the results.
//
// A layered drawing is as wide as its widest layer, which in real pipelines is many screens. Here
// the boxes fill a grid that grows only downwards, and arrows keep to the space between its cells.
// A box is { before, after }, two lists of boxes. It gains a row, a column, x and y.
const [WIDTH, HEIGHT, GAP, LANE, MARGIN] = [186, 56, 15, 7, 10];
const MOST_COLUMNS = 8;

// Put each box after all that it comes from, and keep each branch together, the longest first.
function inOrder(boxes) {
  const depthFirst = (starts, earlier) => {
    const [order, seen] = [[], new Set()];
    // A stack, not recursion: a chain can be thousands of steps deep.
    const stack = starts.map((box) => [box, false]).reverse();
    while (stack.length) {
      const [box, isReady] = stack.pop();
      if (isReady) order.push(box);
      else if (!seen.has(box)) {
        seen.add(box);
        stack.push([box, true]);
        for (const each of earlier(box).toReversed()) stack.push([each, false]);
      }
    }
    return order;
  };
  const depths = new Map();
  for (const box of depthFirst(boxes, (box) => box.before)) {
    // Two groups can feed each other, so an earlier box may have no depth yet.
    depths.set(box, box.before.reduce((most, each) => Math.max(most, (depths.get(each) ?? 0) + 1), 0));
  }
  const deepest = (some) => some.toSorted((one, other) => depths.get(other) - depths.get(one));
  return depthFirst(deepest(boxes), (box) => deepest(box.before));
}

function fillRows(order, columns) {
  const rows = [];
  const put = (box, from) => {
    if (box.row !== undefined) return;
    // Older rows stay as they are, or their gaps would fill with boxes that belong far below.
    box.row = Math.max(from, rows.length - 3, 0);
    while (rows[box.row]?.length === columns) box.row++;
    (rows[box.row] ??= []).push(box);
  };
  const below = (boxes) => boxes.reduce((most, each) => Math.max(most, (each.row ?? -1) + 1), 0);
  for (const box of order) box.row = box.column = undefined;
  // A box that comes from nothing waits, to stand just above its first user.
  for (const box of order.filter((each) => each.before.length || !each.after.length)) {
    for (const first of box.before) if (!first.before.length) put(first, below(box.before) - 1);
    put(box, below(box.before));
    for (const last of box.after) if (!last.after.length && last.before.length === 1) put(last, box.row + 1);
  }
  return rows;
}

// Move each box towards the mean column of its neighbours, sweeping down, up and down again.
function chooseColumns(rows, columns) {
  const arrange = (row, sides) => {
    const wish = (box) => {
      const near = sides.flatMap((side) => box[side]).filter((each) => each.column !== undefined);
      if (!near.length) return box.column ?? (columns - 1) / 2;
      const weights = near.map((each) => 1 / Math.max(1, Math.abs(each.row - box.row)) ** 2);
      const sum = (values) => values.reduce((total, each) => total + each);
      return sum(near.map((each, place) => each.column * weights[place])) / sum(weights);
    };
    // Boxes that wish for the same cells form a run, which is centred on their wishes.
    const runs = [];
    const start = (run) => Math.round(Math.min(columns - run.boxes.length, Math.max(0, run.sum / run.boxes.length)));
    for (const [column, box] of row.map((box) => [wish(box), box]).sort(([one], [other]) => one - other)) {
      runs.push({ boxes: [box], sum: column });
      while (runs.length > 1 && start(runs.at(-2)) + runs.at(-2).boxes.length > start(runs.at(-1))) {
        const [last, run] = [runs.pop(), runs.at(-1)];
        run.sum += last.sum - last.boxes.length * run.boxes.length;
        run.boxes.push(...last.boxes);
      }
    }
    for (const run of runs) run.boxes.forEach((box, place) => (box.column = start(run) + place));
  };
  for (const row of rows) arrange(row, ["before"]);
  for (const row of rows.toReversed()) arrange(row, ["after"]);
  for (const row of rows) arrange(row, ["before", "after"]);
}

// All the arrows from one box share a line past the rows between: straight down if the cells are
// empty, and otherwise in a lane of the gutter beside its column. Lines that lead to one and the
// same box share a lane too. Return the number of lanes in each gutter.
function chooseLanes(rows, columns) {
  const gutters = Array.from({ length: columns + 1 }, () => new Map());
  for (const box of rows.flat()) {
    const far = box.after.filter((each) => each.row !== box.row + 1);
    // Channel n is the space above row n.
    const channels = [box.row + 1, ...far.map((each) => each.row)].sort((one, other) => one - other);
    const [top, bottom] = [channels[0], channels.at(-1)];
    let free = top;
    while (free < bottom && !rows[free].some((each) => each.column === box.column)) free++;
    box.lane = undefined;
    if (free === bottom) continue;
    const drift = far.reduce((sum, each) => sum + each.column - box.column, 0);
    const gutter = box.column + ((drift || (columns - 1) / 2 - box.column) > 0 ? 1 : 0);
    const key = far.length === 1 && far[0].row > box.row ? far[0] : far;
    if (!gutters[gutter].has(key)) gutters[gutter].set(key, { gutter, top, bottom });
    box.lane = gutters[gutter].get(key);
  }
  return gutters.map((lanes) => {
    const ends = [];
    for (const lane of [...lanes.values()].sort((one, other) => one.top - other.top)) {
      const free = ends.findIndex((end) => end < lane.top);
      lane.place = free < 0 ? ends.length : free;
      ends[lane.place] = lane.bottom;
    }
    return ends.length;
  });
}

// Return the size of the drawing, and a function that gives the path of an arrow.
function layOut(boxes, room) {
  const order = inOrder(boxes);
  let columns = Math.min(MOST_COLUMNS, Math.floor((room - GAP) / (WIDTH + GAP))) + 1;
  let rows, extra, spare, lanes;
  do {
    rows = fillRows(order, Math.max(1, --columns));
    columns = rows.reduce((most, row) => Math.max(most, row.length), 1);
    chooseColumns(rows, columns);
    lanes = chooseLanes(rows, columns);
    // A gutter has room for two lanes, and widens for the rest.
    extra = lanes.reduce((sum, count) => sum + Math.max(0, count - 2), 0);
    spare = Math.max(0, room - columns * (WIDTH + GAP) - GAP);
    // Give up a column to keep the lanes apart, but give them no more than a third of the width.
  } while (columns > 1 && spare < Math.min((extra * LANE) / 2, room / 3));
  const gutters = lanes.map((count) => GAP + (count > 2 ? (count - 2) * Math.min(LANE, spare / extra) : 0));
  const lefts = [0];
  for (const gutter of gutters) lefts.push(lefts.at(-1) + gutter + WIDTH);
  const tops = [];
  rows.forEach((row, place) => {
    const arrows = row.reduce((sum, box) => sum + box.before.length, 0);
    tops.push((place ? tops.at(-1) + HEIGHT : MARGIN) + (place || arrows ? 26 + Math.min(40, 3 * arrows) : 0));
  });
  tops.push(tops.at(-1) + HEIGHT + 20);
  for (const box of boxes) {
    [box.x, box.y] = [lefts[box.column + 1] - WIDTH, tops[box.row]];
    const { gutter, place } = box.lane ?? {};
    box.line = box.lane ? lefts[gutter] + 2 + ((gutters[gutter] - 4) * (place + 0.5)) / lanes[gutter] : box.x + WIDTH / 2;
  }
  const height = tops.at(-1) + MARGIN;
  return { width: lefts.at(-1) - WIDTH, height, arrowsTo: (box) => arrowsTo(box, tops) };
}

// The arrows into a box, as { from, path, x, y }, where x and y are the tip.
function arrowsTo(box, tops) {
  const bend = (x1, y1, x2, y2) => `C${x1} ${(y1 + y2) / 2} ${x2} ${(y1 + y2) / 2} ${x2} ${y2}`;
  const origin = (from) => (from.row + 1 === box.row ? from.x + WIDTH / 2 : from.line);
  const origins = [...new Set(box.before.map(origin))].sort((one, other) => one - other);
  const step = Math.min(22, (WIDTH - 48) / origins.length);
  const above = box.row ? tops[box.row - 1] + HEIGHT : 0;
  return box.before.map((from) => {
    const x = box.x + WIDTH / 2 + (origins.indexOf(origin(from)) - (origins.length - 1) / 2) * step;
    const [left, leave] = [from.x + WIDTH / 2, from.y + HEIGHT];
    const passes = from.row + 1 === box.row ? "" : `${bend(left, leave, from.line, tops[from.row + 1])}V${above}`;
    return { from, x, y: box.y, path: `M${left} ${leave}${passes}${bend(origin(from), above, x, box.y - 6)}` };
  });
}
