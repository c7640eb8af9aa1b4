# It checks the prompts in the settings, or those given as `args`. It always runs, because a change to an
# evaluated corpus can turn an old prompt into a leak.
- id: humourkit-leakage
  name: prompt leakage
  description: Fail if a prompt quotes a row of an evaluated corpus.
  entry: humourkit audit leakage
  language: python
  pass_filenames: false
  always_run: true
