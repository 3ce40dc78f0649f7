-- Of the records that held, those whose control was rejected. Chosen after the verdicts were seen.
with pairs as (
    select control.kind, real_ruling.holds as record_holds, control_ruling.holds as control_holds
    from items as control
    join items as record using (source, split, "row", paper_id)
    join rulings as control_ruling on control_ruling.item = control.item
    join rulings as real_ruling on real_ruling.item = record.item
    where control."group" = 'control' and record."group" = 'real'
)
select kind, count(*) filter (record_holds and not control_holds) as numerator, count(*) filter (record_holds) as denominator
from pairs
group by rollup (kind)
