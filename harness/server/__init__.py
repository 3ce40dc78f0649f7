"""`harness serve`: real local models behind /v1/systemone."""
