//! Tables in files: Parquet, CSV and JSON Lines.
