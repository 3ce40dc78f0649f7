-- A number that a case's derivation gives for the reference selections.
select "case", quantity, try_cast(derived as double) as value, is_input
from reference_quantities
where try_cast(derived as double) is not null
