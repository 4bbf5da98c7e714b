"""The page, in a real browser."""

from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from minimaxroc.views.numerals import percent

RADIUS = "wdbc.tsv -l diagnosis -s 'mean radius'"
CELLS = ("tp", "fp", "fn", "tn")


@pytest.fixture
def show(cli, folder, browser):
    def invoke(line, **how):
        outcome = cli(f"report {line} -o page.html")
        assert outcome.status == 0, outcome.err
        browser.open(folder / "page.html", **how)

    return invoke


def visible(selector):
    return f"document.querySelector('.curve:not([hidden]) {selector}')"


def shown(browser):
    return browser.value(
        "Object.fromEntries([...document.querySelectorAll('.curve:not([hidden]) [data-show]')]"
        ".map((cell) => [cell.dataset.show, cell.textContent]))"
    )


def slide(browser, name, value):
    browser.value(
        f"{{ const slider = {visible(f'input[name={name}]')}; slider.value = {value};"
        "slider.dispatchEvent(new Event('input', { bubbles: true })) }"
    )
    return shown(browser)


def typed(rule):
    return rule.replace("≥", ">=").replace("≤", "<=")


def counts(cells):
    return [float(cells[name].replace(",", "")) for name in CELLS]


@pytest.mark.parametrize(
    "options",
    ["-s plain", "-s tied", "-s evalue --direction lower", "-s gappy --missing worst"],
)
def test_the_slider_gives_the_counts_of_threshold_at(show, browser, cli, write, options):
    random = np.random.default_rng(1)
    label = random.random(4000) < 0.2
    plain = random.normal(2.0 * label)
    columns = {
        "plain": np.append(plain[:-2], [np.inf, -np.inf]),
        "tied": plain.round(),
        "evalue": np.where(plain > 3, 0, 10 ** (-20 * np.exp(plain / 2))),
        "gappy": np.where(plain < -1, np.nan, plain),
    }
    write("t.tsv", columns | {"label": label * 1})
    show(f"t.tsv {options}")
    last = int(browser.value(f"{visible('input[name=threshold]')}.max"))
    stops = [slide(browser, "threshold", n) for n in np.unique(np.linspace(0, last, 12).round())]
    rows = cli(f"threshold t.tsv {options}", *(f"--at={typed(s['rule'])}" for s in stops)).rows
    assert len(rows) == len(stops) > 5
    for cells, row in zip(stops, rows):
        assert counts(cells) == [row[name] for name in CELLS]
        for rate in "sensitivity", "specificity", "ppv", "npv":
            assert cells[rate] == percent(row[rate])
    assert browser.complaints == []


@pytest.mark.parametrize("options", ["", "--midpoint", "--at '>14.001'", "-c f1 --prevalence 0.02"])
def test_the_page_opens_at_the_chosen_cut(show, browser, cli, options):
    show(f"{RADIUS} {options}")
    row, cells = cli(f"threshold {RADIUS} {options}").row, shown(browser)
    headline = browser.value("document.querySelector('.call .rule').textContent")
    assert headline == f"mean radius {cells['rule']}"
    again = cli(f"threshold {RADIUS} --at", typed(headline.removeprefix("mean radius "))).row
    assert counts(cells) == [again[name] for name in CELLS]
    assert counts(cells) == [row[name] for name in CELLS]
    assert cells["ppv"] == percent(row["ppv"])


@pytest.mark.parametrize(
    "options",
    [
        "-s plain",
        "-s plain --midpoint",
        "-s falling --direction lower",
        "-s single",
        "-s single --at 0.7",
        "-s tied --at '>1'",
    ],
)
def test_a_shown_threshold_is_short_and_reads_back(show, browser, cli, options):
    label = np.arange(40) % 2
    plain = np.random.default_rng(2).normal(1.5 * label)
    # In single precision 0.7 is a hair under 0.7, which is the shortest number below 0.75.
    single = np.append([0.7, 0.75], plain[2:].round() + 0.125).astype(np.float32)
    columns = {"plain": plain, "falling": -plain, "single": single, "tied": plain.round()}
    pd.DataFrame(columns | {"label": label}).to_parquet("t.parquet")
    show(f"t.parquet {options}")
    first, row = shown(browser), cli(f"threshold t.parquet {options}").row
    assert counts(first) == [row[name] for name in CELLS]
    last = int(browser.value(f"{visible('input[name=threshold]')}.max"))
    stops = [slide(browser, "threshold", n) for n in range(last + 1)]
    score = options.partition(" --at")[0].removesuffix(" --midpoint")
    rows = cli(f"threshold t.parquet {score}", *(f"--at={typed(s['rule'])}" for s in stops)).rows
    assert len(rows) == len(stops)
    for cells, row in zip(stops, rows):
        assert len(cells["rule"]) <= len("≥ -0.12345")
        assert cells["caption"] == f"In this table, at {cells['rule']}"
        assert counts(cells) == [row[name] for name in CELLS]
        assert counts(slide(browser, "typed-threshold", repr(cells["rule"][2:]))) == counts(cells)


