// Tallies each shard, and gathers the tallies into a threshold and a report.
//
//     nextflow run main.nf --shards 'shards/*.tsv' --tally_args '-s score -l label'

include { MINIMAXROC_TALLY     } from './modules/minimaxroc/tally/main'
include { MINIMAXROC_THRESHOLD } from './modules/minimaxroc/threshold/main'
include { MINIMAXROC_REPORT    } from './modules/minimaxroc/report/main'

workflow {
    shards = channel.fromPath(params.shards, checkIfExists: true).map { shard -> [[id: 'shard'], shard] }
    MINIMAXROC_TALLY(shards)

    tallies = MINIMAXROC_TALLY.out.tally
        .map { _meta, tally -> tally }
        .collect(sort: true)
        .map { all -> [[id: 'all'], all] }
    MINIMAXROC_THRESHOLD(tallies)
    MINIMAXROC_REPORT(tallies)
}
