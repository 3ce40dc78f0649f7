"""Reading, checking and writing the files of a data package."""
