# conda env create -f environment.yml && conda activate regnb && pip install --no-deps .
name: regnb
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  # notebooks and the book
  - jupyter
  - jupyter-book>=1,<2
  - papermill>=2.6
  - lazy-loader
  - matplotlib
  - seaborn
  # models
  - pytorch>=2.6
  - torchvision
  - transformers>=5.17
  - peft>=0.18
  - accelerate
  - bitsandbytes
  - open-clip-torch
  - openai
  - sentencepiece
  - protobuf
  # data, scores and sweeps
  - cairo
  - cairosvg>=2.7
  - cyclopts>=4.25
  - filelock
  - more-itertools
  - nltk
  - num2words
  - openpyxl
  - pandas>=2.2
  - pillow>=11.3
  - pillow-heif
  - pooch
  - psutil
  - pydantic>=2.7
  - pyyaml
  - requests
  - rouge-score
  - sacrebleu>=2.4
  - scipy>=1.15
  - submitit
  - textblob
  - tqdm
  # the situated planner and the study
  - scikit-learn>=1.4
  - flask>=3
  - markdown-it-py
  - waitress
  # The book's menus and styles are made for these versions of its theme, which conda-forge lacks.
  - pip:
      - pydata-sphinx-theme==0.17.1
      - sphinx-book-theme==1.3.0
