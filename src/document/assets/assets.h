/* The files in assets/, which build-aux/embed.sh turns into these strings. */
#pragma once

extern const char ra_asset_chart_css[];
extern const char ra_asset_page_css[];
extern const char ra_asset_table_js[];
