process MINIMAXROC_APPLY {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple val(meta), path(tables, stageAs: "input????/*")
    path saved, stageAs: "saved.json"

    output:
    tuple val(meta), path("*.calls.tsv"), emit: tsv
    path "versions.yml", emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    minimaxroc apply saved.json input*/* ${args} --threads ${task.cpus} -o "${prefix}.calls.tsv"
    printf '"%s":\\n    minimaxroc: %s\\n' "${task.process}" "\$(minimaxroc --version)" > versions.yml
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch "${prefix}.calls.tsv"
    printf '"%s":\\n    minimaxroc: %s\\n' "${task.process}" "\$(minimaxroc --version)" > versions.yml
    """
}
