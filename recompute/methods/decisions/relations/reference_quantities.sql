-- One row per quantity that a derivation gives for the reference selections, as JSON. It is an input if it only
-- repeats what the package was given: a field of a record, or a value written in the derivation.
-- stored: true
select "case", quantity, derived, given_quantities.quantity is not null as is_input
from quantities
join reference_combinations using ("case")
left join given_quantities using ("case", quantity)
where combination = reference_combination and quantity not in ('combination', 'halt')
