// Taking things away: each figure as a file that needs no style sheet, and the methods as text.

const PAINT = ["fill", "stroke", "stroke-width", "stroke-linejoin", "font-size", "text-anchor"];
const FONT = "Helvetica, Arial, sans-serif", LINE = 17, PNG_SCALE = 6;

function element(name, attributes, parent) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const key in attributes) made.setAttribute(key, attributes[key]);
  parent?.append(made);
  return made;
}

function copyShapes(source, parent, x, y) {
  const group = element("g", { transform: `translate(${x} ${y})` }, parent);
  group.append(...source.cloneNode(true).children);
  const copies = group.querySelectorAll("*");
  source.querySelectorAll("*").forEach((shape, index) => {
    const style = getComputedStyle(shape);
    for (const name of PAINT) copies[index].setAttribute(name, style.getPropertyValue(name));
  });
  // The sliders' marks are the reader's, and no part of the result.
  group.querySelector(".live")?.remove();
}

function standalone(figure) {
  const chart = figure.querySelector(".chart"), box = chart.viewBox.baseVal;
  const svg = element("svg", { "font-family": FONT }), ruler = document.createElement("canvas").getContext("2d");
  element("rect", { width: "100%", height: "100%", fill: "#fff" }, svg);
  let width = box.width, y = 18;
  function write(text, x, weight = "normal") {
    element("text", { x, y, "font-size": 12, "font-weight": weight, fill: "#1c2530" }, svg).textContent = text;
    ruler.font = `${weight} 12px ${FONT}`;
    width = Math.max(width, Math.ceil(x + ruler.measureText(text).width + 8));
    y += LINE;
  }
  write(figure.querySelector("h3").textContent, 8, "bold");
  copyShapes(chart, svg, 4 - box.x, 24 - box.y);
  y += box.height;
  if (figure.dataset.key) write(figure.dataset.key, 8);
  for (const item of figure.querySelectorAll(".legend li:not(.scripted)")) {
    copyShapes(item.querySelector("svg"), svg, 8, y - 10);
    write(item.textContent.trim(), 36);
  }
  for (const [name, value] of Object.entries({ width, height: y, viewBox: `0 0 ${width} ${y}` })) svg.setAttribute(name, value);
  return "data:image/svg+xml;charset=utf-8," + encodeURIComponent(new XMLSerializer().serializeToString(svg));
}

async function rasterised(address) {
  const image = new Image(), canvas = document.createElement("canvas");
  image.src = address;
  await image.decode();
  [canvas.width, canvas.height] = [image.width * PNG_SCALE, image.height * PNG_SCALE];
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/png");
}

for (const figure of document.querySelectorAll("figure")) {
  const tools = figure.appendChild(document.createElement("p")), title = figure.querySelector("h3").textContent;
  tools.className = "tools";
  for (const kind of ["SVG", "PNG"]) {
    const button = document.createElement("button");
    Object.assign(button, { type: "button", textContent: `Save ${kind}`, ariaLabel: `Save ${kind}: ${title}` });
    button.addEventListener("click", async () => {
      const link = document.createElement("a"), address = standalone(figure);
      link.href = kind === "SVG" ? address : await rasterised(address);
      link.download = `${title.replace(/[^\p{L}\p{N}]+/gu, "-")}.${kind}`.toLowerCase();
      link.click();
    });
    tools.append(button, " ");
  }
}

document.getElementById("copy").addEventListener("click", async () => {
  const parts = [...document.querySelectorAll("#methods, #command, .references li")];
  const status = document.getElementById("copied");
  try {
    await navigator.clipboard.writeText(parts.map((part) => part.textContent).join("\n\n"));
    status.textContent = "Copied.";
  } catch {
    getSelection().setBaseAndExtent(parts[0], 0, parts.at(-1), 1);
    status.textContent = "The browser would not copy. The text is selected: press Ctrl+C.";
  }
});

// This is every page's last script, so the controls show only once they all work.
document.documentElement.classList.add("js");
