-- The source reports totals only, and no answer changes them: here the Choices act on the clauses alone.
select
    combination,
    deep_sequenced_hybrid_founders,
    reported_mutant_alleles_at_threshold as reported_mutant_alleles,
    null as validated_new_germline_lines
from selected, sequencing
