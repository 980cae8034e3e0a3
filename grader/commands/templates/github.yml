name: Check
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "@@python"
@@{install}      - name: Install the grader
        run: pip install @@wheel
      - name: Check the work
        run: maze-grader check --github --html feedback.html
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: feedback
          path: feedback.html
