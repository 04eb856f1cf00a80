"""Results as charts, escaped HTML, tables for download and the report. No Streamlit here."""
