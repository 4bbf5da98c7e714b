process MINIMAXROC_APPLY {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple val(meta), path(tables, stageAs: "input????/*")
    path saved, stageAs: "saved.json"
    // Optional: [] for none. Each file's folder is named for its option.
    path labels, stageAs: "labels.????/*"

    output:
    tuple val(meta), path("*.calls.tsv"), emit: tsv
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
    minimaxroc apply saved.json "\$@" ${args} --threads ${task.cpus} -o "${prefix}.calls.tsv"
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch "${prefix}.calls.tsv"
    """
}
