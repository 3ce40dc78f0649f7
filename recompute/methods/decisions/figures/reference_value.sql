-- A value other than a number that a case's derivation gives for the reference selections: `unknown`, a
-- truth value or text.
select "case", quantity, coalesce(derived ->> '$', 'unknown') as value, is_input
from reference_quantities
where try_cast(derived as double) is null
