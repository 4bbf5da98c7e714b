"""GenePattern's CLS file: a class for each column of a matrix, in order."""

import re

from minimaxroc.errors import DataError
from minimaxroc.feedback import listed

START = re.compile(rb"(?:\xef\xbb\xbf)?\d+[ \t]+\d+[ \t]+1\s*\n#")


def cls_labels(file: str, text: str) -> list[str]:
    _, heading, *rest = (line for line in text.splitlines() if line.strip())
    names, labels = heading.lstrip("#").split(), " ".join(rest).split()
    by_name = {name.casefold(): name for name in names}
    if set(labels) <= set(names):
        return labels
    if {label.casefold() for label in labels} <= by_name.keys():
        return [by_name[label.casefold()] for label in labels]
    met = list(dict.fromkeys(labels))
    if all(map(str.isdecimal, met)):
        # GenePattern reads a number as an index into the names, and GSEA by order of appearance.
        is_unclear = met != sorted(met, key=int)
    else:
        starts = [[n for n in names if n.casefold().startswith(m.casefold())] for m in met]
        is_unclear = any(found and name not in found for found, name in zip(starts, names))
    if len(met) > len(names) or is_unclear:
        raise DataError(
            f"{file}: the labels appear as {listed(met)} and the classes are {listed(names)}, "
            "which tools match in different ways. Write the class names in place of the labels."
        )
    by_index = all(label.isdecimal() and int(label) < len(names) for label in met)
    return [names[int(label) if by_index else met.index(label)] for label in labels]
