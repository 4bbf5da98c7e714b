// Tallies each shard, and gathers the tallies into a threshold and a report.
//
//     nextflow run main.nf --shards 'shards/*.tsv' --tally_args '-s score -l label'
//
// With the truth in a sample sheet:
//
//     nextflow run main.nf --shards 'shards/*.tsv' --labels samples.csv --tally_args '-s score -l status'

include { MINIMAXROC_TALLY     } from './modules/minimaxroc/tally/main'
include { MINIMAXROC_THRESHOLD } from './modules/minimaxroc/threshold/main'
include { MINIMAXROC_REPORT    } from './modules/minimaxroc/report/main'

def filesOrNone(pattern) {
    return pattern ? files(pattern, checkIfExists: true) : []
}

workflow {
    shards = channel.fromPath(params.shards, checkIfExists: true).map { shard -> [[id: 'shard'], shard] }

    // Every shard gets the whole sheet and the whole lists. The last two are --negatives and --using.
    MINIMAXROC_TALLY(
        shards,
        filesOrNone(params.labels),
        filesOrNone(params.positive_ids),
        filesOrNone(params.negative_ids),
        [],
        []
    )

    // The tallies already hold the truth.
    tallies = MINIMAXROC_TALLY.out.tally
        .map { _meta, tally -> tally }
        .collect(sort: true)
        .map { all -> [[id: 'all'], all] }
    MINIMAXROC_THRESHOLD(tallies, [], [], [], [], [])
    MINIMAXROC_REPORT(tallies, [], [], [], [], [])

    channel.topic('versions')
        .map { step, tool, version -> "\"${step}\":\n    ${tool}: ${version}\n".toString() }
        .unique()
        .collectFile(name: 'versions.yml', storeDir: params.outdir, sort: true)
}
