-- One row per wrong substantive option, with the combination in which it is the only mistake.
select
    "case",
    choice,
    option,
    trim(replace(
        ' ' || reference_combination || ' ',
        ' ' || choice || '=' || reference || ' ',
        ' ' || choice || '=' || option || ' '
    )) as combination
from options
join choices using ("case", choice)
join reference_combinations using ("case")
where kind = 'substantive' and option <> reference
