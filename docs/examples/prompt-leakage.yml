# Copy to .github/workflows/, and set the repository variable HUMOURKIT_URL to the address that you clone
# humourkit from, with @ and a commit after it.
name: Prompt leakage
on: [push, pull_request]
permissions:
  contents: read
jobs:
  leakage:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/humourkit
          key: humourkit-corpora-${{ hashFiles('humourkit.toml') }}
      - run: pip install "git+$HUMOURKIT_URL"
        env:
          HUMOURKIT_URL: ${{ vars.HUMOURKIT_URL }}
      - run: humourkit audit leakage prompts --against ccl2019 --against chinesepun
