process MINIMAXROC_THRESHOLD {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple val(meta), path(tables, stageAs: "input????/*")

    output:
    tuple val(meta), path("*.rule.json"), emit: rule, optional: true
    tuple val(meta), path("*.threshold.tsv"), emit: tsv
    path "versions.yml", emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    minimaxroc threshold input*/* ${args} --threads ${task.cpus} -o "${prefix}.threshold.tsv"
    printf '"%s":\\n    minimaxroc: %s\\n' "${task.process}" "\$(minimaxroc --version)" > versions.yml
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch "${prefix}.threshold.tsv"
    printf '"%s":\\n    minimaxroc: %s\\n' "${task.process}" "\$(minimaxroc --version)" > versions.yml
    """
}
