title: regnb
author: the regnb maintainers
copyright: "2026"
only_build_toc_files: true
execute:
  # `make book` runs each notebook through papermill first, with source=recorded.
  execute_notebooks: "off"
html:
  use_repository_button: false
sphinx:
  local_extensions:
    chapters: .
    headline: .
  config:
    templates_path: [_templates]
    html_title: regnb
    myst_heading_anchors: 3
    nb_merge_streams: true
