process MINIMAXROC_REPORT {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple val(meta), path(tables, stageAs: "input????/*")

    output:
    tuple val(meta), path("*.report.html"), emit: html
    path "versions.yml", emit: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    minimaxroc report input*/* ${args} --threads ${task.cpus} -o "${prefix}.report.html"
    printf '"%s":\\n    minimaxroc: %s\\n' "${task.process}" "\$(minimaxroc --version)" > versions.yml
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch "${prefix}.report.html"
    printf '"%s":\\n    minimaxroc: %s\\n' "${task.process}" "\$(minimaxroc --version)" > versions.yml
    """
}