def test_an_infinite_threshold_reads_back(show, browser, write):
    write("t.tsv", {"score": [1, 2, 3, 4, 5, float("inf")], "label": [0, 0, 1, 0, 1, 1]})
    show("t.tsv")
    for stop, rule in (6, "> inf"), (5, "≥ inf"):
        assert slide(browser, "threshold", stop)["rule"] == rule
        assert slide(browser, "typed-threshold", "'inf'")["rule"] == rule


def test_prevalence_moves_the_predictive_values_and_not_the_counts(show, browser, cli):
    show(RADIUS)
    before, after = shown(browser), slide(browser, "prevalence", 9)
    assert after["prevalence"] == "0.10%"
    row = cli(f"threshold {RADIUS} --prevalence 0.001 --at", typed(after["rule"])).row
    assert (after["ppv"], after["npv"]) == (percent(row["ppv"]), percent(row["npv"]))
    assert counts(after) == counts(before)
    assert after["expected-caption"].startswith("Per 100,000 cases")
    assert after["expected-tp"] == str(round(100 * row["sensitivity"]))


def test_the_keyboard_moves_the_point(show, browser):
    show(RADIUS)
    ring = f"{visible('[data-chart=roc] circle')}.getAttribute('transform')"
    start, place = shown(browser), browser.value(ring)
    browser.value(f"{visible('input[name=threshold]')}.focus()")
    browser.press("ArrowRight")
    assert float(shown(browser)["rule"][2:]) > float(start["rule"][2:])
    assert browser.value(ring) != place
    browser.press("End")
    assert (shown(browser)["rule"], shown(browser)["ppv"]) == ("> inf", "NA")
    browser.value(f"{visible('button')}.click()")
    assert shown(browser) == start
    assert browser.complaints == []


def test_typed_values_count_and_the_prevalence_outlasts_the_curve(show, browser, cli):
    show(f"{RADIUS} -s 'mean texture'")
    slide(browser, "typed-prevalence", 2.5)
    cells = slide(browser, "typed-threshold", 15.003)
    row = cli(f"threshold {RADIUS} --at 15.003 --prevalence 0.025").row
    assert (counts(cells), cells["ppv"]) == ([row[name] for name in CELLS], percent(row["ppv"]))
    assert counts(slide(browser, "typed-threshold", "'high'")) == counts(cells)
    browser.value("document.getElementById('curve').focus()")
    browser.press("ArrowDown")
    row = cli("threshold wdbc.tsv -l diagnosis -s 'mean texture'").row
    assert counts(shown(browser)) == [row[name] for name in CELLS]
    assert shown(browser)["prevalence"] == "2.5%"


def test_figures_save_and_the_methods_copy(show, browser):
    show(RADIUS)
    browser.value(
        "window.taken = [];"
        "HTMLAnchorElement.prototype.click = function () { taken.push(this.href) };"
        "navigator.clipboard.writeText = async (text) => taken.push(text);"
        "document.querySelectorAll('#copy, figure:first-child button').forEach((b) => b.click())"
    )
    wait = "new Promise((done) => setInterval(() => taken.length == 3 && done(taken), 10))"
    reply = browser.send("Runtime.evaluate", expression=wait, awaitPromise=True, returnByValue=True)
    svg, methods, png = reply["result"]["value"]
    picture = ElementTree.fromstring(unquote(svg.partition(",")[2]))
    assert {line.get("fill") for line in picture.iterfind(".//{*}polyline")} == {"none"}
    assert "minimax: ≥ 13.96" in picture.itertext()
    assert png.startswith("data:image/png;base64,iVBOR")
    assert methods.startswith("ROC analysis") and "minimaxroc report wdbc.tsv" in methods
    assert browser.complaints == []


