"""Reading the WHO's COVID-19 file, wherever it is kept."""
