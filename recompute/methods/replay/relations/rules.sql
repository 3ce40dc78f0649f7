-- One row per tie rule: gt acts when the probability is above the cut, ge also when it is on the cut.
select unnest(['gt', 'ge']) as rule
