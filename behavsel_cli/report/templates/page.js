"use strict";
// The page reads without this script. It writes text only through textContent.

function offerTheme() {
  const button = document.getElementById("theme");
  const root = document.documentElement;
  button.hidden = false;
  button.addEventListener("click", () => {
    const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme || preferred) === "dark" ? "light" : "dark";
  });
}

function offerFilter(label) {
  const input = label.querySelector("input");
  const entries = [...label.parentElement.querySelectorAll("details")];
  let texts;
  label.hidden = entries.length < 2;
  input.addEventListener("input", () => {
    texts ??= entries.map((entry) => entry.textContent.toLowerCase());
    const wanted = input.value.toLowerCase();
    entries.forEach((entry, at) => (entry.hidden = !texts[at].includes(wanted)));
    const found = entries.filter((entry) => !entry.hidden).length;
    label.querySelector("output").textContent = wanted && `${found} of ${entries.length}`;
  });
}

function reveal(id) {
  const entry = document.getElementById(id);
  if (!(entry instanceof HTMLDetailsElement)) return;
  entry.hidden = false;
  entry.open = true;
  entry.scrollIntoView();
}

function offerReadout(map) {
  const { edges, calls, outputs, cells } = JSON.parse(document.getElementById("map-data").textContent);
  const readout = document.getElementById("readout");
  const cursor = document.getElementById("cursor");
  const within = (value, count) => Math.min(Math.max(value, 0), count - 1);
  let row = 0;
  let column = 0;

  function move(toRow, toColumn) {
    row = within(toRow, cells.length);
    column = within(toColumn, calls.length);
    cursor.setAttribute("x", column);
    cursor.setAttribute("y", edges[row]);
    cursor.setAttribute("height", edges[row + 1] - edges[row]);
    const part = (name) => document.getElementById(`cluster-${row}`).querySelector(name).textContent;
    readout.textContent = `${part(".name")} (${part(".size")})\n${calls[column]} → ${outputs[cells[row][column]]}`;
  }

  function follow(event) {
    const box = map.getBoundingClientRect();
    const toRow = edges.findLastIndex((edge) => edge <= event.clientY - box.top);
    move(toRow, Math.floor(((event.clientX - box.left) / box.width) * calls.length));
  }

  function openCluster() {
    location.hash = `cluster-${row}`;
    reveal(`cluster-${row}`);
  }

  readout.hidden = false;
  map.addEventListener("pointermove", follow);
  map.addEventListener("click", (event) => {
    follow(event);
    if (event.pointerType !== "touch") openCluster(); // A tap is the only way to point.
  });
  map.addEventListener("keydown", (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (event.key === "Enter") openCluster();
    if (!step) return;
    event.preventDefault();
    move(row + step[0], column + step[1]);
    cursor.scrollIntoView({ block: "nearest" });
  });
}

offerTheme();
document.querySelectorAll(".search").forEach(offerFilter);
document.querySelectorAll("#map").forEach(offerReadout);
document.addEventListener("click", (event) => reveal(event.target.closest("a")?.hash.slice(1)));
reveal(location.hash.slice(1));
