-- One row per value that a derivation returns for a combination, as JSON with sorted keys.
-- An object also has a row for each of its members, named 'column.key'.
-- stored: true
with returned as (
    select "case", combination, unnest(map_entries(fields::map(text, json)), recursive := true) from derivations
),
members as (
    select "case", combination, key as parent, unnest(map_entries(value::map(text, json)), recursive := true)
    from returned
    where json_type(value) = 'OBJECT'
)
select "case", combination, key as quantity, coalesce(json_normalize(value), 'null') as derived from returned
union all
select "case", combination, parent || '.' || key, coalesce(json_normalize(value), 'null') from members
