plugboard_library(pages SOURCES traffic_rows.cpp PUBLIC plugboard_dialects)
