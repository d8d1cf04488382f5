// The controls, and the texts beside the boards.
const slider = byId("slider"), lessonTicks = [...lessons.keys()].sort((one, other) => one - other);
const ADDRESS_DELAY = 150;
let current = 0, timer = null, addressTimer, pointer = null;

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const link = (at, properties) => element("a", {href: `#tick=${at}`, ...properties});
const remark = text => element("span", {textContent: text, className: "note"});

function item(text, className = "", ...extras) {
  const entry = element("li", {className});
  entry.append(element("span", {textContent: text}), ...extras.filter(Boolean));
  return entry;
}

function verdictOf(at) {
  const note = data.notes[at], wrong = mistakesAt(at).length;
  const mistakes = `${wrong} mistake${wrong > 1 ? "s" : ""}`;
  if (note.surprised) return wrong ? `a surprise, with ${mistakes}` : "a surprise, not in the sprites";
  if (!note.predicted) return "no prediction";
  if (!wrong) return "sprites as predicted";
  return note.surprised === false ? `${mistakes}, but no surprise` : mistakes;
}

function changeItems(at, areTaught) {
  return (lessons.get(at) ?? []).filter(each => each.isTaught === areTaught).map(({text, change, made, isAssumed}) => {
    const when = made === last - 1 ? "after the episode" : `at tick ${made + 1}`;
    const later = made > at && link(made + 1, {textContent: `${change === "learned" ? "adopted" : "dropped"} ${when}`});
    return item(text, change, isAssumed && remark("assumed"), later);
  });
}

// Why a tick taught nothing, where the trace can tell.
function noLesson(at) {
  const note = data.notes[at], hasRules = lessons.size || Object.keys(data.notes[0]?.held ?? {}).length;
  if (!note || !hasRules) return null;
  if (at === last - 1 && !note.reviewed && note.surprised) return "Not known: the trace was made before it had studied this tick.";
  if (at === last - 1 && note.reviewed) return "Nothing: it found no new rule or ending for this tick.";
  if (note.surprises) return "Nothing: it found no rule for this surprise.";
  return note.surprised === false && !lessons.has(at) && at < last - 1 ? "Nothing: its rules allow what happened." : null;
}

function ruleItem({text, made, teacher, isAssumed}, at) {
  const source = isAssumed ? remark("assumed") : teacher !== undefined && link(teacher, {textContent: `tick ${teacher}`});
  return item(text, `${isAssumed ? "assumed" : ""} ${made === at - 1 ? "new" : ""}`, source);
}

function moveOf(at) {
  const {late, move_ms} = data.notes[at], action = data.frames[at + 1].action;
  if (late) return `${action}, since the answer was late` + (move_ms === undefined ? "" : ` (${move_ms.toFixed(1)} ms)`);
  return action + (move_ms === undefined ? "" : `, chosen in ${move_ms.toFixed(1)} ms`);
}

function show(wanted) {
  const at = current = slider.value = Math.max(0, Math.min(last, wanted));
  const note = data.notes[at] ?? {}, {tick, score, holds} = data.frames[at];
  drawBoards(at);
  const texts = {
    "tick": tick, "score": score, "holds": holds && `, holding ${holds}`, "goal": note.goal ?? "-",
    "move": at < last ? moveOf(at) : "-",
    "now-title": at < last ? `Tick ${tick}` : "The last frame",
    "next-title": at < last ? `${at < last - 1 ? "Next" : "The end"}: ${verdictOf(at)}` : "Nothing follows",
    "changed-title": note.reviewed ? "Also found after the episode" : "Changed before the next move",
    "rules-title": !data.notes[0]?.held ? "Rules gained in this episode" : at < last ? "Rules held" : "Rules held after the episode",
  };
  for (const [id, text] of Object.entries(texts)) byId(id).textContent = text;
  byId("next-title").title = texts["next-title"];
  const surprises = note.surprises ?? (note.surprised ? ["Its model could not produce this tick. The trace does not say why."] : []);
  const taught = changeItems(at, true), excuse = noLesson(at);
  const lists = {
    "surprise": surprises.map(text => item(text)),
    "learned": taught.length || !excuse ? taught : [item(excuse, "note")],
    "changed": changeItems(at, false),
    "doubts": at < last ? newest("doubts", at).map(text => item(text)) : [],
    "rules": rulesAt(at).map(rule => ruleItem(rule, at)),
  };
  for (const [id, items] of Object.entries(lists)) byId(id).replaceChildren(...items);
  for (const [id, target] of Object.entries(jumps)) byId(id).disabled = target() === undefined;
  showPointed();
  // Browsers refuse a flood of changes to the address, which playing or dragging would be.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", `#tick=${at}`), ADDRESS_DELAY);
}

