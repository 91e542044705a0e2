# Every parameter of wdbc. A key that is left out takes its default; DVC sees only those here.
seed: 0                             # Every random draw follows from this
papers: true                        # Also run the two papers' stages, which need a cheap panel

# The table, and what its columns are.
data:
  path: data/wdbc.csv               # The table's file, relative to this one; null is WDBC. For DVC, null or ~ needs init --update
  sheet: null                       # The sheet of a workbook that holds several tables
  encoding: null                    # Of a text file, such as gbk or cp1250; null detects it
  separator: null                   # The character between cells, or tab or space; null detects it
  decimal: null                     # The decimal mark; null detects it
  header: []                        # The header's line or lines, from 1; 0 is no header, and empty detects it
  skip: []                          # The numbers of lines to pass over: [2, 61-63]
  layout: null                      # wide has a row for each patient, long one for each result, transposed a column for each patient
  columns: []                       # Column names, for a file with no header
  target: null                      # The column that holds the diagnosis
  positive: []                      # The value or values of the target that mean the disease
  negative: []                      # The values that mean no disease; empty is all others. The rest are left out
  id: null                          # The column that names each row; rows with one id share a fold
  group: null                       # The patient's column, or a part of one: id ~ ^[^_]+. Equal values share a fold
  site: null                        # The column that names each row's centre; it is no feature and no patient
  subgroups: []                     # Columns to break the results down by; they stay features unless dropped
  drop: []                          # Columns to leave out
  categorical: []                   # Columns whose values are codes, not amounts
  missing: {}                       # More markers of a missing cell, by column: {glucose: [0], "*": [-9]}
  recode: {}                        # Values to replace, by a number, a level, low, high or null: {ct: {Undetermined: 40}}
  ordered: {}                       # Levels to read as ranks, lowest first: {grade: [mild, moderate, severe]}
  complete_cases: false             # Leave out rows with a missing cell, in place of imputing
  cheap: []                         # A panel that you hope will do, if any; WDBC: radius and area
  measurements: {}                  # Prices: {crp: 6.5, blood: {columns: [a, b], cost: 9}}; any other column costs 1
  prices: null                      # A file of names and prices, relative to this file
  setups: {}                        # Costs that are paid once: {draw: {measurements: [chol, fbs], cost: 2.10}}
  names: {}                         # What the report calls things: {chol: {name: Cholesterol, unit: mg/dL}, sex: {levels: {0: F}}}

# How every method is scored.
evaluation:
  folds: 5                          # Folds of the cross-validation that all comparisons share
  repeats: 5                        # How many times the folds are drawn
  margin: 0.02                      # The loss of AUC that still counts as good enough. A placeholder: set yours
  specificity_margin: 0.03          # The loss of specificity that still counts as good enough
  specificity: null                 # The aim of a second, rule-in threshold; null is none
  sensitivity: 0.95                 # The share of cases that the operating threshold aims to find
  threshold: aimed                  # aimed reaches that sensitivity on average; conservative, with 95% confidence
  adapt: true                       # On a large table, lighten the work (and say how)

# The search for the expander, the network that predicts the costly columns from the cheap ones.
tune:
  search: grid                      # grid trains each candidate while it can still win; halving keeps the best third
  layers: [1, 2]                    # Numbers of hidden layers; 1-4 is 1, 2, 3, 4
  widths: [16, 32, 64]              # Units in each hidden layer; 8-64 is 8, 16, 32, 64
  l2: [0.0003, 0.001, 0.003, 0.01, 0.03]  # Factors on the sum of squared weights
  rates: [0.01]                     # Learning rates
  activations: [leaky_relu]         # Activations of the hidden layers
  epochs: 500                       # Epochs of training
  folds: 5                          # Folds of the search; drawn apart from the shared ones, and without the label
  inputs: whitened                  # whitened logs the positive columns and decorrelates all; plain only standardises
  l1: 0.0                           # Factor on the sum of absolute weights
  init: glorot                      # How first weights are drawn
  optimizer: adam                   # The update rule
  momentum: 0.0                     # Momentum of sgd
  schedule: cosine                  # How the learning rate falls
  batch_size: null                  # Rows in a step; null is all of them
  stop_early: true                  # Stop a candidate that can no longer win; false trains it to the end

# Predicting the costly columns, out of fold.
oof_expand:
  network: tuned                    # The search's winner, or Bogner's 32-32 network
  folds: 5                          # Folds of expanded.csv, and inner folds of every route
  seeds: 2                          # Networks averaged in each fold
  stop_early: true                  # Stop the tuned network once it has converged

