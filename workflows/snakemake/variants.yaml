# Paths are from the working folder. As it stands, this runs in test_data.
annotated: annotated.vcf
clinvar: clinvar.vcf
# population: gnomad.vcf.gz
# A name and a VCF for each patient, annotated in the same way. Here the first file stands in.
patients:
  proband: annotated.vcf
options:
  truth: --where 'stars>=1'
  predictors: -s REVEL -s CADD_PHRED -s SIFT --lower SIFT --multi extreme
  compare: --reference REVEL
  evidence: -s REVEL
