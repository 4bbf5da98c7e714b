// On a phone each row is stacked, and every cell then needs its column's name.
for (const table of document.querySelectorAll(".scroll > table")) {
  const headings = [...(table.tHead?.rows[0].cells ?? [])].map((cell) => cell.textContent);
  if (headings.length < 4) continue;
  table.classList.add("stacked");
  for (const row of table.tBodies[0].rows) [...row.cells].forEach((cell, index) => (cell.dataset.heading = headings[index]));
}

addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((folded) => (folded.open = true)));
