process MINIMAXROC_ROC {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple val(meta), path(tables, stageAs: "input????/*")

    output:
    tuple val(meta), path("*.roc.tsv"), emit: tsv
    path "versions.yml", emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    minimaxroc roc input*/* ${args} --threads ${task.cpus} -o "${prefix}.roc.tsv"
    printf '"%s":\\n    minimaxroc: %s\\n' "${task.process}" "\$(minimaxroc --version)" > versions.yml
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch "${prefix}.roc.tsv"
    printf '"%s":\\n    minimaxroc: %s\\n' "${task.process}" "\$(minimaxroc --version)" > versions.yml
    """
}
