process MINIMAXROC_TALLY {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple val(meta), path(tables, stageAs: "input????/*")
    // Optional: [] for none. Each file's folder is named for its option.
    path labels, stageAs: "labels.????/*"
    path positive_ids, stageAs: "positive-ids.????/*"
    path negative_ids, stageAs: "negative-ids.????/*"
    path negatives, stageAs: "negatives.????/*"
    path using, stageAs: "using.????/*"

    output:
    tuple val(meta), path("*.tally.parquet"), emit: tally
    tuple val("${task.process}"), val('minimaxroc'), eval('minimaxroc --version'), topic: versions, emit: versions_minimaxroc

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    set -- input*/*
    shopt -s dotglob nullglob
    for file in *.[0-9][0-9][0-9][0-9]/*; do set -- "\$@" "--\${file%%.*}" "\$file"; done
    shopt -u dotglob nullglob
    minimaxroc tally "\$@" ${args} --threads ${task.cpus} -o "${prefix}.tally.parquet"
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch "${prefix}.tally.parquet"
    """
}