# The routes from a patient's columns to a probability.
classify:
  routes: [cheap, joint, label_only, expanded, weighted, expanded_ffnn, full]  # The routes to score; the controls cheap and full always are
  simpler_within: 0.001             # Recommend the simplest route within this AUC of the best
  stop_early: true                  # Halve each scan, and stop a network once it has converged
  # The two-unit softmax layer of the routes expanded and weighted.
  softmax:
    l2: [0.003, 0.01, 0.03, 0.1]    # Penalties to choose from, inside each fold
    rate: 0.05                      # Learning rate
    epochs: 200                     # Epochs of training
  # The network classifier of the route expanded_ffnn: a scan, made inside each fold.
  ffnn:
    layers: [1, 2]                  # Numbers of hidden layers
    widths: [16, 64]                # Units in each hidden layer
    l2: [1.0e-06, 0.01]             # Penalties
    rate: 0.05                      # Learning rate
    epochs: 150                     # Epochs of training
  # The network of the route joint, and of its control label_only.
  joint:
    hidden: [32]                    # Widths of the hidden layers
    l2: [0.002, 0.015]              # Penalties to choose from, inside each fold
    costly_weight: 2.0              # Weight of the costly columns' MSE beside the label's log loss
    rate: 0.01                      # Learning rate
    epochs: 400                     # Epochs of training
    seeds: 2                        # Networks averaged in each fold

# Agarap's models and three baselines, on the shared folds. The settings are his Table 1, with fewer epochs.
benchmark:
  models: [gru_svm, linear_regression, mlp, nn_l1, nn_l2, softmax, svm, logistic, gradient_boosting, rbf_svm]  # nn_l1 and nn_l2 are nearest neighbour in each norm
  features: full                    # The columns that the models see
  slow_repeats: 1                   # Repeats of the folds for gru_svm and mlp
  # A GRU under an SVM, trained by Adam.
  gru_svm:
    batch_size: 128                 # Rows in a step
    rate: 0.001                     # Learning rate
    epochs: 60                      # Epochs of training; the paper has 3000
    c: 5.0                          # Weight of the hinge loss beside the mean squared weight
    norm: l2                        # l2 squares the hinge; l1 is the plain hinge
    cells: 128                      # Size of the GRU's state
    dropout: 0.5                    # Dropout rate
    dropout_on: state               # The last state or, as published, the inputs
  # Trained by plain SGD, and thresholded at 0.5.
  linear_regression:
    batch_size: 128                 # Rows in a step
    rate: 0.001                     # Learning rate
    epochs: 1000                    # Epochs of training; the paper has 3000
  # ReLU layers, trained by plain SGD.
  mlp:
    batch_size: 128                 # Rows in a step
    rate: 0.01                      # Learning rate
    epochs: 100                     # Epochs of training; the paper has 3000
    hidden: [500, 500, 500]         # Widths of the hidden layers
  # Trained by plain SGD.
  softmax:
    batch_size: 128                 # Rows in a step
    rate: 0.001                     # Learning rate
    epochs: 3000                    # Epochs of training
  # Trained by Adam.
  svm:
    batch_size: 128                 # Rows in a step
    rate: 0.001                     # Learning rate
    epochs: 100                     # Epochs of training; the paper has 3000
    c: 5.0                          # Weight of the hinge loss beside the mean squared weight
    norm: l2                        # l2 squares the hinge; l1 is the plain hinge
  rbf_sigma: null                   # Kernel width of rbf_svm; null scales it to the data

# Which measurements are worth their cost, and the stepwise protocol.
panel:
  budget: null                      # The most that a panel may cost
  require: []                       # Measurements that every panel must hold
  max_size: null                    # The most measurements that a searched panel may hold
  exhaustive: 2100                  # Try every panel of each size up to this many, then go on greedily
  folds: 5                          # Inner folds, for the choices that are made inside each fold
  learner: auto                     # auto blends an additive model with trees; the other two give a formula throughout
  named: {}                         # Panels of your own to score and save: {urine: [LYVE1, TFF1], blood: [CA19_9]}
  compare: []                       # Pairs of panels to compare, the first against the second: [[urine, blood]]
  first: [auto]                     # The protocol's first step: auto, cheap or measurements
  steps: auto                       # The protocol's steps: auto, the most that it may have, or your order: [[a], [b, c]]
  tolerance: 0.005                  # Specificity that the protocol may give up to the full panel

# Scoring the saved models on patients from elsewhere.
validate:
  cohorts: {}                       # Labelled tables, relative to this file: {hungary: hungarian.csv}
  sheets: {}                        # For a cohort in a workbook of several tables, its sheet

# The page for a co-author.
report:
  format: png                       # Format of the files in report/figures
  prevalence: null                  # Prevalence for the counts, mean costs, risks and predictive values; null is the table's own

# Each paper's own protocol, over many random splits.
reproduce:
  papers: [bogner, agarap]          # The papers to reproduce
  splits: null                      # Splits for each model; null is 100, and 4 for gru_svm and mlp
  slow_splits: null                 # Splits for gru_svm and mlp, if they are to differ
  bogner_epochs: 500                # Epochs of Bogner's networks
  agarap_epochs: 3000               # Epochs of Agarap's models; their other settings are benchmark's
