stages:
  preprocess:
    cmd: wdbc preprocess
    deps:
    - wdbc_cli
    - ${data.path}
    params:
    - seed
    - evaluation.adapt
    - data
    - evaluation.folds
    - evaluation.repeats
    outs:
    - artifacts/preprocess:
        persist: true
  panel:
    cmd: wdbc panel
    deps:
    - wdbc_cli
    - artifacts/preprocess
    params:
    - seed
    - evaluation.margin
    - evaluation.specificity_margin
    - evaluation.specificity
    - evaluation.sensitivity
    - evaluation.threshold
    - evaluation.adapt
    - panel
    outs:
    - artifacts/panel:
        persist: true
  tune:
    cmd: wdbc tune
    deps:
    - wdbc_cli
    - artifacts/preprocess
    params:
    - seed
    - evaluation.adapt
    - tune
    outs:
    - artifacts/tune:
        persist: true
  oof-expand:
    cmd: wdbc oof-expand
    deps:
    - wdbc_cli
    - artifacts/preprocess
    - artifacts/tune
    params:
    - seed
    - evaluation.adapt
    - oof_expand
    outs:
    - artifacts/oof-expand:
        persist: true
  compare-ols:
    cmd: wdbc compare-ols
    deps:
    - wdbc_cli
    - artifacts/preprocess
    - artifacts/oof-expand
    outs:
    - artifacts/compare-ols:
        persist: true
  classify:
    cmd: wdbc classify
    deps:
    - wdbc_cli
    - artifacts/preprocess
    - artifacts/oof-expand
    params:
    - seed
    - evaluation.adapt
    - evaluation.margin
    - evaluation.sensitivity
    - evaluation.threshold
    - panel.learner
    - panel.folds
    - classify
    outs:
    - artifacts/classify:
        persist: true
  benchmark:
    cmd: wdbc benchmark
    deps:
    - wdbc_cli
    - artifacts/preprocess
    - artifacts/oof-expand
    params:
    - seed
    - evaluation.adapt
    - benchmark
    outs:
    - artifacts/benchmark:
        persist: true
  report:
    cmd: wdbc report
    deps:
    - wdbc_cli
    - artifacts/preprocess
    - artifacts/panel
    - artifacts/tune
    - artifacts/oof-expand
    - artifacts/compare-ols
    - artifacts/classify
    - artifacts/benchmark
    params:
    - params.yaml: null
    outs:
    - artifacts/report:
        persist: true
metrics:
- artifacts/preprocess/metrics.json
- artifacts/panel/metrics.json
- artifacts/tune/metrics.json
- artifacts/oof-expand/metrics.json
- artifacts/compare-ols/metrics.json
- artifacts/classify/metrics.json
- artifacts/benchmark/metrics.json
plots:
- artifacts/preprocess/figures
- artifacts/panel/figures
- artifacts/tune/figures
- artifacts/oof-expand/figures
- artifacts/compare-ols/figures
- artifacts/classify/figures
- artifacts/benchmark/figures
