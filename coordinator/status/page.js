"use strict";
// Draws the messages of monitor.proto. Their JSON leaves out zeros and has 64-bit numbers as
// strings. Paths, keys and errors enter the page only as text nodes.

const REFRESH_MS = 500;
const MAX_BARS = 256;
const MAX_JOBS = 100;
const MAX_FAULTS = 8;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat().filter((child) => child !== null));
  return node;
}

function styled(node, style, title = "") {
  Object.assign(node.style, style);
  node.title = title;
  return node;
}

const number = (value) => Number(value ?? 0);
const count = (value) => number(value).toLocaleString("en");
const percent = (share) => `${100 * share}%`;
const word = (enumerator, zero) => enumerator?.split("_")[1].toLowerCase() ?? zero;
const prose = (text) => element("span", "prose", text ?? "");
const note = (text) => element("p", "note", text);
const heading = (text) => element("h3", "", text);

function bytes(value) {
  const power = Math.floor(Math.log2(Math.max(number(value), 1)) / 10);
  const unit = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power];
  return `${(number(value) / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${unit}`;
}

function duration(value) {
  const seconds = number(value);
  if (seconds < 60) return `${seconds.toFixed(2)} s`;
  return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

function table(names, rows) {
  const row = (tag, cells) => element("tr", "", cells.map((cell) => element(tag, "", cell)));
  return element("table", "", row("th", names), rows.map((cells) => row("td", cells)));
}

function meter(share, label) {
  return [element("span", "meter", styled(element("span"), { width: percent(share) })), label];
}

function stateOf(job) {
  const state = word(job.state, "running");
  return element("span", state, state);
}

const progressOf = (job) => meter(number(job.progress), `${Math.floor(100 * number(job.progress))}%`);

function drawJobs(jobs) {
  const rows = jobs.slice(-MAX_JOBS).reverse().map((job) => {
    const link = element("a", "", job.id);
    link.href = `#${job.id}`;
    return [link, stateOf(job), progressOf(job), duration(job.seconds), prose(job.title)];
  });
  const names = ["Id", "State", "Progress", "Time", "Inputs and output"];
  return [element("h2", "", "Jobs"), rows.length ? table(names, rows) : note("None yet.")];
}

function drawWorkers(workers) {
  const rows = workers.map(({ status, load = {} }) => [
    status.address,
    status.draining ? element("span", "draining", "draining") : "ready",
    `${count(status.runningTasks)} of ${count(status.threads)}`,
    meter(
      number(load.residentBytes) / number(status.memoryLimitBytes),
      `${bytes(load.residentBytes)} of ${bytes(status.memoryLimitBytes)}`,
    ),
    `${bytes(load.scratchUsedBytes)} used, ${bytes(load.scratchFreeBytes)} free`,
  ]);
  const names = ["Address", "State", "Tasks", "Memory", "Scratch disk"];
  const none = note("None. Start one with tenon worker.");
  return [element("h2", "", "Workers"), rows.length ? table(names, rows) : none];
}

function drawStages(stages) {
  const rows = stages.map(({ name, tasks, done, running }) => [
    name,
    tasks ? meter(number(done) / number(tasks), `${count(done)} of ${count(tasks)}`) : "waiting",
    count(running),
  ]);
  return element("div", "", heading("Stages"), table(["Stage", "Tasks done", "Running"], rows));
}

function drawPartitions(sizes) {
  if (sizes.length === 0) return null;
  const step = Math.ceil(sizes.length / MAX_BARS);
  const sorted = sizes.toSorted((a, b) => a - b);
  const bars = [];
  for (let first = 0; first < sizes.length; first += step) {
    const largest = Math.max(...sizes.slice(first, first + step));
    const title = `partition ${first}: ${bytes(largest)}`;
    bars.push(styled(element("span"), { height: percent(largest / sorted.at(-1)) }, title));
  }
  const median = sorted[Math.floor(sorted.length / 2)];
  return element(
    "div",
    "",
    heading("Partitions"),
    element("div", bars.length > 100 ? "histogram" : "histogram sparse", bars),
    note(`${count(sizes.length)} in all; median ${bytes(median)}, largest ${bytes(sorted.at(-1))}`),
  );
}

// A worker has as many lanes as it has had attempts at once.
function lanesOf(attempts) {
  const lanes = [];
  for (const attempt of attempts) {
    const lane = lanes.find((each) => number(each.at(-1).endSeconds) <= number(attempt.startSeconds));
    if (lane) lane.push(attempt);
    else lanes.push([attempt]);
  }
  return lanes;
}

function drawTimeline(attempts) {
  if (attempts.length === 0) return [];
  const start = number(attempts[0].startSeconds);
  const end = Math.max(...attempts.map((attempt) => number(attempt.endSeconds)));
  const stages = [...new Set(attempts.map((attempt) => attempt.stage))];
  const colourOf = (stage) => `stage-${stages.indexOf(stage) % 6}`;
  const drawBar = (attempt) => {
    const [reason, outcome] = [word(attempt.reason, "first"), word(attempt.outcome, "running")];
    const seconds = number(attempt.endSeconds) - number(attempt.startSeconds);
    const left = percent((number(attempt.startSeconds) - start) / (end - start));
    return styled(
      element("span", `bar ${colourOf(attempt.stage)} is-${reason} is-${outcome}`),
      { left, width: percent(seconds / (end - start)) },
      `${attempt.stage} ${attempt.task}, ${reason} attempt: ${outcome}, ${duration(seconds)}`,
    );
  };
  const rows = [...Map.groupBy(attempts, (attempt) => attempt.worker)].flatMap(([worker, own]) => [
    element("span", "", worker),
    element("div", "", lanesOf(own).map((lane) => element("div", "lane", lane.map(drawBar)))),
  ]);
  const axis = [start, (start + end) / 2, end].map((time) => element("span", "", duration(time)));
  const legend = [
    ...stages.map((stage) => [colourOf(stage), stage]),
    ["is-failed", "failed or lost"],
    ["is-cancelled", "cancelled"],
    ["stage-5 is-retry", "retry"],
    ["stage-5 is-backup", "backup of a straggler"],
  ].map(([look, name]) => element("span", "", element("span", `bar ${look}`), name));
  return [
    heading("Tasks by worker"),
    element("div", "timeline", rows, element("span"), element("div", "axis", axis)),
    element("div", "legend", legend.flatMap((entry) => [entry, " "])),
  ];
}

function drawFaults(attempts) {
  const rows = attempts
    .filter((attempt) => attempt.error)
    .slice(-MAX_FAULTS)
    .map((attempt) => [`${attempt.stage} ${attempt.task}`, attempt.worker, prose(attempt.error)]);
  return rows.length ? [heading("Failed attempts"), table(["Task", "Worker", "Cause"], rows)] : [];
}

function drawReport(report) {
  if (!report) return [];
  const counts = ["rows", "matched", "unmatched", "nullKeys", "filtered", "badRows", "blankRows"];
  const names = ["Input", "Rows", "Matched", "Unmatched", "Null keys", "Filtered", "Bad", "Blank"];
  const sides = [report.left, report.right];
  const remarks = sides.flatMap(({ name, notes = [], hotKeys = [] }) =>
    [...notes, ...hotKeys.map(({ key, rows }) => `hot key ${key}, on about ${count(rows)} rows`)].map(
      (remark) => note(`${name}: ${remark}`),
    ),
  );
  const moved = number(report.shuffleBytes) + number(report.broadcastBytes);
  return [
    heading("Rows"),
    table(names, sides.map((side) => [prose(side.name), ...counts.map((name) => count(side[name]))])),
    ...remarks,
    note(
      `Wrote ${count(report.outputRows)} rows (${bytes(report.outputBytes)}) after a ` +
        `${report.strategy} of ${bytes(moved)}; spilled ${bytes(report.spillBytes)}.`,
    ),
  ];
}

function drawJob({ status, attempts = [], partitionBytes = [] }) {
  return [
    element("h2", "", status.title),
    element("p", "note", stateOf(status), ` · ${duration(status.seconds)} · ${status.id}`),
    ...(status.error ? [element("pre", "", status.error)] : []),
    element("div", "pair", drawStages(status.stages ?? []), drawPartitions(partitionBytes.map(Number))),
    ...drawTimeline(attempts),
    ...drawFaults(attempts),
    ...drawReport(status.report),
  ];
}

async function get(path) {
  // Unlike the document's own address, this one never holds a password, which fetch would refuse.
  const response = await fetch(new URL(path, location.origin + location.pathname));
  if (!response.ok) throw new Error(`${response.status} ${response.statusText}`);
  return response.json();
}

const shown = {};

// Redrawing what has not changed would drop the reader's selection.
function show(id, data, draw) {
  const json = JSON.stringify(data);
  if (shown[id] !== json) document.getElementById(id).replaceChildren(...(data ? draw(data) : []));
  shown[id] = json;
}

async function refresh() {
  const headline = document.getElementById("headline");
  try {
    const { jobs = [], workers = [] } = await get("api/overview");
    const running = jobs.filter((job) => !job.state);
    const chosen = jobs.find((job) => `#${job.id}` === location.hash) ?? running.at(-1) ?? jobs.at(-1);
    show("job", chosen ? await get(`api/job?id=${encodeURIComponent(chosen.id)}`) : null, drawJob);
    show("jobs", jobs, drawJobs);
    show("workers", workers, drawWorkers);
    headline.textContent = `Workers: ${workers.length} · Running jobs: ${running.length}`;
  } catch (error) {
    headline.textContent = `The coordinator does not answer (${error.message}). Trying again.`;
  }
}

async function keepRefreshing() {
  if (!document.hidden) await refresh();
  setTimeout(keepRefreshing, REFRESH_MS);
}

addEventListener("hashchange", () => scrollTo(0, 0));
keepRefreshing();
