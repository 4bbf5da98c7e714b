process MINIMAXROC_GASSELECT {
    tag "${meta.id}"
    label 'process_medium'

    input:
    tuple val(meta), path(tables, stageAs: "input????/*")

    output:
    tuple val(meta), path("*.model.json"), emit: model
    tuple val(meta), path("*.panel.tsv"), emit: tsv
    path "versions.yml", emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    minimaxroc gas-select input*/* ${args} --threads ${task.cpus} --save "${prefix}.model.json" -o "${prefix}.panel.tsv"
    printf '"%s":\\n    minimaxroc: %s\\n' "${task.process}" "\$(minimaxroc --version)" > versions.yml
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch "${prefix}.model.json" "${prefix}.panel.tsv"
    printf '"%s":\\n    minimaxroc: %s\\n' "${task.process}" "\$(minimaxroc --version)" > versions.yml
    """
}
