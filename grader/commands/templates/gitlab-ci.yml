check:
  image: python:@@python
  timeout: 10 minutes
  script:
@@{install}    - pip install @@wheel
    - maze-grader check --junit junit.xml --html feedback.html
  artifacts:
    when: always
    paths:
      - feedback.html
    reports:
      junit: junit.xml
