stages:
  preprocess:
    cmd: wdbc preprocess
    deps:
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
  tune:
    cmd: wdbc tune
    deps:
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
    - artifacts/preprocess
    - artifacts/oof-expand
    outs:
    - artifacts/compare-ols:
        persist: true
  classify:
    cmd: wdbc classify
    deps:
    - artifacts/preprocess
    - artifacts/oof-expand
    params:
    - seed
    - evaluation.adapt
    - evaluation.margin
    - evaluation.sensitivity
    - evaluation.threshold
    - classify
    outs:
    - artifacts/classify:
        persist: true
  benchmark:
    cmd: wdbc benchmark
    deps:
    - artifacts/preprocess
    - artifacts/oof-expand
    params:
    - seed
    - evaluation.adapt
    - benchmark
    outs:
    - artifacts/benchmark:
        persist: true
  panel:
    cmd: wdbc panel
    deps:
    - artifacts/preprocess
    - artifacts/classify
    params:
    - seed
    - evaluation.adapt
    - evaluation.margin
    - evaluation.sensitivity
    - evaluation.threshold
    - panel
    outs:
    - artifacts/panel:
        persist: true
  report:
    cmd: wdbc report
    deps:
    - artifacts/preprocess
    - artifacts/tune
    - artifacts/oof-expand
    - artifacts/compare-ols
    - artifacts/classify
    - artifacts/benchmark
    - artifacts/panel
    params:
    - report
    outs:
    - artifacts/report:
        persist: true
metrics:
- artifacts/preprocess/metrics.json
- artifacts/tune/metrics.json
- artifacts/oof-expand/metrics.json
- artifacts/compare-ols/metrics.json
- artifacts/classify/metrics.json
- artifacts/benchmark/metrics.json
- artifacts/panel/metrics.json
plots:
- artifacts/preprocess/figures
- artifacts/tune/figures
- artifacts/oof-expand/figures
- artifacts/compare-ols/figures
- artifacts/classify/figures
- artifacts/benchmark/figures
- artifacts/panel/figures
