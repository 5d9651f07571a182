// Draws the runs that figures.c wrote. Text from a log only ever becomes a text node.
"use strict";

const MB = 1024 * 1024;
// Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS = ["#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00"];
const GREY = "#8793a0";
const KINDS = { young: "Young", mixed: "Mixed", full: "Full", cycle: "In a cycle", stall: "Stall" };
const runs = JSON.parse(document.getElementById("runs").textContent);

function element(tag, className, ...children) {
    const node = document.createElement(tag);
    if (className) node.className = className;
    node.append(...children);
    return node;
}

const note = (text) => element("p", "note", text);

function format(value, unit = "") {
    if (value === null) return "not in the log";
    const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
    return value.toLocaleString("en", digits) + unit;
}

const ratio = (amount, whole) => (amount === null || !whole ? null : amount / whole);

function table(headings, rows) {
    const row = (cells, tag) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
    return element("table", "", row(headings, "th"), ...rows.map((cells) => row(cells, "td")));
}

function chart(type, datasets, xTitle, yTitle, x = {}, y = {}) {
    const canvas = element("canvas");
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", `${yTitle} by ${xTitle}`);
    new Chart(canvas, {
        type,
        data: { datasets },
        options: {
            animation: false,
            maintainAspectRatio: false,
            interaction: { mode: "nearest", intersect: false },
            plugins: { legend: { display: datasets.length > 1, labels: { boxWidth: 12 } } },
            scales: {
                x: { title: { display: true, text: xTitle }, ...x },
                y: { title: { display: true, text: yTitle }, beginAtZero: true, ...y },
            },
        },
    });
    return element("div", "chart", canvas);
}

function series(label, colour, data, style = {}) {
    const look = { borderColor: colour, backgroundColor: colour, borderWidth: 1.5, showLine: true };
    return { label, data: data.filter((point) => point.y !== null), pointRadius: data.length < 3 ? 3 : 0, ...look, ...style };
}

// `seriesOf` is asked about every run, so that their charts can share one scale.
function overTime(run, seriesOf, yTitle, missing) {
    const datasets = seriesOf(run).filter((set) => set.data.length);
    if (!datasets.length) return note(missing);
    const values = runs.flatMap(seriesOf).flatMap((set) => set.data.map((point) => point.y));
    const x = { min: run.timeline[0].at, max: run.timeline.at(-1).at };
    const y = { suggestedMax: values.reduce((a, b) => Math.max(a, b)) };
    return chart("scatter", datasets, run.seconds === null ? "event" : "seconds", yTitle, x, y);
}

function occupancy(area, run) {
    const points = run.timeline.filter((point) => point[area]);
    const at = (point, figure) => ({ x: point.at, y: ratio(point[area][figure], MB) });
    const sets = [
        series("In use", COLOURS[0], points.flatMap((point) => [at(point, "before"), at(point, "after")])),
        series("After collection", COLOURS[2], points.map((point) => at(point, "after")), { order: -1 }),
    ];
    // Metaspace's third figure is reserved address space, which would dwarf the other two.
    if (area !== "metaspace")
        sets.push(series("Capacity", GREY, points.map((point) => at(point, "capacity")), { borderDash: [4, 4] }));
    return sets;
}

function pausePoints(run) {
    return Object.entries(KINDS).map(([kind, label], index) => {
        const points = run.timeline.map((point) => ({ x: point.at, y: point.pause_ms[kind] ?? null }));
        return series(label, COLOURS[index], points, { showLine: false, pointRadius: 2 });
    });
}

// Collections can be a millisecond apart, so each rate is taken over a fiftieth of the run.
function rates(run) {
    const rate = (figure) => {
        const points = [];
        let since = run.timeline[0].at;
        let bytes = 0;
        for (const point of run.timeline.slice(1)) {
            bytes += point[figure] ?? 0;
            if (point.at - since <= run.seconds / 50) continue;
            points.push({ x: point.at, y: bytes / MB / (point.at - since) });
            [since, bytes] = [point.at, 0];
        }
        return run[figure] === null || run.seconds === null ? [] : points;
    };
    return [series("Allocation", COLOURS[0], rate("allocated_bytes")), series("Promotion", COLOURS[2], rate("promoted_bytes"))];
}

function heading(run) {
    const facts = [run.collector, `${format(run.events)} events`];
    if (run.files > 1) facts.push(`${run.files} files`);
    if (run.cut_records) facts.push(`${format(run.cut_records)} cut short and left out`);
    return [element("h2", "", run.log), note(facts.filter(Boolean).join(" · "))];
}

function totals(run) {
    const flow = (bytes) => [format(ratio(bytes, MB), " MB"), format(ratio(ratio(bytes, MB), run.seconds), " MB/s")];
    const paused = run.pauses.all.total_ms;
    return table([run.seconds === null ? "" : `In ${format(run.seconds, " s")}`, "Total", "Rate"], [
        ["Paused", format(paused, " ms"), format(ratio(paused / 10, run.seconds), "%")],
        ["Allocated", ...flow(run.allocated_bytes)],
        ["Promoted", ...flow(run.promoted_bytes)],
    ]);
}

function findings(run) {
    const describe = ({ title, evidence, advice }) =>
        element("div", "finding", element("p", "", element("strong", "", `${title}. `), evidence), element("p", "", advice));
    return run.findings.length ? run.findings.map(describe) : note("Nothing stands out.");
}

function pauseTable(run) {
    const columns = ["count", "total_ms", "p50_ms", "p90_ms", "p99_ms", "max_ms"];
    const rows = Object.entries(run.pauses)
        .filter(([, pauses]) => pauses.count)
        .map(([kind, pauses]) => [KINDS[kind] ?? "All pauses", ...columns.map((column) => format(pauses[column]))]);
    return table(["Milliseconds", "Count", "Total", "Median", "90%", "99%", "Longest"], rows);
}

function ages(run) {
    if (!run.ages) return note("Log -Xlog:gc+age=trace or -XX:+PrintTenuringDistribution to see these.");
    const data = run.ages.bytes.map((bytes, index) => ({ x: String(index + 1), y: bytes / MB }));
    return [
        note(`The last collection set the threshold to ${run.ages.threshold}, of at most ${run.ages.max_threshold}.`),
        chart("bar", [{ label: "Survivors", data, backgroundColor: COLOURS[0] }], "age", "MB"),
    ];
}

const NEEDS_DETAILS = "Log -Xlog:gc* or -XX:+PrintGCDetails to see this.";
const area = (name) => (run) => overTime(run, (each) => occupancy(name, each), "MB", NEEDS_DETAILS);

const SECTIONS = [
    ["", (run) => [...heading(run), totals(run)]],
    ["Findings", findings],
    ["Heap", area("heap")],
    ["Pauses", (run) => [pauseTable(run), overTime(run, pausePoints, "ms", "Log -Xlog:gc* to see these.")]],
    ["Young generation", area("young")],
    ["Old generation", area("old")],
    ["Metaspace", area("metaspace")],
    ["Allocation and promotion", (run) => overTime(run, rates, "MB/s", "This needs several collections with time stamps.")],
    ["Survivors by age", ages],
    ["Causes", (run) => table(["Cause", "Count"], run.causes.map(({ name, count }) => [name, format(count)]))],
];

for (const [title, draw] of SECTIONS) {
    runs.forEach((run, index) => {
        const section = element("section", "", title && element("h3", "", title), ...[draw(run)].flat());
        section.style.gridColumn = index + 1;
        document.querySelector("main").append(section);
    });
}
