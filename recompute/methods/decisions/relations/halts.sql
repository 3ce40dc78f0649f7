-- One row per reason that a combination halts, with its rank: conflicting before other before not_stated, and last a
-- halt that the derivation returns, which has no Choice.
select
    "case",
    combination,
    choice,
    halts_as as halt,
    list_position(['conflicting', 'other', 'not_stated'], halts_as) as rank
from picks
where halts_as is not null
union all
select "case", combination, null, fields ->> 'halt', 4
from derivations
where (fields ->> 'halt') is not null
