- id: mdproto-check
  name: mdproto check
  description: Judge the commit against the task board's protocol.
  entry: mdproto check
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
- id: mdproto-sign
  name: mdproto sign
  description: Write the Mdproto-Role trailer into the commit's message.
  entry: mdproto hook commit-msg
  language: python
  stages: [commit-msg]
  always_run: true