def test_the_page_of_bands_has_methods_that_copy(show, browser, cli, write):
    label = np.arange(900) % 3 == 0
    write("v.tsv", {"<i>p": np.random.default_rng(0).normal(-3.0 * label), "label": label * 1})
    cli("evidence v.tsv -s '<i>p' --direction lower --bootstrap 50 --prior 0.1 --save b.json")
    show("v.tsv --using b.json")
    assert browser.value("document.getElementById('copy').checkVisibility()")
    copied = browser.value(
        "navigator.clipboard.writeText = async (text) => (window.taken = text);"
        "document.getElementById('copy').click(); taken"
    )
    assert copied.startswith("Bands of <i>p that count as")
    for part in "of 10%", "Lower values", "300 pathogenic and 600 benign", "Pejaver V":
        assert part in copied
    assert "minimaxroc report v.tsv --using b.json" in copied
    assert browser.complaints == []


def test_names_stay_text_and_nothing_is_fetched(show, browser, folder, hostile):
    options, scores = hostile
    show(options)
    text = browser.value("document.body.innerText")
    assert all(name in text for name in [*scores, "called <b>ill", "called $well$"])
    assert browser.value("document.querySelectorAll('img, h1 b, th b').length") == 0
    assert shown(browser)["sensitivity"].endswith("%")
    assert browser.complaints == []
    assert browser.requests == [(folder / "page.html").resolve().as_uri()]


def test_it_reads_without_javascript(show, browser, cli):
    show(RADIUS, scripts=False)
    text, row = browser.value("document.body.innerText"), cli(f"threshold {RADIUS}").row
    assert counts(shown(browser)) == [row[name] for name in CELLS]
    assert "Call a case malignant when mean radius ≥ 13.96" in text
    assert percent(row["ppv"]) in text
    drawn = "[...document.querySelectorAll('{}')].filter((e) => e.checkVisibility()).length"
    assert browser.value(drawn.format(".chart")) == 5
    assert browser.value(drawn.format("input, button")) == 0


@pytest.mark.parametrize("width", [360, 1100])
def test_no_column_is_cut_off(show, browser, write, width):
    label = np.arange(40) % 2
    scores = np.random.default_rng(0).normal(label, size=(2, 40))
    write("t.tsv", {"long" * 30: scores[0], "short": scores[1], "label": label})
    show("t.tsv --all -c minimax -c youden -c f1", width=width)
    assert browser.value("document.documentElement.scrollWidth") == width
    assert browser.value(
        "[...document.querySelectorAll('.scroll')].every((e) => e.scrollWidth <= e.clientWidth)"
    )
    assert browser.value(
        "[...document.querySelectorAll('#ranking td')].every((e) => e.checkVisibility())"
    )


def test_a_model_adds_its_path(show, browser, cli):
    steps = cli("gas-select wdbc.tsv -l diagnosis -s 'mean *' -k 2 --save model.json").rows
    show("wdbc.tsv --using model.json")
    text = browser.value("document.getElementById('model').innerText")
    for step in steps:
        assert step["feature"] in text
        assert f"{step['cv_auc']:.3f}" in text
        assert percent(step["frequency"]) in text
    row = cli("threshold wdbc.tsv --using model.json").row
    assert counts(shown(browser)) == [row[name] for name in CELLS]
    assert browser.complaints == []


def test_in_print_each_further_curve_starts_a_page(show, browser):
    show("scores.tsv --by site")
    browser.send("Emulation.setEmulatedMedia", media="print")
    breaks = browser.value(
        "[...document.querySelectorAll('.curve')].map((e) => getComputedStyle(e).breakBefore)"
    )
    browser.send("Emulation.setEmulatedMedia", media="")
    assert breaks == ["auto", "page"]


def test_the_script_writes_shares_as_python_does(show, browser):
    show(RADIUS)
    shares = [0, 1, 1 / 16, 0.01, 0.001, 0.999, 0.99951, 1 - 1e-7, 1e-20, 0.00999, 2 / 3]
    assert browser.value(f"{shares}.map(percent)") == list(map(percent, shares))


@pytest.mark.parametrize("width", [1280, 400])
def test_the_charts_of_groups_are_equal_and_hold_their_names(show, write, browser, width):
    names = ["Massachusetts General Hospital", "MEMORIAL WOMEN'S HOSPITAL", "south"]
    label = np.arange(120) % 2
    score = np.random.default_rng(0).normal(2 * label)
    write("t.tsv", {"site": np.repeat(names, 40), "score": score, "label": label})
    show("t.tsv --across site", width=width)
    first, second = browser.value(
        "[...document.querySelectorAll('#sharing .chart')].map(chart => [chart, "
        "...chart.querySelectorAll('.left')].map(part => part.getBoundingClientRect().toJSON()))"
    )
    assert first[0]["width"] == pytest.approx(second[0]["width"], abs=1)
    for chart, *labels in first, second:
        assert len(labels) == 3 and all(own["left"] >= chart["left"] for own in labels)
