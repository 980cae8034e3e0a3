format: 1
extends: maze-pset
slip_costs: 25%
reveal: {check: nothing, final: line}
items:
  factory: null
  dig: null
  tremaux: null
  style:
    title: Style
    points: 10
    manual: true
    deductions: {long-method: {points: 2, text: Split this method.}}
