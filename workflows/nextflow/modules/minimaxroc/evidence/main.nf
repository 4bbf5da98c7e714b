process MINIMAXROC_EVIDENCE {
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
    path population, stageAs: "population.????/*"

    output:
    tuple val(meta), path("*.bands.json"), emit: bands, optional: true
    tuple val(meta), path("*.evidence.tsv"), emit: tsv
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
    minimaxroc evidence "\$@" ${args} --threads ${task.cpus} -o "${prefix}.evidence.tsv"
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch "${prefix}.evidence.tsv"
    """
}
