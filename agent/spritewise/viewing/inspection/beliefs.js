// What the agent held at each tick, from the changes that the notes record.

// The changes of belief, by the transition that taught them or else by the one after which they were made.
const lessons = new Map();
data.notes.forEach((note, made) => {
  for (const change of ["learned", "dropped"]) {
    for (const text of note[change] ?? []) {
      const teacher = teacherOf(note, text), isAssumed = change === "learned" && newest("assumed", made).includes(text);
      const at = teacher ?? made;
      if (!lessons.has(at)) lessons.set(at, []);
      lessons.get(at).push({text, change, made, isAssumed, isTaught: teacher !== undefined});
    }
  }
});

function teacherOf(note, text) {
  return Object.hasOwn(note.taught_by ?? {}, text) ? note.taught_by[text] : undefined;
}

// A list that the notes give only when it changes.
function newest(field, at) {
  for (; at >= 0; at--) if (data.notes[at]?.[field]) return data.notes[at][field];
  return [];
}

// Those before the move of transition ``at``, the newest first. Only a rule of this episode has a teacher.
function rulesAt(at) {
  const first = Object.entries(data.notes[0]?.held ?? {}), held = new Map(first.reverse().map(([text]) => [text, {text}]));
  data.notes.slice(0, at).forEach((note, made) => {
    for (const text of note.dropped ?? []) held.delete(text);
    for (const text of note.learned?.toReversed() ?? []) held.set(text, {text, made, teacher: teacherOf(note, text) ?? made});
  });
  const assumed = new Set(at ? newest("assumed", at - 1) : first.filter(([, is]) => is).map(([text]) => text));
  const rules = [...held.values()].reverse().map(rule => ({...rule, isAssumed: assumed.has(rule.text)}));
  return rules.sort((one, other) => one.isAssumed - other.isAssumed);
}
