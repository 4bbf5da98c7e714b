// The counts of every threshold on offer are in the page, so nothing here is interpolated.

function percent(share) {
  if (Number.isNaN(share)) return "NA";
  const margin = Math.min(share / 10, 1 - share);
  const places = margin > 0 ? Math.min(Math.max(Math.ceil(-Math.log10(margin) - 2.000001), 1), 12) : 1;
  return (Math.round(share * 10 ** (places + 2)) / 10 ** places).toFixed(places) + "%";
}

function amount(value) {
  const digits = value >= 1e5 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 6 };
  return value.toLocaleString("en-US", digits);
}

function outcome(data, stop, prevalence) {
  const tp = data.tp[stop], fp = data.fp[stop];
  const fn = data.positives - tp, tn = data.negatives - fp;
  const sensitivity = tp / data.positives, specificity = tn / data.negatives;
  const shares = {
    tp: prevalence * sensitivity,
    fn: prevalence * (fn / data.positives),
    fp: (1 - prevalence) * (fp / data.negatives),
    tn: (1 - prevalence) * specificity,
  };
  const rates = {
    sensitivity,
    specificity,
    accuracy: shares.tp + shares.tn,
    ppv: shares.tp / (shares.tp + shares.fp),
    npv: shares.tn / (shares.tn + shares.fn),
  };
  return { counts: { tp, fn, fp, tn }, shares, rates };
}

function texts(data, stop, prevalence, { counts, shares, rates }) {
  // Enough imagined cases that about a hundred are positive.
  const cases = 10 ** Math.max(4, Math.ceil(2 - Math.log10(prevalence || 1)));
  const shown = {
    rule: data.rules[stop],
    prevalence: percent(prevalence),
    caption: `In this table, at ${data.rules[stop]}`,
    "expected-caption": `Per ${amount(cases)} cases, at ${percent(prevalence)} prevalence`,
  };
  for (const cell in counts) {
    shown[cell] = amount(counts[cell]);
    shown[`expected-${cell}`] = amount(Math.round(shares[cell] * cases));
  }
  for (const rate in rates) shown[rate] = percent(rates[rate]);
  return shown;
}

function marks(data, stop, prevalence, { counts, rates }) {
  const height = (accuracy) => (accuracy - data.lowestAccuracy) / (1 - data.lowestAccuracy);
  const [left, right] = [rates.specificity, rates.sensitivity].map(height);
  const upright = (x) => ({ line: [[x, 0], [x, 1]] });
  // The line is cut where it leaves the chart.
  const floor = left / (left - right);
  const ends = [left < 0 ? [floor, 0] : [0, left], right < 0 ? [floor, 0] : [1, right]];
  return {
    roc: { ring: [1 - rates.specificity, rates.sensitivity] },
    precision: { ring: [rates.sensitivity, counts.tp / (counts.tp + counts.fp)] },
    scores: upright(data.scorePlaces[stop]),
    rates: upright(data.ratePlaces[stop]),
    accuracy: { ring: [prevalence, height(rates.accuracy)], line: left < 0 && right < 0 ? [] : ends },
  };
}

function draw(group, { ring = [NaN, NaN], line = [] }) {
  const place = ([x, y]) => `${x * SIDE} ${(1 - y) * SIDE}`;
  const [path, circle] = group.children, visible = ring[1] >= 0;
  path.setAttribute("d", line.map((point, index) => "ML"[index] + place(point)).join(""));
  circle.setAttribute("visibility", visible ? "visible" : "hidden");
  if (visible) circle.setAttribute("transform", `translate(${place(ring)})`);
}

function connect(curve) {
  const data = JSON.parse(curve.querySelector("script").textContent);
  const [threshold, prevalence] = curve.querySelectorAll("input");
  const sliders = { threshold, prevalence }, jumps = curve.querySelectorAll("button");

  function update() {
    const state = [data, threshold.valueAsNumber, data.prevalences[prevalence.valueAsNumber]];
    const found = outcome(...state), shown = texts(...state, found), placed = marks(...state, found);
    for (const cell of curve.querySelectorAll("[data-show]")) cell.textContent = shown[cell.dataset.show];
    for (const group of curve.querySelectorAll(".live")) draw(group, placed[group.dataset.chart]);
    for (const jump of jumps) jump.ariaPressed = sliders[jump.name].value === jump.value;
    threshold.ariaValueText = shown.rule;
    prevalence.ariaValueText = shown.prevalence;
  }

  for (const jump of jumps) {
    jump.addEventListener("click", () => {
      sliders[jump.name].value = jump.value;
      update();
    });
  }
  curve.addEventListener("input", update);
  update();
}

const curves = document.querySelectorAll(".curve");
curves.forEach(connect);
document.getElementById("curve")?.addEventListener("change", ({ target }) => {
  curves.forEach((curve, index) => (curve.hidden = index !== target.selectedIndex));
});
document.documentElement.classList.add("js");
