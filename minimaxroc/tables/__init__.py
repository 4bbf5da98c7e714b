"""Reading and writing tables. Other packages use only these names, and know no file format."""

from minimaxroc.tables.core.classes import missing_among, spelling
from minimaxroc.tables.core.columns import Columns
from minimaxroc.tables.core.conditions import ORDERINGS
from minimaxroc.tables.core.memory import check_fits
from minimaxroc.tables.core.packed import column_names, unpacked
from minimaxroc.tables.core.spill import SpillFile
from minimaxroc.tables.formats.opening import STANDARD_INPUT
from minimaxroc.tables.formats.sparse import SparseScores
from minimaxroc.tables.load.column_plan import GROUP, SAMPLE, SUBJECT
from minimaxroc.tables.load.each_class import against_the_rest
from minimaxroc.tables.load.keeping import RowKeeper
from minimaxroc.tables.load.reader import NoRows, stream_rows
from minimaxroc.tables.load.row_stream import Rows, RowStream
from minimaxroc.tables.load.rows import best_rows, by_group, collect, load_rows
from minimaxroc.tables.load.saved_where import UNCHOSEN
from minimaxroc.tables.load.summary import ReadSummary, limit_for
from minimaxroc.tables.spec import (
    ColumnRequest,
    FormatSpec,
    OutputSpec,
    ReadSpec,
    RowSpec,
    ScoreSpec,
    TruthSpec,
)
from minimaxroc.tables.tallies import load_tally, tally_parts
from minimaxroc.tables.write.destinations import STANDARD_OUTPUT, Destination, Destinations
from minimaxroc.tables.write.retyping import with_numbers
from minimaxroc.tables.write.table_writer import (
    TYPED_FORMATS,
    encoding_of,
    with_fields,
    with_plain_text,
    write_table,
)
from minimaxroc.tables.write.vcf_writer import InfoField, names_vcf, write_vcf
