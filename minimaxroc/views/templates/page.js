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

// A prevalence that the reader has set holds for every curve.
let readersPrevalence = null;

function number(text) {
  return text.trim() === "" ? NaN : Number(text.replace("inf", "Infinity").replace("−", "-"));
}

// The stop that calls the cases at or beyond a typed threshold. Scores rise along the slider.
function stopAt(data, threshold) {
  // A shown threshold is its own stop, though a single-precision score may lie a hair short of it.
  const shown = data.rules.findIndex((rule) => /^[≥≤]/.test(rule) && number(rule.slice(1)) === threshold);
  if (shown >= 0) return shown;
  const scores = data.scores.map(number);
  if (data.lower) return Math.max(scores.findLastIndex((score) => score <= threshold), 0);
  const stop = scores.findIndex((score) => score >= threshold);
  return stop < 0 ? scores.length - 1 : stop;
}

function connect(curve) {
  const data = JSON.parse(curve.querySelector("script").textContent);
  const [typedThreshold, threshold, typedPrevalence, prevalence] = curve.querySelectorAll("input");
  const sliders = { threshold, prevalence }, jumps = curve.querySelectorAll(".jumps button");

  function update(typing = null, remark = "") {
    const share = readersPrevalence ?? data.prevalences[data.prevalence];
    const gaps = data.prevalences.map((offered) => Math.abs(offered - share));
    prevalence.value = gaps.indexOf(Math.min(...gaps));
    const state = [data, threshold.valueAsNumber, share];
    const found = outcome(...state), shown = texts(...state, found), placed = marks(...state, found);
    const [sign, cut] = shown.rule.split(" ");
    Object.assign(shown, { remark, sign: typing === typedThreshold && Number.isFinite(number(typedThreshold.value)) ? (data.lower ? "≤" : "≥") : sign });
    for (const cell of curve.querySelectorAll("[data-show]")) cell.textContent = shown[cell.dataset.show];
    for (const group of curve.querySelectorAll(".live")) draw(group, placed[group.dataset.chart]);
    for (const jump of jumps) {
      jump.ariaPressed = jump.name === "threshold" ? threshold.value === jump.value : share === data.prevalences[jump.value];
    }
    if (typing !== typedThreshold) typedThreshold.value = cut;
    if (typing !== typedPrevalence) typedPrevalence.value = shown.prevalence.slice(0, -1);
    threshold.ariaValueText = shown.rule;
    prevalence.ariaValueText = shown.prevalence;
  }

  function read(input) {
    let remark = "";
    if (input === prevalence) {
      readersPrevalence = data.prevalences[input.valueAsNumber];
    } else if (input === typedPrevalence) {
      const share = number(input.value.replace("%", "")) / 100;
      if (share >= 1e-12 && share < 1) readersPrevalence = share;
      else remark = "Type a prevalence between 0 and 100, such as 2.5.";
    } else if (input === typedThreshold) {
      const cut = number(input.value);
      if (Number.isNaN(cut)) {
        remark = "Type a number, such as 2.5.";
      } else {
        // "> inf" and "≥ inf" are typed alike, so the one on show stays.
        const stays = !Number.isFinite(cut) && number(data.rules[threshold.value].slice(1)) === cut;
        if (!stays) threshold.value = stopAt(data, cut);
        remark = data.everyCut ? "This gives the same calls as yours." : "This is the next threshold that the page holds.";
      }
    }
    update(input, remark);
  }

  for (const jump of jumps) {
    jump.addEventListener("click", () => {
      sliders[jump.name].value = jump.value;
      read(sliders[jump.name]);
    });
  }
  curve.addEventListener("input", ({ target }) => read(target));
  update();
  return update;
}

const curves = [...document.querySelectorAll(".curve")], updates = curves.map(connect);
const menu = document.getElementById("curve");
let openCurve = 0;
menu?.addEventListener("change", () => {
  // Groups differ in prevalence, and only at one prevalence can their predictive values be compared.
  const data = JSON.parse(curves[openCurve].querySelector("script").textContent);
  readersPrevalence ??= data.prevalences[data.prevalence];
  openCurve = menu.selectedIndex;
  curves.forEach((curve, index) => (curve.hidden = index !== openCurve));
  updates[openCurve]();
});