function showAddressed() {
  show(Number(/^#tick=(\d+)$/.exec(location.hash)?.[1] ?? 0));
}

function showPointed() {
  const tip = byId("pointed");
  tip.hidden = !pointer;
  if (!pointer) return;
  const {target, clientX, clientY} = pointer, box = target.getBoundingClientRect();
  const index = (share, cells) => Math.max(0, Math.min(cells - 1, Math.floor(share * cells)));
  const [column, row] = [index((clientX - box.left) / box.width, data.columns), index((clientY - box.top) / box.height, data.rows)];
  tip.textContent = describeCell(column, row, Math.min(current + (target.id === "next"), last), current);
  tip.style.left = 0;
  tip.style.left = `${Math.max(0, Math.min(clientX + 16, document.documentElement.clientWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${clientY + 20 + tip.offsetHeight < innerHeight ? clientY + 20 : clientY - tip.offsetHeight - 12}px`;
}

function togglePlay() {
  const advance = () => current < last ? show(current + 1) : togglePlay();
  timer = timer === null ? setInterval(advance, 60) : clearInterval(timer) ?? null;
  byId("play").textContent = timer === null ? "Play" : "Pause";
}

// Each button's destination, if it has one.
const jumps = {
  "previous-surprise": () => data.surprises.findLast(at => at < current),
  "next-surprise": () => data.surprises.find(at => at > current),
  "previous-lesson": () => lessonTicks.findLast(at => at < current),
  "next-lesson": () => lessonTicks.find(at => at > current),
  "to-ending": () => data.ending.at,
};
const jump = id => show(jumps[id]() ?? current);
const step = (way, shift) => show(current + way * (shift ? 10 : 1));
const keys = {
  "arrowleft": shift => step(-1, shift), "arrowright": shift => step(1, shift),
  "home": () => show(0), "end": () => show(last), " ": togglePlay, "d": () => jump("to-ending"),
  "s": shift => jump(shift ? "previous-surprise" : "next-surprise"),
  "l": shift => jump(shift ? "previous-lesson" : "next-lesson"),
};

function addMarks(ticks, className) {
  for (const at of ticks) {
    const mark = link(at, {className, title: `A ${className} at tick ${at}`, tabIndex: -1});
    mark.style.left = `${100 * at / Math.max(last, 1)}%`;
    byId("marks").append(mark);
  }
}

async function start() {
  await loadBoards();
  addMarks(data.surprises, "surprise");
  addMarks(lessonTicks, "lesson");
  for (const id of Object.keys(jumps)) byId(id).onclick = () => jump(id);
  for (const [id, key] of [["back", "arrowleft"], ["play", " "], ["forth", "arrowright"]]) {
    byId(id).onclick = event => keys[key](event.shiftKey);
  }
  for (const canvas of [byId("now"), byId("next")]) {
    canvas.onpointermove = canvas.onpointerdown = event => { pointer = event; showPointed(); };
    canvas.onmouseleave = () => { pointer = null; showPointed(); };
  }
  Object.assign(slider, {max: last, oninput: () => show(slider.valueAsNumber)});
  document.onkeydown = event => {
    const command = keys[event.key.toLowerCase()];
    if (command && !(event.ctrlKey || event.metaKey || event.altKey)) {
      event.preventDefault();
      command(event.shiftKey);
    }
  };
  // The address lags, so a link may be to the address that there is, which would raise no event.
  document.onclick = event => {
    const address = event.target.closest("a")?.hash;
    if (address === location.hash) showAddressed();
  };
  window.onhashchange = showAddressed;
  window.onresize = () => { fitBoards(); drawBoards(current); };
  fitBoards();
  showAddressed();
  document.body.classList.add("ready");
}

start();
