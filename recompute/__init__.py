"""Check published model-evaluation numbers against the raw rows behind them."""
