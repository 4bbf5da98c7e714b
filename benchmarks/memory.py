"""Peak memory on inputs that are larger than it."""

from benchmarks.inputs import FOLDER, scores
from benchmarks.measure import once, print_header, print_row

DISTINCT, PART = 100_000_000, 10_000_000


def run(words: list[str]) -> None:
    def measured(name: str, command: str) -> str:
        found = once(command)
        print_row(name, f"{found.seconds:.1f}", round(found.megabytes))
        return found.output

    print_header("job", "seconds", "MB")
    line, rule = f"minimaxroc threshold {scores(DISTINCT)}", FOLDER / "rule.json"
    uncapped = measured("threshold, 100M distinct scores", f"{line} --save {rule}")
    if measured("the same with --memory 256M", f"{line} --memory 256M") != uncapped:
        raise SystemExit("--memory changed the result.")
    measured("apply, 100M rows", f"minimaxroc apply {rule} {scores(DISTINCT)} > /dev/null")
    for copies in 1, 10, 100:
        piped = f"for copy in $(seq {copies}); do cat {scores(PART, 'four-decimal')}; done"
        name = f"threshold, {copies * PART // 10**6:,}M four-decimal scores, piped"
        measured(name, f"{piped} | minimaxroc threshold")
