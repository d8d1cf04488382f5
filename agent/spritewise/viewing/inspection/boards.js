// The two boards, and what lies on a cell.
const AVATAR = 0, BORN = -1, DIES = -1, CAPTION = 24, GAP = 12, LARGEST_CELL = 72;
const STEPS = {UP: [0, -1], LEFT: [-1, 0], DOWN: [0, 1], RIGHT: [1, 0]};
const sheet = Object.assign(new Image(), {src: data.sheet}), tables = {floors: []};
const painted = Object.assign(document.createElement("canvas"), {width: data.columns * data.cell, height: data.rows * data.cell});

async function loadBoards() {
  for (const [name, text] of Object.entries(data.tables)) {
    const bytes = Uint8Array.from(atob(text), letter => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    tables[name] = new Int32Array(await new Response(stream).arrayBuffer());
  }
  await sheet.decode();
}

function rowsWhere(table, width, wanted) {
  const rows = [];
  for (let at = 0; at < table.length; at += width) {
    if (wanted(table[at], table[at + 1])) rows.push(table.subarray(at, at + width));
  }
  return rows;
}

const spritesAt = frame => rowsWhere(tables.stays, 7, (length, first) => first <= frame && frame < first + length)
  .map(([, , id, kind, category, x, y]) => ({id, kind, category, x, y}));
const predictionsAt = at => rowsWhere(tables.predictions, 5, number => number === at)
  .map(([, id, kind, x, y]) => ({id, kind, x, y}));
const mistakesAt = at => rowsWhere(tables.mistakes, 3, number => number === at).map(([, x, y]) => ({x, y}));

// Side by side or one above the other, whichever gives the larger cells.
function fitBoards() {
  const box = byId("boards"), isBounded = getComputedStyle(document.body).display === "grid";
  const [width, height] = [box.clientWidth, isBounded ? box.clientHeight : 1.4 * innerHeight];
  const beside = Math.min((width - GAP) / 2 / data.columns, (height - CAPTION) / data.rows);
  const above = Math.min(width / data.columns, (height / 2 - CAPTION) / data.rows);
  const cell = Math.min(Math.max(beside, above), LARGEST_CELL);
  box.classList.toggle("beside", beside > above);
  for (const canvas of box.querySelectorAll("canvas")) {
    const size = [data.columns, data.rows].map(cells => Math.max(1, Math.floor(cells * cell)));
    [canvas.style.width, canvas.style.height] = size.map(pixels => `${pixels}px`);
    [canvas.width, canvas.height] = size.map(pixels => Math.round(pixels * devicePixelRatio));
  }
}

// Gives a pen whose unit is a cell.
function drawFrame(canvas, frame) {
  const grid = new Int32Array(data.columns * data.rows), changes = tables.tiles, side = data.cell;
  for (let at = 0; changes[at] <= frame; at += 3) grid[changes[at + 1]] = changes[at + 2];
  const corner = (index, across) => [index % across * side, Math.floor(index / across) * side, side, side];
  const whole = painted.getContext("2d"), pen = canvas.getContext("2d");
  grid.forEach((tile, cell) => whole.drawImage(sheet, ...corner(tile, sheet.width / side), ...corner(cell, data.columns)));
  pen.setTransform(canvas.width / data.columns, 0, 0, canvas.height / data.rows, 0, 0);
  Object.assign(pen, {imageSmoothingQuality: "high", lineJoin: "round"});
  pen.drawImage(painted, 0, 0, data.columns, data.rows);
  return pen;
}

// A dark edge keeps a line visible on any picture.
function outline(pen, shape, colour, dashes = [], weight = 1) {
  const width = weight * Math.max(0.07, 1.5 * devicePixelRatio / pen.getTransform().a);
  pen.setLineDash(dashes);
  for (const [strokeStyle, lineWidth] of [["#000000b0", 2 * width], [colour, width]]) {
    Object.assign(pen, {strokeStyle, lineWidth}).stroke(new Path2D(shape));
  }
}

const middle = (x, y) => `${x / data.block + 0.5} ${y / data.block + 0.5}`;
const square = (x, y, side) => `M${middle(x, y)}m${-side / 2} ${-side / 2}h${side}v${side}h${-side}z`;

function drawPlan(pen, avatar, path, action) {
  if (path) {
    const points = [[avatar.x, avatar.y], ...path].map(place => middle(...place));
    outline(pen, `M${points.join("L")}${square(...path.at(-1), 0.16)}`, "#fde047");
  }
  if (action in STEPS) {
    const [x, y] = STEPS[action].map(part => part / 5);
    outline(pen, `M${middle(avatar.x, avatar.y)}m${2.5 * x - y} ${2.5 * y - x}l${x + y} ${y + x}l${y - x} ${x - y}`, "#fde047");
  }
}

function drawBoards(at) {
  const now = drawFrame(byId("now"), at), next = drawFrame(byId("next"), Math.min(at + 1, last));
  const avatar = spritesAt(at).findLast(sprite => sprite.category === AVATAR);
  if (avatar && at < last) drawPlan(now, avatar, data.notes[at].path, data.frames[at + 1].action);
  for (const {kind, x, y} of predictionsAt(at)) {
    const cross = kind === DIES ? "l.75 .75m0 -.75l-.75 .75" : "";
    outline(next, square(x, y, 0.75) + cross, "#ffffff", [0.15, 0.15], 0.7);
  }
  for (const {x, y} of mistakesAt(at)) outline(next, square(x, y, 1), "#ff3b30");
  for (const pen of at >= data.ending.at ? [now, next] : []) {
    for (const spot of data.ending.spots) {
      outline(pen, `M${middle(...spot)}m-1 0a1 1 0 0 0 2 0a1 1 0 0 0 -2 0`, "#f0abfc", [], 1.6);
    }
  }
}

function counted(texts) {
  const counts = new Map();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return [...counts].map(([text, count]) => count > 1 ? `${text} (×${count})` : text).join(", ");
}

// All that overlaps a cell in a frame, and what was predicted there for transition ``at``.
function describeCell(column, row, frame, at) {
  const isHere = ({x, y}) => Math.abs(x / data.block - column) < 1 && Math.abs(y / data.block - row) < 1;
  const name = kind => data.names[kind] ?? `class ${kind}`;
  const cell = ({x, y}) => [x, y].map(pixels => +(pixels / data.block).toFixed(2)).join(", ");
  const floors = rowsWhere(tables.floors, 3, (_, x) => x === column).filter(([, , y]) => y === row);
  const present = counted([
    ...spritesAt(frame).filter(isHere).map(sprite => name(sprite.kind)),
    ...floors.map(([kind]) => `${name(kind)} (hidden from the agent)`),
  ]);
  const lines = [`Column ${column}, row ${row}: ${present || "empty"}`];
  if (data.notes[at]?.predicted) {
    const before = new Map(spritesAt(at).map(sprite => [sprite.id, sprite]));
    const changes = predictionsAt(at).flatMap(change => {
      const old = before.get(change.id);
      if (change.id === BORN) return isHere(change) ? `${name(change.kind)} appears` : [];
      if (!old || !(isHere(old) || isHere(change))) return [];
      if (change.kind === DIES) return `${name(old.kind)} vanishes`;
      return `${name(old.kind)} moves from (${cell(old)}) to (${cell(change)})`;
    });
    lines.push(`Predicted: ${counted(changes) || "no change"}`);
    if (mistakesAt(at).some(isHere)) lines.push("The prediction was wrong here.");
  }
  return lines.join("\n");
}
