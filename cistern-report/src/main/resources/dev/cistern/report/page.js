"use strict";
const report = JSON.parse(document.getElementById("report").textContent);
const measured = report.measurements;
const byId = id => document.getElementById(id);
const colour = name => getComputedStyle(document.documentElement).getPropertyValue("--" + name).trim();
const whole = value => Math.round(value).toLocaleString("en-US");
const number = value => value >= 10 ? whole(value) : value.toFixed(1);
const time = millis =>
  millis >= 1000 ? number(millis / 1000) + " s" : millis >= 1 ? number(millis) + " ms" : whole(millis * 1000) + " µs";

// The only way in which recorded text enters the page.
function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

function key(parent, label, shade) {
  const item = add(parent, "span", "", "key");
  add(item, "i").style.background = `var(--${shade})`;
  add(item, "span", label);
}

function showVerdict() {
  document.title = byId("title").textContent = "Pool " + measured.pool;
  byId("period").textContent = `${time(measured.seconds * 1000)} from ${measured.startedAt} · `
    + `maxSize ${measured.maxSize} · leaseMode ${measured.leaseMode.toLowerCase()}`;
  for (const finding of report.findings) {
    const card = add(byId("findings"), "section", "", "finding " + finding.verdict);
    add(card, "h2", finding.headline);
    add(card, "p", finding.evidence);
    add(card, "p", finding.advice, "advice");
  }
  add(byId("sizing"), "div", report.sizing.maxSize, "figure");
  add(byId("sizing"), "p", report.sizing.advice);
  add(byId("sizing"), "p", report.sizing.assumption, "note");
}

function showSplit(id, count, spread, parts) {
  const card = byId(id);
  add(card, "p", `${whole(count)} ${id}: mean ${time(spread.mean)} · p50 ${time(spread.p50)} · `
    + `p99 ${time(spread.p99)} · max ${time(spread.max)}`, "note");
  const total = parts.reduce((sum, [, millis]) => sum + millis, 0);
  const bar = add(card, "div", "", "bar");
  for (const [label, millis, shade] of parts) {
    const percent = total > 0 ? 100 * millis / total : 0;
    Object.assign(add(bar, "div").style, {width: percent + "%", background: `var(--${shade})`});
    key(card, `${label} ${whole(percent)}%`, shade);
  }
}

function showTable(id, headings, rows) {
  if (rows.length === 0) {
    add(byId(id), "p", "None.", "note");
    return;
  }
  const table = add(byId(id), "table");
  [headings, ...rows].forEach((cells, index) => {
    const row = add(table, "tr");
    cells.forEach(cell => add(row, index === 0 ? "th" : "td", cell));
  });
}

function showCosts(id, subject, unit, costs) {
  showTable(id, [subject, "Total", unit, "Mean", "Max"], costs.map(cost =>
    [cost.name, time(cost.totalMillis), whole(cost.count), time(cost.totalMillis / cost.count), time(cost.maxMillis)]));
}

function markIncidents(chart) {
  const {ctx, bbox} = chart;
  const x = second => chart.valToPos(second, "x", true);
  const size = 5 * devicePixelRatio;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, 0, bbox.width, bbox.top + bbox.height);
  ctx.clip();
  measured.timeline.forEach((point, index) => {
    const left = Math.round(x(point.second));
    if (point.outage) {
      const right = Math.round(x(measured.timeline[index + 1]?.second ?? measured.seconds));
      ctx.fillStyle = colour("purple") + "44";
      ctx.fillRect(left, bbox.top, Math.max(1, right - left), bbox.height);
    }
    if (point.failures > 0) {
      ctx.fillStyle = colour("red");
      ctx.fill(new Path2D(`M${left - size} ${bbox.top - 2 * size} h${2 * size} l${-size} ${2 * size} z`));
    }
  });
  ctx.restore();
}

function showTimeline() {
  const box = byId("timeline");
  const column = name => measured.timeline.map(point => point[name]);
  const [unit, unitSeconds] = measured.seconds > 7200 ? ["h", 3600] : measured.seconds > 300 ? ["min", 60] : ["s", 1];
  const elapsed = second => second == null ? "–" : `${+(second / unitSeconds).toFixed(2)} ${unit}`;
  const line = (label, shade, scale) =>
    ({label, scale, width: 2, points: {show: false}, stroke: () => colour(shade), value: (_, value) => value ?? "–"});
  const axis = (shade, more) =>
    ({stroke: () => colour(shade), grid: {stroke: () => colour("line"), width: 1}, ticks: {show: false}, ...more});
  const steps = [1, 2, 5].flatMap(digit => [1, 10, 100, 1e3, 1e4, 1e5].map(power => digit * power)).sort((a, b) => a - b);
  const fromZero = least => ({range: (_, min, max) => [0, Math.max(least, max) * 1.1]});
  const size = () => ({width: box.clientWidth, height: 210});
  const chart = new uPlot({
    ...size(),
    scales: {x: {time: false}, y: fromZero(measured.maxSize), waiting: fromZero(1)},
    series: [
      {label: "Time", value: (_, second) => elapsed(second)},
      {...line("In use", "blue", "y"), fill: () => colour("blue") + "33"},
      line("Idle", "green", "y"),
      line("Waiting (right axis)", "orange", "waiting")],
    axes: [
      axis("faint", {size: 28, space: 80, values: (_, ticks) => ticks.map(elapsed),
        incrs: [0.1, 0.2, 0.5, ...steps].map(step => step * unitSeconds)}),
      axis("faint", {size: 40, incrs: steps}),
      axis("orange", {scale: "waiting", side: 1, incrs: steps, grid: {show: false}})],
    hooks: {draw: [markIncidents]},
  }, ["second", "inUse", "idle", "waiting"].map(column), box);
  addEventListener("resize", () => chart.setSize(size()));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => chart.redraw());

  const failures = Object.entries(measured.borrows.failures).map(([reason, count]) => `${whole(count)} ${reason}`);
  key(byId("marks"), "Timeouts and other failed borrows: " + (failures.join(", ") || "none"), "red");
  key(byId("marks"), "Outages: " + whole(measured.connects.failed) + " failed connects", "purple");
}

const {borrows, loans} = measured;
showVerdict();
showSplit("borrows", borrows.count, borrows.waited, [
  ["Queueing", borrows.queueMillis, "orange"],
  ["Connecting", borrows.connectMillis, "purple"],
  ["Validating", borrows.validateMillis, "green"]]);
showSplit("loans", loans.count, loans.held, [
  ["SQL", loans.sqlMillis, "blue"],
  ["Idle in a transaction", loans.idleInTransactionMillis, "red"],
  ["Otherwise idle", loans.idleMillis - loans.idleInTransactionMillis, "faint"]]);
showCosts("sites", "Where the connection was returned", "Loans", measured.sites);
showCosts("sql", "Statement", "Runs", measured.sql);
showTable("holders", ["Thread", "Connection", "Held"], measured.holders.map(holder =>
  [`${holder.thread}, ${holder.where}`, "#" + holder.connection, time(holder.heldMillis)]));
showTable("waiters", ["Thread", "Waited"], measured.waiters.map(waiter => [waiter.thread, time(waiter.waitedMillis)]));
showTimeline();
