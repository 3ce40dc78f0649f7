-- Only a crossed regrouping pairs every implant setting with every anneal setting.
with totals as (
    select
        len(list_distinct(implant_settings)) as implant_batches,
        len(list_distinct(anneal_settings)) as anneal_batches,
        implant_batches * anneal_batches * wafers_per_intersection * blocks as wafer_records,
        blocks as complete_blocks
    from design
)
select
    combination,
    totals.*,
    case when "E001-Q01" = 'crossed_regrouping' then implant_batches * anneal_batches end as full_setting_combinations,
    wafer_records // full_setting_combinations as wafers_per_full_setting
from selected, totals
