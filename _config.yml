title: Seafix
author: The Seafix contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [.*, _build, lib, runs, tests]
bibtex_bibfiles: [book/references.bib]

execute:
  execute_notebooks: force # a cache would hide a broken library
  timeout: 600
  stderr_output: error

parse:
  myst_enable_extensions: [amsmath, colon_fence, dollarmath]

sphinx:
  config:
    bibtex_reference_style: author_year
    html_static_path: [book/_static]
    html_css_files: [seafix.css]
    html_title: Seafix
    mathjax_path: mathjax/tex-svg-full.js
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
