"""One reading of the CF conventions, shared by NetCDF, HDF5 and Zarr. It starts at `reading`."""
