"""Playing one game a job, on Dask workers."""
